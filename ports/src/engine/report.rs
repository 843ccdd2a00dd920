//! What the replies to queries hold.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Exit, ModelId, SessionId, Timestamp, ToolSpec};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct JobReport {
    pub id: usize,
    pub command: String,
    pub started: Timestamp,
    /// Absent while it runs.
    pub exit: Option<Exit>,
    /// The end of it.
    pub output: String,
}

/// A problem with one file that stops nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    pub path: PathBuf,
    pub message: String,
}

impl Diagnostic {
    pub fn new(path: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.message)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ContextReport {
    pub sources: Vec<ContextSource>,
    pub diagnostics: Vec<Diagnostic>,
    pub system: String,
    /// The messages that stand before the first prompt.
    pub messages: Vec<String>,
    pub tools: Vec<ToolSpec>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ContextSource {
    pub kind: SourceKind,
    pub path: Option<PathBuf>,
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// The built-in prompt.
    System,
    Tools,
    Skill,
    #[serde(untagged)]
    Guide(crate::GuideKind),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SkillReport {
    pub name: String,
    pub description: String,
    pub path: PathBuf,
    pub source: SkillSource,
    pub state: SkillState,
    /// The skills of the same name that this one beats.
    pub shadows: Vec<PathBuf>,
    /// Why it was refused, or what is odd about it.
    pub diagnostics: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkillSource {
    /// The project's `.agents/skills`.
    Project,
    /// An entry of `skills.roots`.
    Configured,
    /// `$MC_HOME/skills`.
    User,
    /// `~/.agents/skills`.
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkillState {
    On,
    /// Named in `skills.disabled`.
    Off,
    Refused,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProviderReport {
    pub name: String,
    pub base_url: Option<String>,
    pub needs_key: bool,
    pub has_key: bool,
    pub default_model: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ModelCatalog {
    pub models: Vec<ModelListing>,
    /// One line for each provider that could not be asked.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ModelListing {
    pub id: ModelId,
    pub context_window: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TrustReport {
    pub path: PathBuf,
    /// That of `.magi/settings.json`, then that of `.mcp.json` under a line that names it.
    pub text: String,
    pub trusted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LiveSession {
    pub session: SessionId,
    pub title: String,
    pub root: PathBuf,
    pub state: LiveState,
    pub clients: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LiveState {
    /// For an answer from the user.
    Waiting,
    Working,
    Done,
}
