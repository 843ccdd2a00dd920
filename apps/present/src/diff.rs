//! Numbers the lines of a unified diff's hunks.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_counts_its_own_lines() {
        let lines = diff_lines("@@ -5,2 +7,3 @@\n a\n-b\n+c\n+d\n\\ No newline\n@@ -20 +30 @@\n-e\r\n");
        let code = lines.filter(|line| !matches!(line.kind, LineKind::Hunk | LineKind::Remark));
        let numbers: Vec<_> = code.map(|line| (line.number(), line.text)).collect();
        assert_eq!(numbers, [(7, "a"), (6, "b"), (8, "c"), (9, "d"), (20, "e")]);
    }
}
