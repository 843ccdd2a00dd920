//! Numbers the lines of a unified diff's hunks.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// The `@@` line that starts a hunk.
    Hunk,
    Context,
    Added,
    Removed,
    /// Such as "No newline at end of file".
    Remark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffLine<'a> {
    pub kind: LineKind,
    /// The line's number on each side, or that of the next line there.
    pub old: usize,
    pub new: usize,
    pub text: &'a str,
}

impl DiffLine<'_> {
    /// The number that a reader looks for: the new one, unless the line is gone.
    pub fn number(&self) -> usize {
        if self.kind == LineKind::Removed { self.old } else { self.new }
    }
}

pub fn diff_lines(hunks: &str) -> impl Iterator<Item = DiffLine<'_>> {
    let (mut old, mut new) = (0, 0);
    hunks.lines().map(move |line| {
        let kind = match line.as_bytes().first() {
            Some(b'@') => LineKind::Hunk,
            Some(b'+') => LineKind::Added,
            Some(b'-') => LineKind::Removed,
            Some(b'\\') => LineKind::Remark,
            _ => LineKind::Context,
        };
        if kind == LineKind::Hunk {
            let start = |mark| line.split(mark).nth(1)?.split([',', ' ']).next()?.parse().ok();
            (old, new) = (start('-').unwrap_or(0), start('+').unwrap_or(0));
        }
        let numbered = DiffLine { kind, old, new, text: line.get(1..).unwrap_or_default() };
        old += usize::from(matches!(kind, LineKind::Context | LineKind::Removed));
        new += usize::from(matches!(kind, LineKind::Context | LineKind::Added));
        numbered
    })
}

/// What differs in each of two versions of a line. Nothing if they have too little in common for that to help.
pub fn changed_words(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    const MAX_BYTES: usize = 1000;
    let mut ranges = [Vec::new(), Vec::new()];
    if old.len().max(new.len()) > MAX_BYTES {
        return ranges;
    }
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let words = [old, new].map(|line| line.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect::<Vec<_>>());
    let offset = |side: usize, word: usize| words[side][..word].iter().map(|word| word.len()).sum::<usize>();
    let operations = similar::capture_diff_slices(similar::Algorithm::Myers, &words[0], &words[1]);
    for (_, old, new) in
        operations.iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != similar::DiffTag::Equal)
    {
        for (side, range) in [old, new].into_iter().enumerate().filter(|(_, range)| !range.is_empty()) {
            ranges[side].push(offset(side, range.start)..offset(side, range.end));
        }
    }
    let changed: usize = ranges.iter().flatten().map(Range::len).sum();
    if changed * 5 > (old.trim().len() + new.trim().len()) * 3 { Default::default() } else { ranges }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_words_are_whole_and_only_marked_in_a_line_that_is_mostly_the_same() {
        assert_eq!(changed_words("RATE = 这个 + a;", "RATE = 这些 + b;"), [vec![7..13, 16..17], vec![7..13, 16..17]]);
        assert!(changed_words("one thing", "quite another").iter().all(Vec::is_empty));
    }

    proptest::proptest! {
        #[test]
        fn every_numbered_line_is_that_line_of_its_side(old in "([-+@é]{0,2}\n){0,30}", new in "([-+@é]{0,2}\n){0,30}") {
            let hunks = similar::TextDiff::from_lines(&old, &new).unified_diff().to_string();
            for line in diff_lines(&hunks).filter(|line| line.kind != LineKind::Hunk) {
                let side = if line.kind == LineKind::Removed { &old } else { &new };
                assert_eq!(side.lines().nth(line.number() - 1), Some(line.text));
            }
        }
    }

    #[test]
    fn each_side_counts_its_own_lines() {
        let lines = diff_lines("@@ -5,2 +7,3 @@\n a\n-b\n+c\n+d\n\\ No newline\n@@ -20 +30 @@\n-e\r\n");
        let code = lines.filter(|line| !matches!(line.kind, LineKind::Hunk | LineKind::Remark));
        let numbers: Vec<_> = code.map(|line| (line.number(), line.text)).collect();
        assert_eq!(numbers, [(7, "a"), (6, "b"), (8, "c"), (9, "d"), (20, "e")]);
    }
}
