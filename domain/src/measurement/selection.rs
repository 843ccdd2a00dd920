//! Which logs are read.

use std::cmp::Reverse;

use ports::{Discovery, FileCounts, MeasureLimits, OpenLog, ScanFault};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// The newest first, then by path. What counts against the limits is the size of the opened handle.
pub fn select(
    Discovery { mut logs, excluded }: Discovery,
    limits: MeasureLimits,
) -> (Vec<Box<dyn OpenLog>>, FileCounts) {
    let (mut opened, mut counts, mut bytes) = (Vec::new(), FileCounts { excluded, ..FileCounts::default() }, 0);
    logs.sort_by_cached_key(|log| (Reverse(log.modified()), log.path()));
    for log in logs {
        if counts.selected == limits.max_files {
            counts.over_limits += 1;
            continue;
        }
        match log.open() {
            Ok(log) if log.size() > MAX_FILE_BYTES => counts.too_large += 1,
            Ok(log) if bytes + log.size() > limits.max_bytes => counts.over_limits += 1,
            result => {
                counts.selected += 1;
                match result {
                    Ok(log) => bytes += opened.push_mut(log).size(),
                    Err(ScanFault::Unreadable) => counts.unreadable += 1,
                    Err(ScanFault::Unstable) => counts.unstable += 1,
                }
            }
        }
    }
    (opened, counts)
}

#[cfg(test)]
mod tests {
    use ports::FoundLog;
    use ports::mock::{MockFoundLog, MockOpenLog};

    use super::*;

    fn found(path: &'static str, modified: i64, size: Result<u64, ScanFault>) -> Box<dyn FoundLog> {
        let mut log = MockFoundLog::new();
        log.expect_path().returning(move || path.into());
        log.expect_modified().return_const(modified);
        log.expect_open().returning(move || {
            let mut open = MockOpenLog::new();
            open.expect_size().return_const(size?);
            Ok(Box::new(open))
        });
        Box::new(log)
    }

    #[test]
    fn the_newest_go_first_and_each_fate_is_counted_apart() {
        let logs = vec![
            found("old", 1, Ok(1)),
            found("b", 5, Ok(2)),
            found("a", 5, Ok(3)),
            found("huge", 9, Ok(65 << 20)),
            found("over", 4, Ok(6)),
            found("swapped", 3, Err(ScanFault::Unstable)),
        ];
        let (opened, counts) = select(Discovery { logs, excluded: 7 }, MeasureLimits { max_files: 3, max_bytes: 10 });
        assert_eq!(opened.iter().map(|log| log.size()).collect::<Vec<_>>(), [3, 2]);
        assert_eq!(
            counts,
            FileCounts { excluded: 7, too_large: 1, over_limits: 2, selected: 3, unstable: 1, ..FileCounts::default() }
        );
    }
}
