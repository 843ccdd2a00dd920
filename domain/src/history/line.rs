//! Which entries of a log make up the conversation, once its rewinds are taken into account.

use ports::{Cut, EntryKind};

/// An entry's place in the log, and its kind unless it is damaged.
pub type Place = (usize, Option<EntryKind>);

#[derive(Clone, Default)]
pub struct Line {
    pub places: Vec<Place>,
    /// Every entry that tells of changed files. Files do not care which conversation it belongs to.
    pub file_records: Vec<usize>,
    /// The rewinds since the last prompt, each with the line as it was before.
    undoable: Vec<(usize, Vec<Place>)>,
}

impl Line {
    pub fn take(&mut self, (index, kind): Place, cut: Option<Cut>) {
        match cut {
            Some(Cut::Undone) => self.places = self.undoable.pop().map_or(self.places.clone(), |(_, places)| places),
            Some(cut) => {
                self.undoable.push((index, self.places.clone()));
                self.places.retain(|(place, _)| !matches!(cut, Cut::From(first) if *place >= first));
            }
            None if kind == Some(EntryKind::User) => self.undoable.clear(),
            None => {}
        }
        self.file_records.extend(matches!(kind, Some(EntryKind::Changes | EntryKind::Rewound)).then_some(index));
        self.places.push((index, kind));
    }

    pub fn last_rewind(&self) -> Option<usize> {
        self.undoable.last().map(|(index, _)| *index)
    }

    pub fn last(&self, kind: EntryKind) -> Option<usize> {
        self.places.iter().rfind(|(_, found)| *found == Some(kind)).map(|(index, _)| *index)
    }

    /// Each turn's entries, from its prompt on. Steering starts no turn.
    pub fn turns(&self) -> Vec<&[Place]> {
        let (mut starts, mut is_in_turn) = (Vec::new(), false);
        for (at, (_, kind)) in self.places.iter().enumerate() {
            starts.extend((*kind == Some(EntryKind::User) && !is_in_turn).then_some(at));
            is_in_turn = *kind == Some(EntryKind::User) || (is_in_turn && *kind != Some(EntryKind::TurnEnded));
        }
        let ends = starts.iter().skip(1).copied().chain([self.places.len()]);
        starts.iter().zip(ends).map(|(start, end)| &self.places[*start..end]).collect()
    }
}
