//! How a tree differs from a manifest. Only the differences are held, so that a large tree is in memory once.

use std::sync::Mutex;

use ports::{FileError, Tree};

use super::manifest::{Entry, Manifest, Stat};
use super::walk;

pub struct Survey {
    taken: i64,
    /// Of each entry of the manifest.
    fates: Vec<Fate>,
    /// What is new or has changed, in the order of the paths' bytes.
    pub fresh: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Same,
    Changed,
    Unseen,
}

impl Survey {
    /// An entry that `outlasts_ignoring` is looked for even if the walk passes it by.
    pub fn of(tree: &Tree, known: &Manifest, outlasts_ignoring: fn(&Entry) -> bool) -> Result<Self, FileError> {
        let fates = vec![Fate::Unseen; known.entries.len()];
        let survey = Mutex::new(Self { taken: Manifest::now(), fates, fresh: Vec::new() });
        walk::walk(tree, |path, stat| {
            let at = known.position(path);
            survey.lock().expect("no holder panics").note(known, at, path, stat);
        })?;
        let mut survey = survey.into_inner().expect("no holder panics");
        for (at, old) in known.entries.iter().enumerate() {
            let is_sought = survey.fates[at] == Fate::Unseen && outlasts_ignoring(old);
            if is_sought && let Some(stat) = walk::unwalked(tree, old.path()) {
                survey.note(known, Some(at), &old.path, stat);
            }
        }
        survey.fresh.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(survey)
    }

    /// A file whose times and size are as last seen is not read again.
    fn note(&mut self, known: &Manifest, at: Option<usize>, path: &[u8], stat: Stat) {
        let old = at.map(|at| &known.entries[at]);
        let is_same = old.is_some_and(|old| old.stat == stat && known.is_settled(old));
        if let Some(at) = at {
            self.fates[at] = if is_same { Fate::Same } else { Fate::Changed };
        }
        if !is_same {
            self.fresh.push(Entry { is_tracked: old.is_some_and(|old| old.is_tracked), ..Entry::unread(path, stat) });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.fresh.is_empty() && !self.fates.contains(&Fate::Unseen)
    }

    /// The entries that have changed or gone.
    pub fn outdated<'a>(&'a self, known: &'a Manifest) -> impl Iterator<Item = &'a Entry> {
        known.entries.iter().zip(&self.fates).filter(|(_, fate)| **fate != Fate::Same).map(|(entry, _)| entry)
    }

    pub fn apply_to(self, known: &mut Manifest) {
        let mut fates = self.fates.into_iter();
        known.entries.retain(|_| fates.next() == Some(Fate::Same));
        known.insert(self.fresh);
        known.taken = self.taken;
    }
}
