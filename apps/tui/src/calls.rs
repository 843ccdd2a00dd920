//! Talks to the engine without ever holding up a frame.

use std::collections::VecDeque;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use ports::{Command, Engine, EngineError, Query, Reply};

use crate::outbox::Then;

type Running = LocalBoxFuture<'static, Then<()>>;

pub struct Calls {
    engine: Arc<dyn Engine>,
    /// Commands go one at a time, in the order given.
    commands: VecDeque<Running>,
    others: FuturesUnordered<Running>,
}

impl Calls {
    pub fn new(engine: Arc<dyn Engine>) -> Self {
        Self { engine, commands: VecDeque::new(), others: FuturesUnordered::new() }
    }

    pub fn send(&mut self, command: Command, then: Then<Result<(), EngineError>>) {
        // These neither wait for a slow command, nor hold one up.
        let is_urgent = matches!(
            command,
            Command::Interrupt | Command::Remember { .. } | Command::CheckSandbox | Command::CheckForUpdate
        );
        let engine = self.engine.clone();
        let running = finish(async move { engine.send(command).await }, then);
        if is_urgent { self.others.push(running) } else { self.commands.push_back(running) }
    }

    pub fn ask(&mut self, query: Query, then: Then<Result<Reply, EngineError>>) {
        let engine = self.engine.clone();
        self.others.push(finish(async move { engine.query(query).await }, then));
    }

    /// What to do about the next call to end.
    pub async fn next(&mut self) -> Then<()> {
        let first = async {
            let then = self.commands.front_mut()?.await;
            self.commands.pop_front();
            Some(then)
        };
        tokio::select! {
            biased;
            Some(then) = first => then,
            Some(then) = self.others.next() => then,
            else => std::future::pending().await,
        }
    }
}

fn finish<T: 'static>(call: impl Future<Output = T> + 'static, then: Then<T>) -> Running {
    call.map(|result| Box::new(|app: &mut _, ()| then(app, result)) as Then<()>).boxed_local()
}
