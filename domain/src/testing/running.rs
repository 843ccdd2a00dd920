//! An engine under test, and what it has told.

use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use ports::*;

use super::Runtime;
use crate::SessionEngine;

pub struct Running {
    pub runtime: Runtime,
    engine: Arc<SessionEngine>,
    stream: BoxStream<'static, Numbered>,
    events: Vec<Event>,
}

impl Running {
    pub(super) fn new(mut runtime: Runtime, engine: SessionEngine) -> Self {
        let engine = Arc::new(engine);
        let subscriber = engine.clone();
        let stream = runtime.block_on(async move { subscriber.subscribe().await }).unwrap().events;
        Self { runtime, engine, stream, events: Vec::new() }
    }

    /// Sends the command, and runs until everything waits. No time passes unless the command itself needs it.
    pub fn send(&mut self, command: Command) -> Result<(), EngineError> {
        let engine = self.engine.clone();
        self.runtime.block_on(async move { engine.send(command).await })
    }

    pub fn query(&mut self, query: Query) -> Result<Reply, EngineError> {
        let engine = self.engine.clone();
        self.runtime.block_on(async move { engine.query(query).await })
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.engine.subscribe().now_or_never().unwrap().unwrap().snapshot
    }

    pub fn prompt(&mut self, text: &str, delivery: Delivery) -> Result<(), EngineError> {
        self.send(Command::Prompt { prompt: text.into(), delivery })
    }

    /// Sends a prompt, and lets time pass until nothing is left to do.
    pub fn turn(&mut self, text: &str) -> Outcome {
        self.prompt(text, Delivery::Steer).unwrap();
        while self.runtime.advance() {}
        self.outcome()
    }

    pub fn events(&mut self) -> &[Event] {
        while let Some(Some(numbered)) = self.stream.next().now_or_never() {
            self.events.push(numbered.event);
        }
        &self.events
    }

    pub fn question(&mut self) -> Approval {
        let asked = |event| if let Event::Approval(approval) = event { Some(approval) } else { None };
        self.snapshot().live.into_iter().find_map(asked).expect("a question waits")
    }

    pub fn answer(&mut self, answer: Answer) -> Approval {
        let approval = self.question();
        self.send(Command::Answer { call_id: approval.call_id.clone(), answer }).unwrap();
        approval
    }

    pub fn outcome(&mut self) -> Outcome {
        let ended = |event: &Event| {
            if let Event::Entry(Entry::TurnEnded { outcome, .. }) = event { Some(outcome.clone()) } else { None }
        };
        self.events().iter().rev().find_map(ended).expect("a turn has ended")
    }

    pub fn failure(&mut self) -> String {
        match self.outcome() {
            Outcome::Failed { message } => message,
            other => panic!("the turn did not fail: {other:?}"),
        }
    }

    pub fn notices(&mut self) -> Vec<String> {
        let text = |event: &Event| if let Event::Notice { text, .. } = event { Some(text.clone()) } else { None };
        self.events().iter().filter_map(text).collect()
    }
}
