//! A session's log, and what is derived from it.

mod context;
mod find;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use ports::{Entry, EntryKind, Page, SessionHeader, SessionId, SessionLog, StoreError, StoredSession};

use crate::Outside;
use crate::hub::{Hub, PAGE_ENTRIES};
use crate::outside::lock;
pub use context::{Context, unfinished};
pub use find::find;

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
    log: Option<Arc<dyn SessionLog>>,
    /// The places in the log of the entries that make up the conversation.
    line: Vec<(usize, EntryKind)>,
    context: Context,
}

/// A stored session, read as far as it matters.
pub struct Replayed {
    pub header: SessionHeader,
    state: State,
    recent: VecDeque<(usize, Entry)>,
    damaged: usize,
}

impl Replayed {
    pub fn has_setup(&self) -> bool {
        self.state.context.setup.is_some()
    }

    pub fn read(stored: StoredSession) -> Result<Self, StoreError> {
        let StoredSession { header, outline, log } = stored;
        let (mut state, mut recent, mut damaged) = (State::default(), VecDeque::new(), 0);
        for index in 0..outline.len() {
            let Some(entry) = log.read(index)? else {
                damaged += 1;
                continue;
            };
            state.take(index, &entry);
            if recent.len() == PAGE_ENTRIES {
                recent.pop_front();
            }
            recent.push_back((index, entry));
        }
        state.log = Some(log);
        Ok(Self { header, state, recent, damaged })
    }
}

impl State {
    fn take(&mut self, index: usize, entry: &Entry) {
        self.line.push((index, entry.kind()));
        self.context.apply(entry);
    }
}

impl Journal {
    pub fn new(outside: Arc<Outside>, hub: Arc<Hub>) -> Self {
        let id = outside.sessions.new_id();
        hub.opened(id.clone(), VecDeque::new());
        Self { id, outside, hub, state: Mutex::default() }
    }

    pub fn resume(outside: Arc<Outside>, hub: Arc<Hub>, replayed: Replayed) -> Self {
        let Replayed { header, state, recent, damaged } = replayed;
        hub.opened(header.id.clone(), recent);
        if damaged > 0 {
            hub.warn(format!(
                "{} of session {} could not be read; the rest is there",
                crate::text::count(damaged, "line"),
                header.id
            ));
        }
        Self { id: header.id, outside, hub, state: Mutex::new(state) }
    }

    pub fn is_stored(&self) -> bool {
        lock(&self.state).log.is_some()
    }

    /// Creates the log. Until then a session leaves no trace.
    pub fn store(&self, header: &SessionHeader) -> Result<(), StoreError> {
        lock(&self.state).log = Some(self.outside.sessions.create(header)?);
        Ok(())
    }

    pub fn context<T>(&self, look: impl FnOnce(&Context) -> T) -> T {
        look(&lock(&self.state).context)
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

    pub async fn sync(&self) -> Result<(), StoreError> {
        let Some(log) = lock(&self.state).log.clone() else { return Ok(()) };
        self.outside.blocking(move |_| log.sync()).await
    }

    /// Gives every call that lacks a result one that says so, and marks a turn that never ended.
    pub fn close_unfinished(&self) -> Result<(), StoreError> {
        self.context(Context::loose_ends).into_iter().try_for_each(|entry| self.record(entry))
    }

    pub async fn page(&self, before: usize) -> Result<Page, StoreError> {
        let (log, places) = {
            let state = lock(&self.state);
            let end = state.line.partition_point(|(index, _)| *index < before);
            (state.log.clone(), state.line[end.saturating_sub(PAGE_ENTRIES)..end].to_vec())
        };
        let Some(log) = log else { return Ok(Page::default()) };
        let start = places.first().map_or(0, |(index, _)| *index);
        let read = move |_: &Outside| {
            places.iter().filter_map(|(index, _)| log.read(*index).transpose()).collect::<Result<_, _>>()
        };
        Ok(Page { start, entries: self.outside.blocking(read).await? })
    }

    fn append(&self, entry: &Entry) -> Result<usize, StoreError> {
        let mut state = lock(&self.state);
        let index = state
            .log
            .as_ref()
            .expect("a session is stored before its first entry")
            .append(entry, self.outside.clock.now())?;
        state.take(index, entry);
        Ok(index)
    }
}
