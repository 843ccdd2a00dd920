use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;

use crate::{AssistantMessage, Endpoint, Message, ModelInfo, ModelSpec, SessionId, Setup};

/// The one factory of providers.
#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait Providers: Send + Sync {
    /// The provider for `spec`: the same one as last time while the spec stays the same.
    fn connect(&self, spec: &ModelSpec) -> Arc<dyn Provider>;

    /// The window that the server runs this model with, if it tells.
    async fn window(&self, spec: &ModelSpec) -> Option<u64>;

    /// Every model that a server offers, through all its pages.
    async fn list_models(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ProviderError>;
}

#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Provider: Send + Sync {
    /// One attempt. The stream ends with `Done` or an error, and dropping it ends the request.
    fn ask<'a>(&self, request: ModelRequest<'a>) -> ModelStream;
}

#[derive(Clone, Copy, Debug)]
pub struct ModelRequest<'a> {
    pub session: &'a SessionId,
    pub setup: &'a Arc<Setup>,
    /// Messages are immutable, so a provider may keep the bytes of those it has sent before.
    pub messages: &'a [Message],
}

pub type ModelStream = BoxStream<'static, Result<ModelEvent, ProviderError>>;

#[derive(Clone, Debug, PartialEq)]
pub enum ModelEvent {
    Text(String),
    Reasoning(String),
    /// The model has begun to write a call to this tool.
    CallStarted(String),
    /// The reply grew in a way that has nothing to show. A keep-alive is not progress.
    Progress,
    Done(AssistantMessage),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ProviderError {
    pub fault: Fault,
    /// The server's own words, with the key removed.
    pub message: String,
    /// How long the server asked us to wait.
    pub retry_after: Option<Duration>,
}

impl ProviderError {
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), retry_after: None }
    }
}

/// A failure in terms that hold for every vendor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// No connection could be made.
    Unreachable,
    /// A cut or silent stream, an overloaded server, and whatever else may pass.
    Transient,
    RateLimited,
    BadKey,
    NoCredit,
    /// No such model or route.
    NotFound,
    /// The conversation does not fit the model's window.
    Overflow,
    ImageRejected,
    /// Replayed reasoning no longer fits its conversation.
    ReasoningRejected,
    /// The reply went on past any length that is of use.
    Endless,
    /// Any other refusal, which the same request would meet again.
    Rejected,
}
