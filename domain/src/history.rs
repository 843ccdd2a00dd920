//! A session's log, and what is derived from it.

mod context;
mod find;
mod keepsakes;
mod line;
mod past;
mod wording;

use std::sync::{Arc, Mutex};

use ports::{Entry, Page, SessionHeader, SessionId, StoreError, StoredSession};

use crate::Outside;
use crate::hub::Hub;
use crate::outside::lock;
use crate::text::count;
pub use context::{Context, unfinished};
pub use find::{check_root, find};
pub use keepsakes::{Keepsake, Kind, shrunk_reply, shrunk_result};
pub use past::Past;
use past::Replay;

/// Writes each entry down, then lets the model's context and the frontends learn of it.
pub struct Journal {
    pub id: SessionId,
    outside: Arc<Outside>,
    hub: Arc<Hub>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Absent until there is something worth keeping.
    past: Option<Past>,
    context: Context,
}

/// A stored session, read as far as it matters.
pub struct Replayed {
    pub header: SessionHeader,
    past: Past,
    replay: Replay,
}

impl Replayed {
    pub fn read(stored: StoredSession) -> Result<Self, StoreError> {
        let past = Past::read(&stored)?;
        Ok(Self { header: stored.header, replay: past.replay()?, past })
    }

    pub fn has_setup(&self) -> bool {
        self.replay.context.setup.is_some()
    }
}

impl Journal {
    pub fn new(outside: Arc<Outside>, hub: Arc<Hub>) -> Self {
        let id = outside.sessions.new_id();
        hub.opened(id.clone(), Default::default());
        Self { id, outside, hub, state: Mutex::default() }
    }

    pub fn resume(outside: Arc<Outside>, hub: Arc<Hub>, Replayed { header, past, replay }: Replayed) -> Self {
        let journal = Self { id: header.id, outside, hub, state: Mutex::default() };
        journal.start_over(past, replay);
        journal
    }

    /// Lets the log go. Nothing may be recorded afterwards.
    pub fn close(&self) {
        *lock(&self.state) = State::default();
    }

    pub fn is_stored(&self) -> bool {
        lock(&self.state).past.is_some()
    }

    /// Creates the log. Until then a session leaves no trace.
    pub fn store(&self, header: &SessionHeader) -> Result<(), StoreError> {
        lock(&self.state).past = Some(Past::empty(self.outside.sessions.create(header)?));
        Ok(())
    }

    pub fn context<T>(&self, look: impl FnOnce(&Context) -> T) -> T {
        look(&lock(&self.state).context)
    }

    /// The log as it is now, to be read where that may block.
    pub fn past(&self) -> Option<Past> {
        lock(&self.state).past.clone()
    }

    pub fn record(&self, entry: Entry) -> Result<(), StoreError> {
        let index = self.append(&entry)?;
        self.hub.entry(index, entry);
        Ok(())
    }

    /// Like `record`, but nobody hears of the entry before it is on the disk.
    pub async fn record_durably(&self, entry: Entry) -> Result<(), StoreError> {
        let index = self.append(&entry)?;
        self.sync().await?;
        self.hub.entry(index, entry);
        Ok(())
    }

    /// Records an entry that changes which of the earlier ones count, and derives everything again. Blocks.
    pub fn record_rewind(&self, entry: &Entry) -> Result<(), StoreError> {
        self.append(entry)?;
        let Some(past) = self.past() else { return Ok(()) };
        past.log.sync()?;
        past.replay().map(|replay| self.start_over(past, replay))
    }

    /// The context is derived again just as a resume would derive it, so the two cannot differ.
    pub fn record_compaction(&self, entry: Entry) -> Result<(), StoreError> {
        // In one piece: an interrupt between the two would leave the log and the context at odds.
        self.record(entry)?;
        let state = &mut *lock(&self.state);
        state.past.iter().try_for_each(|past| past.context().map(|(context, _)| state.context = context))
    }

    pub async fn sync(&self) -> Result<(), StoreError> {
        let Some(log) = lock(&self.state).past.as_ref().map(|past| past.log.clone()) else { return Ok(()) };
        self.outside.blocking(move |_| log.sync()).await
    }

    /// Gives every call that lacks a result one that says so, and marks a turn that never ended.
    pub fn close_unfinished(&self) -> Result<(), StoreError> {
        self.context(Context::loose_ends).into_iter().try_for_each(|entry| self.record(entry))
    }

    pub async fn page(&self, before: usize) -> Result<Page, StoreError> {
        let Some(past) = self.past() else { return Ok(Page::default()) };
        self.outside.blocking(move |_| past.page(before)).await
    }

    fn start_over(&self, past: Past, Replay { context, recent, damaged }: Replay) {
        *lock(&self.state) = State { past: Some(past), context };
        self.hub.opened(self.id.clone(), recent);
        if damaged > 0 {
            self.hub.warn(format!(
                "{} of session {} could not be read; the rest is there",
                count(damaged, "line"),
                self.id
            ));
        }
    }

    fn append(&self, entry: &Entry) -> Result<usize, StoreError> {
        let State { past, context } = &mut *lock(&self.state);
        let index = past.as_mut().ok_or(StoreError::LockLost)?.append(entry, self.outside.clock.now())?;
        context.apply(index, entry);
        Ok(index)
    }
}
