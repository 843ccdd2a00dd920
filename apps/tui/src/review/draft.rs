//! Comments that are being written: one that is new, and one for each that is being edited.

use std::collections::BTreeMap;

use ports::{Comment, ReviewAction};

use crate::editor::Editor;

#[derive(Default)]
pub struct Draft {
    pub editor: Editor,
    /// That of the last frame.
    pub width: usize,
    /// What saving it does. It is being typed while there is one.
    pub action: Option<ReviewAction>,
    pub is_saving: bool,
    /// The comment that the editor holds, as it is stored. None for a new one.
    edited: Option<Comment>,
    /// The others, by id.
    parked: BTreeMap<Option<u32>, String>,
}

impl Draft {
    pub fn turn_to(&mut self, comment: Option<&Comment>) {
        self.parked.extend(self.unsaved().map(|text| (self.edited.as_ref().map(|edited| edited.id), text)));
        self.edited = comment.cloned();
        let parked = self.parked.remove(&comment.map(|comment| comment.id));
        self.editor.set(&parked.or(comment.map(|comment| comment.text.clone())).unwrap_or_default());
    }

    pub fn texts(&self) -> Vec<String> {
        self.parked.values().cloned().chain(self.unsaved()).collect()
    }

    fn unsaved(&self) -> Option<String> {
        Some(self.editor.text())
            .filter(|text| !text.is_empty() && self.edited.as_ref().is_none_or(|edited| edited.text != *text))
    }
}
