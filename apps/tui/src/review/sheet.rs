//! One file's diff as a row of items that the cursor moves over.

use std::path::PathBuf;

use ports::{Comment, FileDiff, Side};
use present::{LineKind, diff_lines};

pub struct Line {
    pub kind: LineKind,
    pub old: usize,
    pub new: usize,
    pub text: String,
    pub hunk: usize,
    /// The line that took its place, or whose place it took.
    pub partner: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    /// Lines, by their index. In one column only one of them is there, unless it is on both sides.
    Lines { old: Option<usize>, new: Option<usize> },
    /// One whose line is not on show brings its own.
    Comment { index: usize, is_adrift: bool },
}

#[derive(Default)]
pub struct Sheet {
    pub path: PathBuf,
    pub lines: Vec<Line>,
    pub comments: Vec<Comment>,
    pub items: Vec<Item>,
    pub cursor: usize,
    pub top: usize,
    /// The other end of a range.
    pub mark: Option<usize>,
    pub is_split: bool,
    /// Side by side, the cursor is in the left column.
    pub is_on_old: bool,
}

impl Line {
    pub fn number(&self, side: Side) -> Option<usize> {
        match (self.kind, side) {
            (LineKind::Context | LineKind::Removed, Side::Old) => Some(self.old),
            (LineKind::Context | LineKind::Added, Side::New) => Some(self.new),
            _ => None,
        }
    }
}

impl Sheet {
    /// In the same file, the cursor stays near its line.
    pub fn show(&mut self, file: Option<&FileDiff>, comments: Vec<Comment>) {
        let is_same = file.is_some_and(|file| file.path == self.path) && !self.items.is_empty();
        let place = self.place();
        self.path = file.map(|file| file.path.clone()).unwrap_or_default();
        (self.lines, self.comments) = (parse(file.map_or("", |file| &file.hunks)), comments);
        self.arrange(place.filter(|_| is_same));
        if !is_same {
            (self.top, self.mark) = (0, None);
            self.cursor = self.items.iter().position(|item| self.starts_change(*item)).unwrap_or(0);
        }
    }

    pub fn split(&mut self, is_split: bool) {
        if std::mem::replace(&mut self.is_split, is_split) != is_split {
            self.mark = None;
            self.arrange(self.place());
        }
    }

    pub fn step(&mut self, by: isize) {
        self.cursor = self.cursor.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
    }

    /// Goes to the first change of the next or the previous hunk, if there is one.
    pub fn step_hunk(&mut self, by: isize) -> bool {
        let hunk = self.line().and_then(|line| line.hunk.checked_add_signed(by));
        let is_target =
            |at: &usize| self.starts_change(self.items[*at]) && self.line_at(*at).map(|line| line.hunk) == hunk;
        (0..self.items.len()).find(is_target).map(|at| (self.cursor, self.top) = (at, at.saturating_sub(3))).is_some()
    }

    /// The line at the cursor, or else the nearest above it.
    pub fn line(&self) -> Option<&Line> {
        (0..=self.cursor).rev().chain(self.cursor..self.items.len()).find_map(|at| self.line_at(at))
    }

    pub fn comment(&self) -> Option<&Comment> {
        if let Item::Comment { index, .. } = self.items.get(self.cursor)? { self.comments.get(*index) } else { None }
    }

    pub fn marked(&self) -> std::ops::RangeInclusive<usize> {
        let mark = self.mark.unwrap_or(self.cursor);
        mark.min(self.cursor)..=mark.max(self.cursor)
    }

    /// The side of the line at the cursor, and the first and last marked lines on that side.
    pub fn range(&self) -> Option<(Side, usize, usize)> {
        let line = self.line_at(self.cursor)?;
        let side =
            if line.kind == LineKind::Removed || (self.is_split && self.is_on_old && line.kind == LineKind::Context) {
                Side::Old
            } else {
                Side::New
            };
        line.number(side)?;
        let numbers = || self.marked().filter_map(|at| self.on_side(*self.items.get(at)?, side)?.number(side));
        Some((side, numbers().min()?, numbers().max()?))
    }

    fn on_side(&self, item: Item, side: Side) -> Option<&Line> {
        let Item::Lines { old, new } = item else { return None };
        self.lines.get(if side == Side::Old { old } else { new }?)
    }

