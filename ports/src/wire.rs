//! The service's protocol: the engine's commands, queries and events, each as one line of JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use futures::channel::mpsc;
use futures::stream::BoxStream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Command, EngineError, Flags, Numbered, Query, Reply, Snapshot};

/// It rises when a client of the last one would break. `hello`, `stop` and `restart` never change.
pub const PROTOCOL: u32 = 1;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The result or the error comes back with it.
    pub id: u64,
    #[serde(flatten)]
    pub call: Call,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Call {
    /// Comes first. A client that gives a name of its own can send a command again after a reconnect, with the same id,
    /// and it runs once.
    Hello {
        protocol: u32,
        client: Option<String>,
    },
    /// Says where and how this client's sessions start. What is left out is the service's own.
    Launch {
        folder: Option<PathBuf>,
        environment: Option<Variables>,
        #[serde(default)]
        flags: Flags,
    },
    /// Starts the events, with a snapshot.
    Subscribe,
    Send {
        command: Command,
    },
    Query {
        query: Query,
    },
    /// Ends the service. It refuses while turns run, unless forced.
    Stop {
        #[serde(default)]
        force: bool,
    },
    /// Has the daemon start anew from its executable, as soon as no turn runs.
    Restart,
}

/// Environment variables. They hold keys, so `Debug` shows none of them.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Variables(pub BTreeMap<String, String>);

impl std::fmt::Debug for Variables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Variables({})", self.0.len())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outbound {
    Welcome {
        id: u64,
        protocol: u32,
        version: String,
        process: u32,
        /// It only waits for its turns to end.
        #[serde(default)]
        will_restart: bool,
    },
    /// Only a query has a reply.
    Result {
        id: u64,
        reply: Option<Reply>,
    },
    /// A line that could not be read may have no id.
    Error {
        id: Option<u64>,
        error: EngineError,
    },
    /// The state so far. It comes again after a change of session, or when the client has fallen too far behind, and then
    /// replaces all that went before.
    Snapshot {
        snapshot: Snapshot,
    },
    Event {
        event: Numbered,
    },
}

/// What a transport is capable of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// A client can come back, so its turn goes on when it leaves. Otherwise the turn is interrupted.
    pub can_reconnect: bool,
}

/// One client, as a transport hands it to the service.
pub struct Link {
    pub capabilities: Capabilities,
    /// An unreadable line is the error to send back. The stream's end is the client's.
    pub inbound: BoxStream<'static, Result<Request, (Option<u64>, EngineError)>>,
    /// Its capacity is how far the client may fall behind.
    pub outbound: mpsc::Sender<Outbound>,
}

impl Link {
    pub const BACKLOG: usize = 4096;
}

/// The JSON Schemas of what a client sends and of what it gets.
pub fn schema() -> serde_json::Value {
    let mut generator = schemars::SchemaGenerator::default();
    let either = [generator.subschema_for::<Request>(), generator.subschema_for::<Outbound>()];
    serde_json::json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "anyOf": either, "$defs": generator.definitions()})
}
