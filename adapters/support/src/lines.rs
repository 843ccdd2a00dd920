use futures::{Stream, StreamExt, stream};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// Each line that is not blank. One over `limit` is skipped to its end, in bounded memory, and stands as `None`.
pub fn bounded_lines(
    reader: impl AsyncRead + Send + Unpin,
    limit: usize,
) -> impl Stream<Item = Option<Vec<u8>>> + Send {
    let lines = stream::unfold(BufReader::new(reader), move |mut reader| async move {
        let (mut line, mut is_too_long) = (Vec::new(), false);
        loop {
            let length = (&mut reader).take(limit as u64).read_until(b'\n', &mut line).await.ok()?;
            if length < limit || line.ends_with(b"\n") {
                return (length > 0 || is_too_long).then(|| ((!is_too_long).then_some(line), reader));
            }
            is_too_long = true;
            line.clear();
        }
    });
    lines.filter(|line| std::future::ready(line.as_ref().is_none_or(|line| !line.trim_ascii().is_empty())))
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_line_that_is_too_long_costs_only_itself(lines in prop::collection::vec("[a-z]{0,30}\n", 0..9), limit in 2..20usize) {
            let read: Vec<_> = bounded_lines(lines.concat().as_bytes(), limit).collect().now_or_never().unwrap();
            let expected = lines.iter().filter(|line| line.len() > 1).map(|line| (line.len() <= limit).then(|| line.clone().into_bytes()));
            prop_assert_eq!(read, expected.collect::<Vec<_>>());
        }
    }
}
