//! Stored sessions: finding, reading, forking and pruning them. Every call blocks.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ports::{
    BlobId, Compaction, Cut, EngineError, Entry, EntryKind, SearchHit, SessionChoice, SessionHeader, SessionId,
    SessionSummary, StoreError, StoredConversation,
};

use crate::history::{self, Past};
use crate::project::Project;
use crate::text::{count, one_line};
use crate::{Outside, checkpoints, titles};

const SNIPPET_CHARS: usize = 100;
const SNIPPET_LEAD_CHARS: usize = 30;

pub struct Archive<'a> {
    pub outside: &'a Outside,
    pub project: &'a Project,
}

impl Archive<'_> {
    pub fn id(&self, choice: &SessionChoice) -> Result<SessionId, EngineError> {
        history::find(&*self.outside.sessions, &self.project.root, choice)?
            .ok_or_else(|| EngineError::usage("name a stored session"))
    }

    /// The last changed first.
    pub fn list(&self, all: bool) -> Result<Vec<SessionSummary>, EngineError> {
        let mut summaries = self.outside.sessions.list()?;
        summaries.retain(|summary| all || summary.header.root == self.project.root);
        titles::apply(&*self.outside.sessions, &mut summaries)?;
        Ok(summaries)
    }

    pub fn read(&self, choice: &SessionChoice, last: Option<usize>) -> Result<StoredConversation, EngineError> {
        let stored = self.outside.sessions.read(&self.id(choice)?)?;
        let (past, mut header) = (Past::read(&stored)?, stored.header);
        header.title = titles::of(&*self.outside.sessions, &header)?;
        let places = &past.line.places[last.map_or(0, |last| past.line.places.len().saturating_sub(last))..];
        let entries: Vec<_> =
            places.iter().filter_map(|(index, _)| past.log.read(*index).transpose()).collect::<Result<_, _>>()?;
        Ok(StoredConversation { header, damaged: places.len() - entries.len(), entries })
    }

    pub fn subagents(&self, choice: &SessionChoice) -> Result<Vec<SessionSummary>, EngineError> {
        Ok(self.outside.sessions.subagents(&self.id(choice)?).list()?)
    }

    pub fn subagent(&self, choice: &SessionChoice, id: SessionId) -> Result<StoredConversation, EngineError> {
        let outside = Outside { sessions: self.outside.sessions.subagents(&self.id(choice)?), ..self.outside.clone() };
        Archive { outside: &outside, project: self.project }.read(&SessionChoice::Id(id.0), None)
    }

    /// The first match in each session, in any letter case.
    pub fn search(&self, text: &str, all: bool) -> Result<Vec<SearchHit>, EngineError> {
        if text.trim().is_empty() {
            return Err(EngineError::usage("say what to search for"));
        }
        let sessions = self.list(all)?;
        let ids: Vec<_> = sessions.iter().map(|summary| summary.header.id.clone()).collect();
        let wanted = text.to_lowercase();
        let hit = |(session, found): (SessionSummary, Option<String>)| {
            let found = found.or_else(|| {
                Some(session.header.title.clone()).filter(|title| title.to_lowercase().contains(&wanted))
            })?;
            let line = found.lines().find(|line| line.to_lowercase().contains(&wanted)).unwrap_or(&found);
            let before = line.to_lowercase().split(&wanted).next().map_or(0, |start| start.chars().count());
            let rest: String =
                line.chars().skip(before.saturating_sub(SNIPPET_LEAD_CHARS)).take(SNIPPET_CHARS * 8).collect();
            Some(SearchHit { session, snippet: one_line(&rest, SNIPPET_CHARS) })
        };
        Ok(sessions.into_iter().zip(self.outside.sessions.search(&ids, text)?).filter_map(hit).collect())
    }

    /// Copies a session up to the end of a turn, counted from 1. Its holder is not disturbed.
    pub fn fork(&self, choice: &SessionChoice, turn: Option<usize>) -> Result<SessionId, EngineError> {
        let sessions = &*self.outside.sessions;
        let stored = sessions.read(&self.id(choice)?)?;
        history::check_root(&stored.header, self.project)?;
        let past = Past::read(&stored)?;
        let turns = past.line.turns();
        if turn.is_some_and(|turn| !(1..=turns.len()).contains(&turn)) {
            return Err(EngineError::usage(format!("the session has {}", count(turns.len(), "turn"))));
        }
        let end = turn.and_then(|turn| turns.get(turn)).map_or(usize::MAX, |next| next[0].0);
        let title = titles::of(sessions, &stored.header)?;
        let header = SessionHeader {
            id: sessions.new_id(),
            created: self.outside.clock.now(),
            title: format!("{title} (fork)"),
            ..stored.header
        };

        // A checkpoint is its turn's own.
        let is_copied = |(index, kind): &&(usize, _)| *index < end && *kind != Some(EntryKind::Checkpoint);
        let (log, mut copied) = (sessions.create(&header)?, Vec::new());
        for (index, _) in past.line.places.iter().filter(is_copied) {
            let moved = |old: &usize| copied.partition_point(|copy| copy < old);
            let entry = match past.log.read(*index)? {
                Some(Entry::Compacted(old)) => {
                    let (kept_from, pinned) = (moved(&old.kept_from), old.pinned.iter().map(moved).collect());
                    Entry::Compacted(Arc::new(Compaction { kept_from, pinned, ..(*old).clone() }))
                }
                // These have been applied.
                Some(Entry::Rewound { cut: Cut::From(_) | Cut::Undone, .. }) => continue,
                Some(entry) => entry,
                None => continue,
            };
            log.append(&entry, header.created)?;
            copied.push(*index);
        }
        log.sync()?;
        Ok(header.id)
    }

    /// Those that have not changed for so long, and that nobody holds.
    pub fn prunable(&self, days: u32, all: bool) -> Result<Vec<SessionSummary>, EngineError> {
        let (now, age) = (self.outside.clock.now(), Duration::from_secs(u64::from(days) * 24 * 3600));
        let mut sessions = self.list(all)?;
        sessions
            .retain(|session| now.since(session.updated) >= age && !self.outside.sessions.is_held(&session.header.id));
        Ok(sessions)
    }

    /// Gives those that went. One that someone has opened meanwhile stays.
    pub fn remove(&self, ids: &[SessionId]) -> Result<Vec<SessionId>, EngineError> {
        let (sessions, ids) = (&*self.outside.sessions, ids.iter().collect::<HashSet<_>>());
        let (mut removed, mut freed) = (Vec::new(), HashMap::<_, HashSet<BlobId>>::new());
        for SessionSummary { header, .. } in
            sessions.list()?.into_iter().filter(|session| ids.contains(&session.header.id))
        {
            let contents = self.contents_of(&header.id, Some(&header.root))?;
            match sessions.remove(&header.id) {
                Ok(()) => {
                    freed.entry(header.root).or_default().extend(contents);
                    removed.push(header.id);
                }
                Err(StoreError::Busy { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        sessions.forget_titles()?;
        let remaining = sessions.list()?;
        for (root, mut contents) in freed {
            let others: Vec<_> = remaining.iter().filter(|session| session.header.root == root).collect();
            for other in others.iter().filter(|_| !contents.is_empty()).collect::<Vec<_>>() {
                self.contents_of(&other.header.id, None)?.iter().for_each(|id| _ = contents.remove(id));
            }
            let unwanted = (!others.is_empty()).then(|| contents.into_iter().collect());
            self.outside.snapshots.forget(&root, &unwanted, checkpoints::LIMITS.held_for);
        }
        Ok(removed)
    }

    /// Every content that a session could rewind to. With a root, its unfinished checkpoint is let go too.
    fn contents_of(&self, id: &SessionId, letting_go: Option<&Path>) -> Result<HashSet<BlobId>, StoreError> {
        let past = Past::read(&self.outside.sessions.read(id)?)?;
        if let Some((root, snapshot)) =
            letting_go.filter(|_| !self.outside.sessions.is_held(id)).zip(past.open_checkpoint()?)
        {
            self.outside.snapshots.release(root, &snapshot);
        }
        let mut contents = HashSet::new();
        for index in &past.line.file_records {
            let files = match past.log.read(*index)? {
                Some(Entry::Changes { changes, .. }) => changes.files.clone(),
                Some(Entry::Rewound { files, .. }) => files.to_vec(),
                _ => continue,
            };
            contents.extend(
                files
                    .iter()
                    .flat_map(|change| change.before.iter().chain(&change.after))
                    .filter_map(|node| node.content().cloned()),
            );
        }
        Ok(contents)
    }
}
