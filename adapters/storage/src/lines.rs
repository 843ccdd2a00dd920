//! Small files of JSON Lines, in which a damaged line costs only itself.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;

use ports::{FileError, StoreError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use support::{Access, open_protected, read_protected, write_private};

use crate::failure::At;

const MAX_BYTES: u64 = 256 << 20;

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, StoreError> {
    let bytes = match read_protected(path, MAX_BYTES) {
        Err(FileError::NotFound) => Vec::new(),
        bytes => bytes.at(path)?,
    };
    Ok(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

pub fn append(path: &Path, value: &impl Serialize) -> Result<File, StoreError> {
    let mut file = open_protected(path, Access::AppendOrCreate).at(path)?;
    // A line that a crash tore must not swallow this one.
    let (mut last, length) = (*b"\n", file.metadata().at(path)?.len());
    let _ = file.read_exact_at(&mut last, length.saturating_sub(1));
    let gap = if last == *b"\n" { "" } else { "\n" };
    file.write_all(format!("{gap}{}", line(value)).as_bytes()).map(|()| file).at(path)
}

pub fn replace(path: &Path, values: &[impl Serialize]) -> Result<(), StoreError> {
    write_private(path, values.iter().map(line).collect::<String>().as_bytes()).at(path)
}

fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a record has string keys") + "\n"
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn a_tear_anywhere_costs_at_most_the_line_that_it_is_in(texts in vec(any::<String>(), 1..5), cut in 0.0..1.0) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("lines");
            let files: Vec<_> = texts.iter().map(|text| append(&path, text).unwrap()).collect();
            let bytes = std::fs::read(&path).unwrap();
            let kept = (bytes.len() as f64 * cut) as usize;
            files[0].set_len(kept as u64).unwrap();
            append(&path, &"last").unwrap();

            let whole = bytes[..=kept].iter().filter(|byte| **byte == b'\n').count();
            prop_assert_eq!(read::<String>(&path).unwrap(), [&texts[..whole], &["last".to_owned()]].concat());
        }
    }
}
