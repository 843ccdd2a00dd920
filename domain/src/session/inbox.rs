//! What a session is busy with, and the input that waits for it.

use std::sync::{Arc, Mutex};

use futures::future::join_all;
use ports::{Cancel, EngineError, Event, Pending, UserMessage};

use super::input::Input;
use crate::hub::Hub;
use crate::outside::lock;

const MAX_WAITING: usize = 100;

pub struct Inbox {
    hub: Arc<Hub>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    turn: Option<Activity>,
    /// The user's own command, which may run beside a turn.
    shell: Option<Activity>,
    /// Prompts that have not been offered yet: they wait for a key, their files or a hook.
    arriving: Vec<Activity>,
    waiting: Vec<Input>,
}

#[derive(Clone, Default)]
struct Activity {
    cancel: Cancel,
    ended: Cancel,
}

/// The turn, which ends when this is dropped. Input that came meanwhile is returned.
pub struct Reserved<'a>(&'a Inbox);

impl Reserved<'_> {
    /// The turn runs on, and whoever runs it calls `next_turn`.
    pub fn hand_on(self) {
        std::mem::forget(self);
    }
}

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        self.0.withdraw();
        self.0.next_turn();
    }
}

/// A prompt that is arriving, until this is dropped.
pub struct Intake<'a> {
    inbox: &'a Inbox,
    ended: Cancel,
    pub cancel: Cancel,
}

impl Drop for Intake<'_> {
    fn drop(&mut self) {
        self.ended.cancel();
        lock(&self.inbox.state).arriving.retain(|prompt| !prompt.ended.is_cancelled());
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

    /// Busy, or about to be.
    pub fn has_work(&self) -> bool {
        // In this order, since a prompt starts its turn before it stops arriving.
        let is_arriving = !lock(&self.state).arriving.is_empty();
        is_arriving || self.is_busy()
    }

    /// Leaves the input for the running turn. If there is none, the caller is to start one with it.
    pub fn offer(&self, input: Input) -> Result<Option<(Input, Cancel)>, EngineError> {
        let mut state = lock(&self.state);
        if state.turn.is_none() {
            return Ok(Some((input, state.turn.insert(Activity::default()).cancel.clone())));
        }
        if state.waiting.len() == MAX_WAITING {
            return Err(EngineError::usage(format!("{MAX_WAITING} prompts are waiting already, which is the limit")));
        }
        state.waiting.push(input);
        self.show(&state);
        Ok(None)
    }

    pub fn has_steering(&self) -> bool {
        lock(&self.state).waiting.iter().any(|input| input.steering().is_some())
    }

    /// Hands over each message that is for the running turn. One that `deliver` fails on keeps waiting.
    pub fn deliver_steering<E>(&self, deliver: impl Fn(UserMessage) -> Result<(), E>) -> Result<(), E> {
        let mut state = lock(&self.state);
        while let Some((index, message)) =
            state.waiting.iter().enumerate().find_map(|(at, input)| Some((at, input.steering()?)))
        {
            deliver(message.clone())?;
            state.waiting.remove(index);
            self.show(&state);
        }
        Ok(())
    }

    /// Ends the turn. If input waits, the caller is to start the next one with it.
    pub fn next_turn(&self) -> Option<(Input, Cancel)> {
        let mut state = lock(&self.state);
        state.turn.take().inspect(|turn| turn.ended.cancel());
        if state.waiting.is_empty() {
            return None;
        }
        let input = state.waiting.remove(0);
        self.show(&state);
        Some((input, state.turn.insert(Activity::default()).cancel.clone()))
    }

    /// For the caller who was told to start a turn.
    pub fn reserved(&self) -> Reserved<'_> {
        Reserved(self)
    }

    /// Keeps turns from starting, unless one runs.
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

    pub fn intake(&self) -> Intake<'_> {
        let Activity { cancel, ended } = lock(&self.state).arriving.push_mut(Activity::default()).clone();
        Intake { inbox: self, ended, cancel }
    }

    pub fn interrupt_intake(&self) {
        lock(&self.state).arriving.iter().for_each(|prompt| prompt.cancel.cancel());
    }

    pub fn interrupt(&self) {
        self.interrupt_intake();
        self.withdraw();
        self.activities().iter().for_each(|activity| activity.cancel.cancel());
    }

    pub fn withdraw(&self) {
        let mut state = lock(&self.state);
        if !state.waiting.is_empty() {
            let texts = state.waiting.drain(..).map(|input| input.typed).collect();
            self.show(&state);
            self.hub.publish(Event::Returned { texts });
        }
    }

    pub async fn idle(&self) {
        while let Some(activity) = self.activities().pop() {
            activity.ended.cancelled().await;
        }
    }

    /// Waits for the prompts that are arriving too, so it is not for one who should be polling them.
    pub async fn work_done(&self) {
        while self.has_work() {
            let arriving = lock(&self.state).arriving.clone();
            join_all(arriving.iter().map(|prompt| prompt.ended.cancelled())).await;
            self.idle().await;
        }
    }

    fn activities(&self) -> Vec<Activity> {
        let state = lock(&self.state);
        state.turn.iter().chain(&state.shell).cloned().collect()
    }

    fn show(&self, state: &State) {
        let pending = state.waiting.iter().map(|input| Pending { text: input.typed.clone(), delivery: input.delivery });
        self.hub.publish(Event::Queue { pending: pending.collect() });
    }
}
