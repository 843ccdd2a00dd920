//! Reads a log. Every call blocks.

use std::collections::VecDeque;
use std::sync::Arc;

use ports::{Entry, EntryKind, Page, SessionLog, SnapshotId, StoreError, StoredSession, Timestamp};

use super::Context;
use super::line::Line;
use crate::hub::PAGE_ENTRIES;

#[derive(Clone)]
pub struct Past {
    pub log: Arc<dyn SessionLog>,
    pub line: Arc<Line>,
}

#[derive(Default)]
pub struct Replay {
    pub context: Context,
    pub recent: VecDeque<(usize, Entry)>,
    pub damaged: usize,
}

impl Past {
    pub fn empty(log: Arc<dyn SessionLog>) -> Self {
        Self { log, line: Arc::default() }
    }

    pub fn read(stored: &StoredSession) -> Result<Self, StoreError> {
        let mut line = Line::default();
        for (index, kind) in stored.outline.iter().enumerate() {
            let rewind = if *kind == Some(EntryKind::Rewound) { stored.log.read(index)? } else { None };
            line.take((index, *kind), rewind.as_ref().and_then(cut));
        }
        Ok(Self { log: stored.log.clone(), line: Arc::new(line) })
    }

    pub(super) fn append(&mut self, entry: &Entry, at: Timestamp) -> Result<usize, StoreError> {
        let index = self.log.append(entry, at)?;
        Arc::make_mut(&mut self.line).take((index, Some(entry.kind())), cut(entry));
        Ok(index)
    }

    pub(super) fn replay(&self) -> Result<Replay, StoreError> {
        let mut replay = Replay::default();
        for (index, _) in &self.line.places {
            let Some(entry) = self.log.read(*index)? else {
                replay.damaged += 1;
                continue;
            };
            replay.context.apply(&entry);
            if replay.recent.len() == PAGE_ENTRIES {
                replay.recent.pop_front();
            }
            replay.recent.push_back((*index, entry));
        }
        Ok(replay)
    }

    pub fn page(&self, before: usize) -> Result<Page, StoreError> {
        let end = self.line.places.partition_point(|(index, _)| *index < before);
        let places = &self.line.places[end.saturating_sub(PAGE_ENTRIES)..end];
        let entries =
            places.iter().filter_map(|(index, _)| self.log.read(*index).transpose()).collect::<Result<_, _>>()?;
        Ok(Page { start: places.first().filter(|_| end > PAGE_ENTRIES).map_or(0, |(index, _)| *index), entries })
    }

    /// The checkpoint of a turn that still runs, or that was cut short.
    pub fn open_checkpoint(&self) -> Result<Option<SnapshotId>, StoreError> {
        let index =
            self.line.last(EntryKind::Checkpoint).filter(|index| Some(*index) > self.line.last(EntryKind::Changes));
        Ok(match index.map(|index| self.log.read(index)).transpose()?.flatten() {
            Some(Entry::Checkpoint { snapshot }) => Some(snapshot),
            _ => None,
        })
    }
}

fn cut(entry: &Entry) -> Option<ports::Cut> {
    if let Entry::Rewound { cut, .. } = entry { Some(*cut) } else { None }
}
