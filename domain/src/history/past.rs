//! Reads a log. Every call blocks.

use std::collections::VecDeque;
use std::sync::Arc;

use ports::{Entry, EntryKind, Page, SessionLog, SnapshotId, StoreError, StoredSession, Timestamp};

use super::Context;
use super::line::{Line, Place};
use crate::hub::PAGE_ENTRIES;

#[derive(Clone)]
pub struct Past {
    pub log: Arc<dyn SessionLog>,
    pub line: Arc<Line>,
}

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
        let ((context, damaged), places) = (self.context()?, &self.line.places);
        let read =
            |(index, _): &(usize, _)| self.log.read(*index).map(|entry| entry.map(|entry| (*index, entry))).transpose();
        let recent =
            places[places.len().saturating_sub(PAGE_ENTRIES)..].iter().filter_map(read).collect::<Result<_, _>>()?;
        Ok(Replay { context, recent, damaged })
    }

    /// With the number of damaged entries. Of what lies before the last compaction, only what survived it is read.
    pub(super) fn context(&self) -> Result<(Context, usize), StoreError> {
        let mut compactions = self.line.places.iter().rev().filter(|(_, kind)| *kind == Some(EntryKind::Compacted));
        let last = compactions.find_map(|(index, _)| match self.log.read(*index) {
            Ok(Some(Entry::Compacted(compaction))) => Some((*index, compaction)),
            _ => None,
        });
        let (mut context, mut damaged) = (Context::default(), 0);
        let mut each = |places: &mut dyn Iterator<Item = &Place>,
                        context: &mut Context,
                        take: &dyn Fn(&mut Context, usize, &Entry)| {
            for (index, _) in places {
                self.log.read(*index)?.map_or_else(|| damaged += 1, |entry| take(context, *index, &entry));
            }
            Ok::<_, StoreError>(())
        };
        let mut rest = &self.line.places[..];
        if let Some((at, compaction)) = last {
            let (older, kept);
            (older, rest) = rest.split_at(rest.partition_point(|(index, _)| *index < compaction.kept_from));
            (kept, rest) = rest.split_at(rest.partition_point(|(index, _)| *index <= at));
            let is_fact = |kind| {
                matches!(
                    kind,
                    None | Some(EntryKind::Setup | EntryKind::Guide | EntryKind::Note | EntryKind::ModelChosen)
                )
            };
            each(
                &mut older.iter().filter(|(index, kind)| is_fact(*kind) || compaction.pinned.contains(index)),
                &mut context,
                &Context::carry,
            )?;
            context.brief(&compaction);
            each(&mut kept.iter(), &mut context, &|context, index, entry| {
                context.keep(index, entry, compaction.piece_bytes)
            })?;
            context.usage = compaction.usage;
        }
        each(&mut rest.iter(), &mut context, &Context::apply)?;
        context.checkpoint = self.open_checkpoint()?;
        context.is_in_turn = self.line.last(EntryKind::User) > self.line.last(EntryKind::TurnEnded);
        Ok((context, damaged))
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
