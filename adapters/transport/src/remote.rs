//! An engine in another process.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use ports::wire::{Call, Outbound, PROTOCOL, Request};
use ports::{Command, Engine, EngineError, Event, Numbered, Query, Reply, Snapshot, Subscription};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::lines::write_lines;
use crate::server::MAX_REQUEST_BYTES;
use support::bounded_lines;

/// A whole stored session can come as one reply.
const MAX_LINE_BYTES: usize = 1 << 30;

pub struct RemoteEngine {
    requests: mpsc::UnboundedSender<Vec<u8>>,
    state: Arc<Mutex<State>>,
}

pub struct Welcome {
    pub version: String,
    pub process: u32,
    pub will_restart: bool,
}

#[derive(Default)]
struct State {
    last_id: u64,
    is_lost: bool,
    waiting: HashMap<u64, oneshot::Sender<Outbound>>,
    subscriber: Option<oneshot::Sender<Subscription>>,
    events: Option<mpsc::UnboundedSender<Numbered>>,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().expect("no holder panics")
}

pub fn connection_lost() -> EngineError {
    EngineError::failed(
        "there is no connection to the daemon; all that it acknowledged is saved, and `magi attach` comes back",
    )
}

fn lost<T>(_: T) -> EngineError {
    connection_lost()
}

/// A login script may print a greeting first, and a newer daemon may have more kinds of event. But whoever waits for an
/// answer must get one.
fn decode(line: &[u8]) -> Option<Outbound> {
    serde_json::from_slice(line).ok().or_else(|| {
        let id = serde_json::from_slice::<serde_json::Value>(line).ok()?["id"].as_u64()?;
        let error = EngineError::failed("the service's answer was not understood; it may be another version of magi");
        Some(Outbound::Error { id: Some(id), error })
    })
}

impl RemoteEngine {
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let ((requests, lines), state) = (mpsc::unbounded(), Arc::<Mutex<State>>::default());
        tokio::spawn(write_lines(lines, writer));
        let shared = state.clone();
        tokio::spawn(async move {
            // Whoever waits for an answer that is too long must hear of it, so the connection ends there.
            let lines = bounded_lines(reader, MAX_LINE_BYTES).take_while(|line| std::future::ready(line.is_some()));
            let messages = lines.filter_map(async |line| decode(&line?));
            messages.for_each(async |message| lock(&shared).take(message)).await;
            *lock(&shared) = State { is_lost: true, ..State::default() };
        });
        Self { requests, state }
    }

    pub async fn hello(&self) -> Result<Welcome, EngineError> {
        match self.call(Call::Hello { protocol: PROTOCOL, client: None }).await? {
            Outbound::Welcome { version, process, will_restart, .. } => Ok(Welcome { version, process, will_restart }),
            other => Err(lost(other)),
        }
    }

    pub async fn call(&self, call: Call) -> Result<Outbound, EngineError> {
        let (sender, receiver) = oneshot::channel();
        {
            let mut state = lock(&self.state);
            state.last_id += 1;
            let id = (!state.is_lost).then_some(state.last_id).ok_or_else(|| lost(()))?;
            let line =
                serde_json::to_vec(&Request { id, call }).map_err(|error| EngineError::usage(error.to_string()))?;
            if line.len() > MAX_REQUEST_BYTES {
                return Err(EngineError::usage("the request is over the service's limit of 64 MiB"));
            }
            self.requests.unbounded_send(line).map_err(lost)?;
            state.waiting.insert(id, sender);
        }
        match receiver.await.map_err(lost)? {
            Outbound::Error { error, .. } => Err(error),
            answer => Ok(answer),
        }
    }
}

impl State {
    fn take(&mut self, message: Outbound) {
        match message {
            Outbound::Welcome { id, .. } | Outbound::Result { id, .. } | Outbound::Error { id: Some(id), .. } => {
                if let Some(sender) = self.waiting.remove(&id) {
                    let _ = sender.send(message);
                }
            }
            Outbound::Error { id: None, error } => self.pass(0, [Event::Error(error)]),
            Outbound::Event { event } => self.pass(event.seq, [event.event]),
            Outbound::Snapshot { snapshot } => match self.subscriber.take() {
                Some(subscriber) => {
                    let (sender, events) = mpsc::unbounded();
                    self.events =
                        subscriber.send(Subscription { snapshot, events: events.boxed() }).ok().map(|()| sender);
                }
                None => {
                    let Snapshot { seq, status, history, live } = snapshot;
                    self.pass(
                        seq,
                        [Event::Opened { session: status.session.clone(), history }, Event::Status(status)]
                            .into_iter()
                            .chain(live),
                    );
                }
            },
        }
    }

    fn pass(&self, seq: u64, events: impl IntoIterator<Item = Event>) {
        if let Some(sender) = &self.events {
            events.into_iter().for_each(|event| drop(sender.unbounded_send(Numbered { seq, event })));
        }
    }
}

#[async_trait]
impl Engine for RemoteEngine {
    async fn send(&self, command: Command) -> Result<(), EngineError> {
        self.call(Call::Send { command }).await.map(drop)
    }

    async fn query(&self, query: Query) -> Result<Reply, EngineError> {
        match self.call(Call::Query { query }).await? {
            Outbound::Result { reply: Some(reply), .. } => Ok(reply),
            other => Err(lost(other)),
        }
    }

    async fn subscribe(&self) -> Result<Subscription, EngineError> {
        let (sender, receiver) = oneshot::channel();
        lock(&self.state).subscriber = Some(sender);
        self.call(Call::Subscribe).await?;
        receiver.await.map_err(lost)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test]
    async fn a_call_whose_answer_is_strange_fails_and_does_not_hang() {
        let (ours, mut theirs) = tokio::io::duplex(1000);
        let (reader, writer) = tokio::io::split(ours);
        let engine = RemoteEngine::new(reader, writer);
        let answer = theirs.write_all(b"Welcome!\n{\"type\":\"result\",\"id\":1,\"reply\":{\"type\":\"newer\"}}\n");
        let (reply, _) = tokio::join!(biased; engine.query(Query::Live), answer);
        assert!(reply.unwrap_err().message.contains("not understood"));
    }
}
