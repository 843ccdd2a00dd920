//! A text field with readline's keys. The cursor is always between two whole characters, as a reader sees them.

mod folds;
mod layout;

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::keys::Action;
use folds::Folds;
pub use layout::Layout;

const MAX_UNDO: usize = 200;

#[derive(Clone, Default, PartialEq)]
struct State {
    text: String,
    cursor: usize,
}

/// What the last change was. Letters are undone together, and cuts are put back together.
#[derive(Clone, Copy, Default, PartialEq)]
enum Run {
    #[default]
    None,
    Letters,
    Cuts,
}

#[derive(Default)]
pub struct Editor {
    now: State,
    undo: Vec<State>,
    redo: Vec<State>,
    run: Run,
    cut: String,
    folds: Folds,
}

impl Editor {
    pub fn is_empty(&self) -> bool {
        self.now.text.is_empty()
    }

    /// All of the text, with what was folded in its place.
    pub fn text(&self) -> String {
        self.folds.unfold(&self.now.text)
    }

    /// The text, in which a folded paste is one character.
    pub fn visible(&self) -> &str {
        &self.now.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.now.text[..self.now.cursor]
    }

    pub fn set(&mut self, text: &str) {
        let text = self.folds.restore(text);
        self.replace(0..self.now.text.len(), &text);
    }

    pub fn paste(&mut self, text: &str) {
        let text = self.folds.keep_large(&text.replace("\r\n", "\n").replace('\r', "\n"));
        self.replace(self.now.cursor..self.now.cursor, &text);
    }

    pub fn type_char(&mut self, c: char) {
        let continues_word = self.run == Run::Letters;
        self.replace(self.now.cursor..self.now.cursor, c.encode_utf8(&mut [0; 4]));
        if continues_word {
            self.undo.pop();
        }
        self.run = if c.is_whitespace() { Run::None } else { Run::Letters };
    }

    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        self.run = Run::None;
        if range.is_empty() && text.is_empty() {
            return;
        }
        self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
        self.undo.push(self.now.clone());
        self.redo.clear();
        self.now.cursor = range.start + text.len();
        self.now.text.replace_range(range, text);
    }

    /// Leaves text for the yank key.
    pub fn hold(&mut self, text: &str) {
        text.clone_into(&mut self.cut);
    }

    pub fn layout(&self, width: usize) -> Layout {
        Layout::new(&self.now.text, self.now.cursor, &self.folds, width)
    }

    /// Moves a row up or down, if there is one.
    pub fn move_by_row(&mut self, step: isize, width: usize) -> bool {
        self.layout(width).beside_cursor(step).map(|cursor| self.now.cursor = cursor).is_some()
    }

    /// Ignores an action that is not about editing.
    pub fn act(&mut self, action: Action) {
        let joins = std::mem::take(&mut self.run) == Run::Cuts;
        let State { text, cursor } = &self.now;
        let (cursor, (before, after)) = (*cursor, text.split_at(*cursor));
        let left = cursor - before.graphemes(true).next_back().map_or(0, str::len);
        let right = cursor + after.graphemes(true).next().map_or(0, str::len);
        let word_left = cursor - word_length(before.graphemes(true).rev());
        let word_right = cursor + word_length(after.graphemes(true));
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line_end = cursor + after.find('\n').unwrap_or(after.len());
        match action {
            Action::Left => self.now.cursor = left,
            Action::Right => self.now.cursor = right,
            Action::WordLeft => self.now.cursor = word_left,
            Action::WordRight => self.now.cursor = word_right,
            Action::LineStart => self.now.cursor = line_start,
            Action::LineEnd => self.now.cursor = line_end,
            Action::Newline => self.type_char('\n'),
            Action::Backspace => self.replace(left..cursor, ""),
            Action::Delete | Action::Leave => self.replace(cursor..right, ""),
            Action::CutToSpace => {
                self.cut(before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len()..cursor, joins)
            }
            Action::CutWordLeft => self.cut(word_left..cursor, joins),
            Action::CutWordRight => self.cut(cursor..word_right, joins),
            Action::CutToStart => self.cut(line_start.min(left)..cursor, joins),
            Action::CutToEnd => self.cut(cursor..line_end.max(right), joins),
            Action::Transpose => {
                let swapped: String = text[..right].graphemes(true).rev().take(2).collect();
                self.replace(right - swapped.len()..right, &swapped);
            }
            Action::Yank => self.replace(cursor..cursor, &self.cut.clone()),
            Action::Undo => self.redo.extend(self.undo.pop().map(|state| std::mem::replace(&mut self.now, state))),
            Action::Redo => self.undo.extend(self.redo.pop().map(|state| std::mem::replace(&mut self.now, state))),
            _ => {}
        }
    }

    fn cut(&mut self, range: Range<usize>, joins: bool) {
        if !range.is_empty() {
            if !joins {
                self.cut.clear();
            }
            self.cut.insert_str(
                if range.start < self.now.cursor { 0 } else { self.cut.len() },
                &self.now.text[range.clone()],
            );
            self.replace(range, "");
            self.run = Run::Cuts;
        }
    }
}

/// The bytes up to the far end of the next word.
fn word_length<'a>(graphemes: impl Iterator<Item = &'a str>) -> usize {
    let mut has_begun = false;
    let inside = graphemes.take_while(|grapheme| {
        let is_word = grapheme.starts_with(|c: char| c.is_alphanumeric() || c == '_' || folds::is_fold(c));
        has_begun |= is_word;
        is_word || !has_begun
    });
    inside.map(str::len).sum()
}

#[cfg(test)]
mod tests;
