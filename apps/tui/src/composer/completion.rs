//! The list that opens after `/` and `@`.

use super::mentions::{may_start, mention};
use crate::editor::Editor;
use crate::menu::{Item, Menu};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Command,
    File,
}

/// The word before the cursor that is being completed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub kind: Kind,
    /// Where its `/` or `@` is.
    start: usize,
    pub query: String,
}

#[derive(Default)]
pub struct Completion {
    word: Option<Word>,
    is_dismissed: bool,
    menu: Menu,
}

fn word(before: &str) -> Option<Word> {
    let last = before.rsplit(char::is_whitespace).next()?;
    if let Some(name) = before.strip_prefix('/').filter(|name| last == before && !name.contains('/')) {
        return Some(Word { kind: Kind::Command, start: 0, query: name.to_owned() });
    }
    let (at, _) = last.match_indices('@').find(|(at, _)| may_start(&last[..*at]))?;
    Some(Word { kind: Kind::File, start: before.len() - last.len() + at, query: last[at + 1..].to_owned() })
}

impl Completion {
    /// Follows the draft. Gives the word if it has changed, so that offers can be fetched for it.
    pub fn track(&mut self, before_cursor: &str) -> Option<Word> {
        let word = word(before_cursor);
        if word == self.word {
            return None;
        }
        // The old offers stay up while new ones for the same word are on their way, so the list does not flicker.
        if word.as_ref().map(|word| word.start) != self.word.as_ref().map(|word| word.start) {
            self.menu = Menu::default();
        }
        (self.word, self.is_dismissed) = (word, false);
        self.word.clone()
    }

    pub fn offer(&mut self, word: &Word, items: Vec<Item>) {
        if self.word.as_ref() == Some(word) {
            self.menu = Menu::new(items);
        }
    }

    /// Keeps the list closed until the word changes.
    pub fn dismiss(&mut self, before_cursor: &str) {
        (self.word, self.is_dismissed) = (word(before_cursor), true);
    }

    /// None once the draft has moved on without a key, as when the user's editor replaces it.
    pub fn menu(&mut self, before_cursor: &str) -> Option<&mut Menu> {
        let is_open = self.word.is_some() && !self.is_dismissed && !self.menu.items.is_empty();
        (is_open && self.word == word(before_cursor)).then_some(&mut self.menu)
    }

    pub fn accept(&mut self, editor: &mut Editor) -> Option<Kind> {
        let (Word { kind, start, .. }, item) = (self.word.as_ref()?, self.menu.items.get(self.menu.chosen)?);
        let text = if *kind == Kind::File { mention(&item.label) } else { item.label.clone() };
        editor.replace(*start..editor.before_cursor().len(), &format!("{text} "));
        Some(*kind)
    }
}
