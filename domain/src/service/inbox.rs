//! What a session is busy with, and the input that waits for it.

use std::sync::{Arc, Mutex};

use ports::{Cancel, Delivery, Event, Pending, UserMessage};

use crate::hub::Hub;
use crate::outside::lock;

pub struct Inbox {
    hub: Arc<Hub>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    turn: Option<Activity>,
    /// The user's own command, which may run beside a turn.
    shell: Option<Activity>,
    waiting: Vec<(UserMessage, Delivery)>,
}

#[derive(Clone, Default)]
struct Activity {
    cancel: Cancel,
    ended: Cancel,
}

pub struct Reserved<'a>(&'a Inbox);

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        self.0.withdraw();
        self.0.next_turn();
    }
}

impl Inbox {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self { hub, state: Mutex::default() }
    }

    pub fn is_busy(&self) -> bool {
        let state = lock(&self.state);
        state.turn.is_some() || state.shell.is_some()
    }

    /// Leaves the message for the running turn. If there is none, the caller is to start one with it.
    pub fn offer(&self, message: UserMessage, delivery: Delivery) -> Option<(UserMessage, Cancel)> {
        let mut state = lock(&self.state);
        if state.turn.is_none() {
            return Some((message, state.turn.insert(Activity::default()).cancel.clone()));
        }
        state.waiting.push((message, delivery));
        self.show(&state);
        None
    }

    pub fn has_steering(&self) -> bool {
        lock(&self.state).waiting.iter().any(|(_, delivery)| *delivery == Delivery::Steer)
    }

    /// Hands over each message that is for the running turn. One that `deliver` fails on keeps waiting.
    pub fn deliver_steering<E>(&self, deliver: impl Fn(UserMessage) -> Result<(), E>) -> Result<(), E> {
        let mut state = lock(&self.state);
        while let Some(index) = state.waiting.iter().position(|(_, delivery)| *delivery == Delivery::Steer) {
            deliver(state.waiting[index].0.clone())?;
            state.waiting.remove(index);
            self.show(&state);
        }
        Ok(())
    }

    /// Ends the turn. If input waits, the caller is to start the next one with it.
    pub fn next_turn(&self) -> Option<(UserMessage, Cancel)> {
        let mut state = lock(&self.state);
        state.turn.take().inspect(|turn| turn.ended.cancel());
        if state.waiting.is_empty() {
            return None;
        }
        let (message, _) = state.waiting.remove(0);
        self.show(&state);
        Some((message, state.turn.insert(Activity::default()).cancel.clone()))
    }

    /// Keeps turns from starting, unless one runs. Input that comes meanwhile is returned.
    pub fn reserve(&self) -> Option<Reserved<'_>> {
        let mut state = lock(&self.state);
        (state.turn.is_none() && state.shell.is_none()).then(|| {
            state.turn = Some(Activity::default());
            Reserved(self)
        })
    }

    pub fn start_shell(&self) -> Option<Cancel> {
        let shell = &mut lock(&self.state).shell;
        shell.is_none().then(|| shell.insert(Activity::default()).cancel.clone())
    }

    pub fn end_shell(&self) {
        lock(&self.state).shell.take().inspect(|shell| shell.ended.cancel());
    }

    pub fn interrupt(&self) {
        self.withdraw();
        self.activities().iter().for_each(|activity| activity.cancel.cancel());
    }

    pub fn withdraw(&self) {
        let mut state = lock(&self.state);
        if !state.waiting.is_empty() {
            let texts = state.waiting.drain(..).map(|(message, _)| message.text).collect();
            self.show(&state);
            self.hub.publish(Event::Returned { texts });
        }
    }

    pub async fn idle(&self) {
        while let Some(activity) = self.activities().pop() {
            activity.ended.cancelled().await;
        }
    }

    fn activities(&self) -> Vec<Activity> {
        let state = lock(&self.state);
        state.turn.iter().chain(&state.shell).cloned().collect()
    }

    fn show(&self, state: &State) {
        let pending =
            state.waiting.iter().map(|(message, delivery)| Pending { text: message.text.clone(), delivery: *delivery });
        self.hub.publish(Event::Queue { pending: pending.collect() });
    }
}
