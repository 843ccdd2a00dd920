//! Line diffs, as the hunks of a unified diff.

use std::borrow::Cow;
use std::fmt::Write;
use std::str::Utf8Chunk;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

const CONTEXT_LINES: usize = 3;
const BLOCK: usize = 64;
pub const MAX_DRAWN_BYTES: usize = 2 << 20;
/// Past this, the diff is still right but no longer the shortest.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    pub added: usize,
    pub removed: usize,
    pub hunks: String,
}

pub fn between(old: &str, new: &str) -> Diff {
    let (skipped_lines, old, new) = trim_common(old, new);
    let (old, new): (Vec<_>, Vec<_>) = (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let lines = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let mut diff = Diff::default();
    for group in lines.grouped_ops(CONTEXT_LINES) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
        let span =
            |start: usize, end: usize| format!("{},{}", skipped_lines + start + usize::from(end > start), end - start);
        let (old_span, new_span) =
            (span(first.old_range().start, last.old_range().end), span(first.new_range().start, last.new_range().end));
        let _ = writeln!(diff.hunks, "@@ -{old_span} +{new_span} @@");
        for change in group.iter().flat_map(|op| lines.iter_changes(op)) {
            diff.added += usize::from(change.tag() == ChangeTag::Insert);
            diff.removed += usize::from(change.tag() == ChangeTag::Delete);
            let ending = if change.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            let _ = write!(diff.hunks, "{}{}{ending}", change.tag(), change.value());
        }
    }
    diff
}

/// Whether it is text, and short enough to be worth a diff.
pub fn is_drawable(content: &[u8]) -> bool {
    content.len() <= MAX_DRAWN_BYTES && memchr::memchr(0, content).is_none()
}

pub fn between_bytes(old: &[u8], new: &[u8]) -> Diff {
    between(&spelled(old), &spelled(new))
}

/// Bytes that are not UTF-8 stand as in `\xe9`, so that two of them never look the same.
fn spelled(bytes: &[u8]) -> Cow<'_, str> {
    let chunk = |chunk: Utf8Chunk<'_>| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    str::from_utf8(bytes).map_or_else(|_| bytes.utf8_chunks().map(chunk).collect(), Cow::Borrowed)
}

/// `new`, with one of its `hunks` from `old` taken back. Every other byte stays.
pub fn without_hunk(old: &[u8], new: &[u8], hunks: &str, hunk: usize) -> Option<Vec<u8>> {
    let mut spans = hunks.split('\n').filter(|line| line.starts_with("@@")).nth(hunk)?.split(' ').skip(1);
    let mut range = || {
        let (start, length) = spans.next()?[1..].split_once(',')?;
        let (start, length): (usize, usize) = (start.parse().ok()?, length.parse().ok()?);
        let start = start - usize::from(length > 0);
        Some(start..start + length)
    };
    let (old_range, new_range) = (range()?, range()?);
    let [old, mut new] = [old, new].map(|content| content.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    new.splice(new_range, old[old_range].iter().copied());
    Some(new.concat())
}

/// How many bytes are the same at the start of two rows of blocks. Whole blocks compare many times quicker than bytes do.
fn shared<'a, Blocks: Iterator<Item = &'a [u8]>, Bytes: Iterator<Item = &'a u8>>(
    old: Blocks,
    new: Blocks,
    bytes: impl Fn(&'a [u8]) -> Bytes,
) -> usize {
    let mut length = 0;
    for (old, new) in old.zip(new) {
        if old != new {
            return length + bytes(old).zip(bytes(new)).take_while(|(a, b)| a == b).count();
        }
        length += old.len();
    }
    length
}

/// Cuts off the lines that both start and end with, bar the context. One edit in a huge file then costs little.
fn trim_common<'a>(old: &'a str, new: &'a str) -> (usize, &'a str, &'a str) {
    let prefix = shared(old.as_bytes().chunks(BLOCK), new.as_bytes().chunks(BLOCK), <[u8]>::iter);
    let start = memchr::memrchr_iter(b'\n', &old.as_bytes()[..prefix]).nth(CONTEXT_LINES).map_or(0, |at| at + 1);
    let backwards = |text: &'a str| text.as_bytes()[prefix..].rchunks(BLOCK);
    let suffix = shared(backwards(old), backwards(new), |block| block.iter().rev());
    let shared_end = &old.as_bytes()[old.len() - suffix..];
    let cut = memchr::memchr_iter(b'\n', shared_end).nth(CONTEXT_LINES).map_or(0, |at| suffix - at - 1);
    (
        memchr::memchr_iter(b'\n', &old.as_bytes()[..start]).count(),
        &old[start..old.len() - cut],
        &new[start..new.len() - cut],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_carry_the_line_numbers_of_the_whole_file() {
        let old: String = (1..=20).map(|n| format!("{n}\n")).collect();
        let diff = between(&old, &old.replace("10\n", "ten\nTEN\n"));
        assert_eq!((diff.added, diff.removed), (2, 1));
        assert_eq!(diff.hunks, "@@ -7,7 +7,8 @@\n 7\n 8\n 9\n-10\n+ten\n+TEN\n 11\n 12\n 13\n");
        assert_eq!(between("", "a").hunks, "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n");
        assert_eq!(between(&old, &old), Diff::default());
    }
}
