//! The one door: all that a frontend can ask and learn. Everything that passes it is serialisable.

mod approval;
mod command;
mod event;
mod finding;
mod query;
mod report;
mod rewind;

use async_trait::async_trait;
use futures::stream::BoxStream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use approval::{Answer, Approval, Subject};
pub use command::{Command, Delivery, Prompt, SessionChoice};
pub use event::{Event, Level, Numbered, Page, Pending, Snapshot, Status};
pub use finding::{Finding, Health};
pub use query::{Query, Reply};
pub use report::{
    ContextReport, ContextSource, Diagnostic, JobReport, LiveSession, LiveState, ModelCatalog, ModelListing,
    ProviderReport, SkillReport, SkillSource, SkillState, SourceKind, TrustReport,
};

pub use rewind::{FileAction, PlannedFile, Rewind, RewindPlan, TurnSummary};

#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait Engine: Send + Sync {
    /// Returns once the command is accepted. What follows from it arrives as events.
    async fn send(&self, command: Command) -> Result<(), EngineError>;

    async fn query(&self, query: Query) -> Result<Reply, EngineError>;

    async fn subscribe(&self) -> Result<Subscription, EngineError>;
}

/// The state so far, then every later event, with no gap and no repeat.
pub struct Subscription {
    pub snapshot: Snapshot,
    pub events: BoxStream<'static, Numbered>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct EngineError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The request or the settings are wrong.
    Usage,
    /// No model is set, and none was found.
    NoProvider,
    /// Someone else is writing the session.
    Busy,
    /// A line that the service cannot read, or a version that it does not speak.
    Protocol,
    Failed,
}

impl EngineError {
    pub fn usage(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Usage, message: message.into() }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, message: message.into() }
    }
}

impl From<crate::StoreError> for EngineError {
    fn from(error: crate::StoreError) -> Self {
        let kind = if matches!(error, crate::StoreError::Busy { .. }) { ErrorKind::Busy } else { ErrorKind::Failed };
        Self { kind, message: error.to_string() }
    }
}
