//! What a session is busy with, and the input that waits for it.

use std::sync::{Arc, Mutex};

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
    /// Ends the hooks of a prompt that has not been offered yet.
    intake: Cancel,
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

impl Inbox {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self { hub, state: Mutex::default() }
    }

    pub fn is_busy(&self) -> bool {
        let state = lock(&self.state);
        state.turn.is_some() || state.shell.is_some()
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

    pub fn intake(&self) -> Cancel {
        lock(&self.state).intake.clone()
    }

    pub fn interrupt_intake(&self) {
        std::mem::take(&mut lock(&self.state).intake).cancel();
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

    fn activities(&self) -> Vec<Activity> {
        let state = lock(&self.state);
        state.turn.iter().chain(&state.shell).cloned().collect()
    }

    fn show(&self, state: &State) {
        let pending = state.waiting.iter().map(|input| Pending { text: input.typed.clone(), delivery: input.delivery });
        self.hub.publish(Event::Queue { pending: pending.collect() });
    }
}
