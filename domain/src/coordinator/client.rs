//! One client's requests. Commands run in the order given, and queries beside them.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::channel::mpsc::Sender;
use futures::future::{pending, select};
use futures::{FutureExt, SinkExt, StreamExt, stream};
use ports::wire::{Call, Link, Outbound, PROTOCOL, Request, VERSION};
use ports::{Command, Engine, EngineError, ErrorKind, Flags, Launch, Query, Reply, SessionChoice};

use super::feed::Feed;
use super::{Coordinator, Seat};
use crate::SessionEngine;

/// With this many queries under way, the next holds up the client's later requests.
const MAX_QUERIES: usize = 16;
/// So many requests are looked at while an earlier one is under way.
const MAX_READ_AHEAD: usize = 8;

struct Client {
    coordinator: Arc<Coordinator>,
    outbound: Sender<Outbound>,
    can_reconnect: bool,
    /// Absent until it has said hello, and empty if it gave no name.
    name: Option<String>,
    launch: Launch,
    seat: Option<Seat>,
    feed: Option<Feed>,
    queries: Arc<AtomicUsize>,
}

pub async fn serve(coordinator: Arc<Coordinator>, Link { capabilities, inbound, outbound }: Link) {
    let (mut inbound, mut ahead) = (inbound.fuse(), VecDeque::new());
    let (launch, stopped, can_reconnect) =
        (coordinator.launch.clone(), coordinator.stopped.clone(), capabilities.can_reconnect);
    let mut client = Client {
        coordinator,
        outbound,
        can_reconnect,
        name: None,
        launch,
        seat: None,
        feed: None,
        queries: Arc::default(),
    };
    while let Some(Some(line)) = stopped.guard(stream::iter(ahead.pop_front()).chain(&mut inbound).next()).await {
        let answer = match line {
            Ok(Request { id, call }) => {
                let engine = client.seat.as_ref().map(|seat| seat.engine.clone());
                // An interrupt waits its turn like any command, but need not wait for a prompt's slow hook.
                let looking_ahead = async {
                    while ahead.len() < MAX_READ_AHEAD
                        && let Some(line) = inbound.next().await
                    {
                        if let (Ok(Request { call: Call::Send { command: Command::Interrupt }, .. }), Some(engine)) =
                            (&line, &engine)
                        {
                            engine.interrupt_hooks();
                        }
                        ahead.push_back(line);
                    }
                    pending().await
                };
                let handled =
                    select(pin!(unless_it_panics(client.handle(id, call))), pin!(looking_ahead)).await.factor_first().0;
                handled.unwrap_or_else(|error| Some(Outbound::Error { id: Some(id), error }))
            }
            Err((id, error)) => Some(Outbound::Error { id, error }),
        };
        if let Some(answer) = answer {
            // What a command caused is told before its result.
            client.feed.iter().for_each(Feed::flush);
            let _ = client.outbound.feed(answer).await;
        }
    }
    client.feed.iter().for_each(Feed::flush);
}

async fn unless_it_panics<T>(work: impl Future<Output = Result<T, EngineError>>) -> Result<T, EngineError> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .unwrap_or_else(|_| Err(EngineError::failed("magi met a bug of its own; other sessions go on")))
}

fn protocol_error(message: impl Into<String>) -> EngineError {
    EngineError { kind: ErrorKind::Protocol, message: message.into() }
}

