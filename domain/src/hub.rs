//! Numbers events, passes them on, and keeps what a latecomer needs to catch up.

use std::collections::{HashSet, VecDeque};
use std::sync::Mutex;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use ports::{Entry, Event, Level, Numbered, Page, SessionId, Snapshot, Status, Subscription, Title};

use crate::outside::lock;
use crate::text::tail;

pub const PAGE_ENTRIES: usize = 100;
const LIVE_OUTPUT_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Hub(Mutex<State>);

#[derive(Default)]
struct State {
    seq: u64,
    status: Status,
    /// The newest entries, with their places in the log.
    recent: VecDeque<(usize, Entry)>,
    live: Live,
    warned: HashSet<String>,
    subscribers: Vec<UnboundedSender<Numbered>>,
}

impl Hub {
    pub fn subscribe(&self) -> Subscription {
        let (mut state, (sender, receiver)) = (lock(&self.0), unbounded());
        state.subscribers.push(sender);
        let snapshot = Snapshot {
            seq: state.seq,
            status: state.status.clone(),
            history: state.page(),
            live: state.live.0.clone(),
        };
        Subscription { snapshot, events: receiver.boxed() }
    }

    pub fn publish(&self, event: Event) {
        lock(&self.0).publish(event);
    }

    pub fn entry(&self, index: usize, entry: Entry) {
        let mut state = lock(&self.0);
        if state.recent.len() >= PAGE_ENTRIES {
            state.recent.pop_front();
        }
        state.recent.push_back((index, entry.clone()));
        state.publish(Event::Entry(entry));
    }

    /// Starts the picture afresh, from the end of a session's history.
    pub fn opened(&self, session: SessionId, recent: VecDeque<(usize, Entry)>) {
        let mut state = lock(&self.0);
        state.recent = recent;
        let history = state.page();
        state.publish(Event::Opened { session, history });
    }

    pub fn inform(&self, text: impl Into<String>) {
        self.publish(Event::Notice { level: Level::Info, text: text.into() });
    }

    /// Says it once, however often the cause is met.
    pub fn warn(&self, text: impl ToString) {
        let (mut state, text) = (lock(&self.0), text.to_string());
        if state.warned.insert(text.clone()) {
            state.publish(Event::Notice { level: Level::Warning, text });
        }
    }

    /// Takes effect only if it is the open session's.
    pub fn retitle(&self, title: &Title) {
        self.update(|status| {
            if status.session == title.session {
                status.title = Some(title.text.clone());
            }
        });
    }

    pub fn status(&self) -> Status {
        lock(&self.0).status.clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut Status)) {
        let mut state = lock(&self.0);
        let mut status = state.status.clone();
        change(&mut status);
        if status != state.status {
            state.status = status.clone();
            state.publish(Event::Status(status));
        }
    }
}

impl State {
    fn publish(&mut self, event: Event) {
        self.seq += 1;
        self.live.apply(&event);
        let seq = self.seq;
        self.subscribers.retain(|sender| sender.unbounded_send(Numbered { seq, event: event.clone() }).is_ok());
    }

    fn page(&self) -> Page {
        let start = self.recent.front().map_or(0, |(index, _)| *index);
        Page { start, entries: self.recent.iter().map(|(_, entry)| entry.clone()).collect() }
    }
}

/// The fewest events that rebuild the work under way.
#[derive(Default)]
struct Live(Vec<Event>);

impl Live {
    fn apply(&mut self, event: &Event) {
        use Event::*;
        self.0.retain(|old| !ends(event, old));
        match (self.0.last_mut(), event) {
            (Some(TextDelta { text: so_far }), TextDelta { text })
            | (Some(ReasoningDelta { text: so_far }), ReasoningDelta { text }) => so_far.push_str(text),
            (_, Output { call_id, lines, partial }) => {
                let is_same = |old: &Event| matches!(old, Output { call_id: id, .. } if id == call_id);
                let earlier = match self.0.iter().position(is_same).map(|index| self.0.remove(index)) {
                    Some(Output { lines, .. }) => lines,
                    _ => String::new(),
                };
                let lines = tail(&(earlier + lines), LIVE_OUTPUT_BYTES).to_owned();
                self.0.push(Output { call_id: call_id.clone(), lines, partial: partial.clone() });
            }
            (_, Queue { pending }) if pending.is_empty() => {}
            (
                _,
                Summary(_)
                | Answered { .. }
                | Opened { .. }
                | Status(_)
                | Returned { .. }
                | Commented { .. }
                | Removed { .. }
                | Result { .. }
                | Browse { .. }
                | Update(_)
                | Restarting
                | Notice { .. }
                | Error(_)
                | Entry(_),
            ) => {}
            _ => self.0.push(event.clone()),
        }
    }
}

/// Whether `new` makes `old` a thing of the past.
fn ends(new: &Event, old: &Event) -> bool {
    use Event::*;
    let is_reply = |event: &Event| matches!(event, TextDelta { .. } | ReasoningDelta { .. } | CallStarted { .. });
    let is_users_own = matches!(old, ShellStarted { .. } | Output { call_id: None, .. });
    match (new, old) {
        (Queue { .. }, Queue { .. }) | (Entry(self::Entry::Compacted(_)), Compacting) => true,
        (Answered { call_id, .. }, Approval(approval)) => approval.call_id == *call_id,
        (Entry(self::Entry::Shell(_)), _) => is_users_own,
        (Entry(self::Entry::TurnEnded { .. }), _) => !is_users_own && !matches!(old, Queue { .. }),
        (Entry(self::Entry::Assistant(_)) | Retrying { .. }, _) => is_reply(old) || matches!(old, Retrying { .. }),
        (
            Entry(self::Entry::ToolResult(result)),
            ToolStarted { call_id, .. }
            | Output { call_id: Some(call_id), .. }
            | SubagentCalled { call_id, .. }
            | SubagentRetrying { call_id, .. },
        ) => result.call_id == *call_id,
        (
            SubagentCalled { call_id: next, .. } | SubagentRetrying { call_id: next, .. },
            SubagentCalled { call_id, .. } | SubagentRetrying { call_id, .. },
        ) => next == call_id,
        (_, Retrying { .. }) => is_reply(new),
        _ => false,
    }
}
