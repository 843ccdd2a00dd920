//! One file's diff as a row of items that the cursor moves over.

use std::path::PathBuf;

use ports::{Comment, FileDiff, Side};
use present::{LineKind, diff_lines};

#[derive(Clone)]
pub struct Line {
    index: usize,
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
    /// Since the cursor last settled, its line or the mark's has gone from the diff.
    pub has_lost_place: bool,
}

/// What an item stood for, by which it is found again in a newer diff.
struct Place {
    line: Line,
    /// They tell it from other lines with the same text.
    neighbours: [Option<String>; 2],
    comment: Option<u32>,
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
        let places = [self.place(self.cursor), self.mark.and_then(|mark| self.place(mark))];
        self.path = file.map_or_default(|file| file.path.clone());
        (self.lines, self.comments) = (parse(file.map_or("", |file| &file.hunks)), comments);
        self.arrange(if is_same { places } else { [None, None] });
        if !is_same {
            (self.top, self.mark, self.has_lost_place) = (0, None, true);
            self.cursor = self.items.iter().position(|item| self.starts_change(*item)).unwrap_or(0);
        }
    }

    pub fn split(&mut self, is_split: bool) {
        if std::mem::replace(&mut self.is_split, is_split) != is_split {
            self.arrange([self.place(self.cursor), None]);
        }
    }

    pub fn step(&mut self, by: isize) {
        self.cursor = self.cursor.saturating_add_signed(by).min(self.items.len().saturating_sub(1));
    }

    /// Goes from a row that takes no comment to the nearest that does.
    pub fn settle(&mut self) {
        let is_numbered = |line: &Line| line.number(Side::Old).or(line.number(Side::New)).is_some();
        let takes_comment = |at: &usize| self.comment_at(*at).is_some() || self.line_at(*at).is_some_and(is_numbered);
        let nearest = (self.cursor..self.items.len()).chain((0..self.cursor).rev()).find(takes_comment);
        (self.cursor, self.has_lost_place) = (nearest.unwrap_or(self.cursor), false);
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
        self.line_near(self.cursor)
    }

    pub fn comment(&self) -> Option<&Comment> {
        self.comment_at(self.cursor)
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

    fn line_near(&self, at: usize) -> Option<&Line> {
        (0..=at).rev().chain(at..self.items.len()).find_map(|at| self.line_at(at))
    }

    fn comment_at(&self, at: usize) -> Option<&Comment> {
        if let Item::Comment { index, .. } = self.items.get(at)? { self.comments.get(*index) } else { None }
    }

    fn place(&self, at: usize) -> Option<Place> {
        let (line, comment) = (self.line_near(at)?.clone(), self.comment_at(at).map(|comment| comment.id));
        Some(Place { neighbours: self.neighbours(&line).map(|text| text.map(str::to_owned)), line, comment })
    }

    fn neighbours(&self, line: &Line) -> [Option<&str>; 2] {
        [line.index.wrapping_sub(1), line.index + 1].map(|at| self.lines.get(at).map(|line| &*line.text))
    }

    /// The same comment, else the same line wherever an edit has moved it, else whatever has its number now.
    fn find(&mut self, Place { line: wanted, neighbours, comment }: Place) -> Option<usize> {
        const LOST: u8 = 2;
        let distance = |at: usize| {
            if comment.is_some() && self.comment_at(at).map(|comment| comment.id) == comment {
                return (0, 0, 0, false);
            }
            let Some(line) = self.line_at(at) else { return (LOST + 1, 0, 0, false) };
            let (old, new) = (line.old.abs_diff(wanted.old), line.new.abs_diff(wanted.new));
            let has_neighbour =
                || self.neighbours(line).iter().zip(&neighbours).any(|(now, then)| *now == then.as_deref());
            let is_same = line.text == wanted.text
                && (line.kind == LineKind::Removed) == (wanted.kind == LineKind::Removed)
                && (new == 0 || has_neighbour());
            if is_same { (1, old, new, false) } else { (LOST, new, old, line.kind != wanted.kind) }
        };
        let ((rank, ..), at) = (0..self.items.len()).map(|at| (distance(at), at)).min()?;
        self.has_lost_place |= rank >= LOST;
        Some(at)
    }

    /// Then puts the cursor and the mark at these places.
    fn arrange(&mut self, [cursor, mark]: [Option<Place>; 2]) {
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
        self.cursor = cursor.and_then(|place| self.find(place)).unwrap_or(self.cursor);
        self.mark = mark.and_then(|place| self.find(place));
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
            index: at,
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
