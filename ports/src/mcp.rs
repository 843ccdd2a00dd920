//! Servers of the Model Context Protocol.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::oneshot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Pipes, Secret};

#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait McpClient: Send + Sync {
    /// Waits for the handshake, however long it takes.
    async fn connect(&self, name: &str, transport: McpTransport) -> Result<Arc<dyn McpLink>, McpError>;

    /// Gets a token by OAuth and stores it. `page` gets the address that the user must open, if there is one.
    async fn log_in(&self, endpoint: McpEndpoint, page: oneshot::Sender<String>) -> Result<(), McpError>;

    /// Deletes the token for this address.
    fn log_out(&self, url: &str);

    /// Every token and client secret that is stored now or has been used here. Any request may renew them. Blocks.
    fn tokens(&self) -> Vec<Secret>;
}

/// Dropping it ends the connection, and the server if we started it.
#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait McpLink: Send + Sync {
    fn is_open(&self) -> bool;

    /// The server is asked only the first time, and after it has told of a change.
    async fn tools(&self) -> Result<Vec<McpTool>, McpError>;

    /// Dropping the future cancels the call.
    async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<McpOutput, McpError>;
}

pub enum McpTransport {
    Stdio(Pipes, Mask),
    Http(McpEndpoint),
}

/// Takes the secrets out of a text that is to be logged.
pub type Mask = Box<dyn Fn(&str) -> String + Send + Sync>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpEndpoint {
    pub url: String,
    pub headers: BTreeMap<String, Secret>,
    pub oauth: OAuthSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct McpTool {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// By the server's own word.
    pub only_reads: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct McpOutput {
    pub text: String,
    /// In base64, and unchecked.
    pub images: Vec<String>,
    pub is_error: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum McpError {
    #[error("it wants a login")]
    Unauthorized,
    #[error("{0}")]
    Other(String),
}

/// An entry of `mcpServers`. It has a `command` or a `url`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct McpServer {
    /// `stdio` or `http`. It follows from the other keys.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, Secret>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, Secret>,
    pub oauth: OAuthSettings,
    /// Seconds that a call may take.
    pub timeout: Option<NonZeroU32>,
    pub disabled: bool,
}

/// Only a server that does not register clients by itself needs any of these.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OAuthSettings {
    pub client_id: Option<String>,
    pub client_secret: Option<Secret>,
    /// The address of a client ID metadata document.
    pub client_metadata_url: Option<String>,
    /// The loopback port that the browser comes back to.
    pub callback_port: Option<u16>,
    /// Log in with the id and the secret alone, and no browser.
    pub client_credentials: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct McpReport {
    pub name: String,
    /// Its command or its address, as written.
    pub target: String,
    #[serde(flatten)]
    pub state: McpState,
    /// As the model names them.
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum McpState {
    Ready,
    Starting,
    Disabled,
    Failed { cause: String },
}