impl Client {
    /// Gives nothing if the answer is sent later.
    async fn handle(&mut self, id: u64, call: Call) -> Result<Option<Outbound>, EngineError> {
        let mut reply = None;
        match call {
            Call::Hello { protocol: PROTOCOL, client } => {
                self.name = Some(client.unwrap_or_default());
                return Ok(Some(Outbound::Welcome {
                    id,
                    protocol: PROTOCOL,
                    version: VERSION.to_owned(),
                    process: self.coordinator.process,
                    will_restart: self.coordinator.will_restart(),
                }));
            }
            Call::Hello { protocol, .. } => {
                return Err(protocol_error(format!(
                    "this service is magi {VERSION} and speaks protocol {PROTOCOL}, not {protocol}. Update the older side; `magi daemon stop` ends an old daemon"
                )));
            }
            Call::Stop { force } => self.coordinator.end(force).await?,
            Call::Restart if self.can_reconnect => self.coordinator.clone().restart().await,
            Call::Restart => return Err(protocol_error("only the daemon restarts")),
            _ if self.name.is_none() => {
                return Err(protocol_error(format!(r#"begin with {{"id":0,"type":"hello","protocol":{PROTOCOL}}}"#)));
            }
            Call::Launch { folder, environment, flags } => {
                let own = &self.coordinator.launch;
                let folder = own.folder.join(folder.unwrap_or_default());
                let environment =
                    environment.map_or(own.environment.clone(), |variables| variables.0.into_iter().collect());
                self.launch = Launch { folder, home: own.home.clone(), environment, flags };
                self.sit(self.load(self.launch.clone())?);
            }
            Call::Subscribe => {
                self.feed = Some(Feed::start(&*self.coordinator.spawner.clone(), self.engine()?, self.outbound.clone()))
            }
            Call::Query { query: Query::Live } => reply = Some(Reply::Live(self.coordinator.sessions())),
            Call::Query { query } if self.queries.load(Relaxed) >= MAX_QUERIES => {
                reply = Some(self.engine()?.query(query).await?)
            }
            Call::Query { query } => return self.ask(id, query).map(|()| None),
            Call::Send { command } => self.send(id, command).await?,
        }
        Ok(Some(Outbound::Result { id, reply }))
    }

    fn ask(&mut self, id: u64, query: Query) -> Result<(), EngineError> {
        let (engine, mut outbound, queries) = (self.engine()?, self.outbound.clone(), self.queries.clone());
        queries.fetch_add(1, Relaxed);
        self.coordinator.spawner.spawn(Box::pin(async move {
            let result = unless_it_panics(engine.query(query)).await;
            let _ = outbound
                .send(result.map_or_else(
                    |error| Outbound::Error { id: Some(id), error },
                    |reply| Outbound::Result { id, reply: Some(reply) },
                ))
                .await;
            queries.fetch_sub(1, Relaxed);
        }));
        Ok(())
    }

    async fn send(&mut self, id: u64, command: Command) -> Result<(), EngineError> {
        match command {
            // These only move the client, so after a reconnect they must run again.
            Command::Open { session } => self.open(session).await,
            Command::Close => {
                (self.seat, self.feed) = (None, None);
                Ok(())
            }
            command => {
                let (coordinator, name) = (self.coordinator.clone(), self.name.clone().unwrap_or_default());
                coordinator.ledger.once(&name, id, self.run(command)).await
            }
        }
    }

    async fn run(&mut self, command: Command) -> Result<(), EngineError> {
        match command {
            Command::Fork { .. } => self.start(None, command).await,
            command => self.engine()?.send(command).await,
        }
    }

    async fn open(&mut self, choice: SessionChoice) -> Result<(), EngineError> {
        if choice == SessionChoice::New {
            return self.start(None, Command::Open { session: choice }).await;
        }
        let (coordinator, engine) = (self.coordinator.clone(), self.engine()?);
        let (header, root) = engine.locate(choice).await?;
        let _loading = coordinator.loading.lock().await;
        let launch = match coordinator.join(&header.id, !self.can_reconnect).await {
            Ok(seat) => {
                self.sit(seat);
                return Ok(());
            }
            Err(_) if header.root == root => None,
            Err(Some(earlier)) => Some(*earlier),
            Err(None) => Some(Launch {
                folder: header.root.clone(),
                flags: Flags { root: Some(header.root), worktree: None, ..self.launch.flags.clone() },
                ..self.launch.clone()
            }),
        };
        self.start(launch, Command::Open { session: SessionChoice::Id(header.id.0) }).await
    }

    /// Runs a command that changes the session. Other clients, and a running turn, keep the one that they have.
    async fn start(&mut self, launch: Option<Launch>, command: Command) -> Result<(), EngineError> {
        let engine = self.engine()?;
        let (is_same_project, launch) = (launch.is_none(), launch.unwrap_or_else(|| engine.launch()));
        if engine.session_id().is_none()
            && engine.launch().folder == launch.folder
            && self.seat.as_ref().is_some_and(Seat::is_alone)
        {
            return engine.send(command).await;
        }
        let seat = self.load(launch)?;
        if is_same_project {
            seat.engine.succeed(&engine);
        }
        seat.engine.send(command).await.map(|()| self.sit(seat))
    }

    fn load(&self, launch: Launch) -> Result<Seat, EngineError> {
        self.coordinator.load(launch, !self.can_reconnect)
    }

    fn sit(&mut self, seat: Seat) {
        if self.feed.take().is_some() {
            self.feed = Some(Feed::start(&*self.coordinator.spawner, seat.engine.clone(), self.outbound.clone()));
        }
        self.seat = Some(seat);
    }

    fn engine(&mut self) -> Result<Arc<SessionEngine>, EngineError> {
        let seat = self.seat.take().map_or_else(|| self.load(self.launch.clone()), Ok)?;
        Ok(self.seat.insert(seat).engine.clone())
    }
}