    fn line_at(&self, at: usize) -> Option<&Line> {
        let [old, new] = [Side::Old, Side::New].map(|side| self.on_side(*self.items.get(at)?, side));
        if self.is_on_old { old.or(new) } else { new.or(old) }
    }

    fn starts_change(&self, item: Item) -> bool {
        [Side::Old, Side::New]
            .into_iter()
            .filter_map(|side| self.on_side(item, side))
            .any(|line| matches!(line.kind, LineKind::Added | LineKind::Removed))
    }

    /// The new number and the kind of the cursor's line, and the comment that it is on.
    fn place(&self) -> Option<(usize, usize, LineKind, Option<u32>)> {
        self.line().map(|line| (line.new, line.old, line.kind, self.comment().map(|comment| comment.id)))
    }

    fn arrange(&mut self, place: Option<(usize, usize, LineKind, Option<u32>)>) {
        let mut unplaced: Vec<_> = (0..self.comments.len()).collect();
        let mut items = Vec::with_capacity(self.lines.len());
        for (at, line) in self.lines.iter().enumerate() {
            let partner = line.partner.filter(|_| self.is_split);
            let item = match line.kind {
                LineKind::Added if partner.is_some() => continue,
                LineKind::Added => Item::Lines { old: None, new: Some(at) },
                LineKind::Removed => Item::Lines { old: Some(at), new: partner },
                _ => Item::Lines { old: Some(at), new: Some(at) },
            };
            items.push(item);
            let belongs = |comment: &Comment| {
                let is_its_line = |line: &Line| {
                    line.number(comment.side) == Some(comment.end_line)
                        && comment.anchored_text.trim_end().ends_with(line.text.trim())
                };
                !comment.stale && self.on_side(item, comment.side).is_some_and(is_its_line)
            };
            items.extend(
                unplaced
                    .extract_if(.., |index| belongs(&self.comments[*index]))
                    .map(|index| Item::Comment { index, is_adrift: false }),
            );
        }
        self.items = unplaced.into_iter().map(|index| Item::Comment { index, is_adrift: true }).chain(items).collect();
        if let Some((new, old, kind, id)) = place {
            let distance = |at: &usize| match self.items[*at] {
                Item::Comment { index, .. } if Some(self.comments[index].id) == id => (0, 0, false),
                _ => self.line_at(*at).map_or((usize::MAX, 0, true), |line| {
                    (1 + line.new.abs_diff(new), line.old.abs_diff(old), line.kind != kind)
                }),
            };
            self.cursor = (0..self.items.len()).min_by_key(distance).unwrap_or(0);
        }
        self.step(0);
    }
}

fn parse(hunks: &str) -> Vec<Line> {
    let (mut lines, mut hunks_begun, mut removed) = (Vec::<Line>::new(), 0, 0..0);
    for (at, line) in diff_lines(hunks).enumerate() {
        hunks_begun += usize::from(line.kind == LineKind::Hunk);
        let partner = match line.kind {
            LineKind::Added => removed.next(),
            LineKind::Removed if removed.end == at => {
                removed.end += 1;
                None
            }
            LineKind::Remark => None,
            kind => {
                removed = if kind == LineKind::Removed { at..at + 1 } else { 0..0 };
                None
            }
        };
        partner.inspect(|partner| lines[*partner].partner = Some(at));
        lines.push(Line {
            kind: line.kind,
            old: line.old,
            new: line.new,
            text: line.text.to_owned(),
            hunk: hunks_begun.saturating_sub(1),
            partner,
        });
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn partners_are_mutual_and_pair_an_old_line_with_a_later_new_one(hunks in "(@@ -1,9 \\+1,9 @@\n([-+ \\\\]a\n){0,9}){0,4}") {
            let lines = parse(&hunks);
            for (at, partner) in lines.iter().enumerate().filter_map(|(at, line)| Some((at, line.partner?))) {
                let (old, new) = (&lines[at.min(partner)], &lines[at.max(partner)]);
                prop_assert_eq!(lines[partner].partner, Some(at));
                prop_assert!(old.kind == LineKind::Removed && new.kind == LineKind::Added && old.hunk == new.hunk);
            }
        }
    }
}
