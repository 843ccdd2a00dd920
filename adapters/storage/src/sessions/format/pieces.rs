//! The stored form of the values inside records. Those marked `remote` only fix the spelling of a plain type.

use std::path::PathBuf;
use std::sync::Arc;

use ports as model;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Stop", rename_all = "snake_case")]
pub enum Stop {
    Finished,
    Length,
    Refused(String),
    Interrupted,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Usage")]
pub struct Usage {
    input: u64,
    output: u64,
    cache_read: u64,
    cache_write: u64,
    reasoning: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cost_usd: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Exit", rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    Interrupted,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::GuideKind", rename_all = "snake_case")]
pub enum GuideKind {
    User,
    Project,
    Listed,
    Folder,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Note", tag = "kind", rename_all = "snake_case")]
pub enum Note {
    Folder {
        path: PathBuf,
    },
    Mode {
        mode: model::Mode,
    },
    Report {
        #[serde(with = "Reporter")]
        from: model::Reporter,
        headline: String,
        detail: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Reporter", rename_all = "snake_case")]
pub enum Reporter {
    Job,
    Hook,
    Check,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::StepState", rename_all = "snake_case")]
pub enum StepState {
    Pending,
    InProgress,
    Completed,
}

#[derive(Serialize, Deserialize)]
pub struct PlanStep {
    text: String,
    #[serde(with = "StepState")]
    state: model::StepState,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Dropped", rename_all = "snake_case")]
pub enum Dropped {
    Images,
    Reasoning,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Outcome", tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Interrupted,
    Failed { message: String },
}

#[derive(Serialize, Deserialize)]
pub struct Tool {
    name: String,
    description: String,
    parameters: Value,
}

impl From<model::ToolSpec> for Tool {
    fn from(model::ToolSpec { name, description, parameters }: model::ToolSpec) -> Self {
        Self { name, description, parameters }
    }
}

impl From<Tool> for model::ToolSpec {
    fn from(Tool { name, description, parameters }: Tool) -> Self {
        Self { name, description, parameters }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Image {
    media_type: String,
    base64: Arc<str>,
}

impl From<model::Image> for Image {
    fn from(model::Image { media_type, base64 }: model::Image) -> Self {
        Self { media_type, base64 }
    }
}

impl From<Image> for model::Image {
    fn from(Image { media_type, base64 }: Image) -> Self {
        Self { media_type, base64 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct View {
    path: PathBuf,
    /// In hex, since many JSON readers round numbers this large.
    fingerprint: String,
    lines: usize,
    whole: bool,
}

impl From<model::FileView> for View {
    fn from(model::FileView { path, fingerprint, lines, whole }: model::FileView) -> Self {
        Self { path: super::printable(&path), fingerprint: format!("{fingerprint:016x}"), lines, whole }
    }
}

impl From<View> for model::FileView {
    fn from(View { path, fingerprint, lines, whole }: View) -> Self {
        Self { path, fingerprint: u64::from_str_radix(&fingerprint, 16).unwrap_or_default(), lines, whole }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Attachment {
    File { name: String, text: String, view: Option<View> },
    Image { name: String, image: Image },
    Skill { name: String, text: String },
    Comments { ids: Vec<u32>, text: String },
    Hook { text: String },
    Until { command: String },
    Schema { schema: Value },
}

impl From<model::Attachment> for Attachment {
    fn from(attachment: model::Attachment) -> Self {
        match attachment {
            model::Attachment::File { name, text, view } => Self::File { name, text, view: view.map(Into::into) },
            model::Attachment::Image { name, image } => Self::Image { name, image: image.into() },
            model::Attachment::Skill { name, text } => Self::Skill { name, text },
            model::Attachment::Comments { ids, text } => Self::Comments { ids, text },
            model::Attachment::Hook { text } => Self::Hook { text },
            model::Attachment::Until { command } => Self::Until { command },
            model::Attachment::Schema { schema } => Self::Schema { schema },
        }
    }
}

impl From<Attachment> for model::Attachment {
    fn from(attachment: Attachment) -> Self {
        match attachment {
            Attachment::File { name, text, view } => Self::File { name, text, view: view.map(Into::into) },
            Attachment::Image { name, image } => Self::Image { name, image: image.into() },
            Attachment::Skill { name, text } => Self::Skill { name, text },
            Attachment::Comments { ids, text } => Self::Comments { ids, text },
            Attachment::Hook { text } => Self::Hook { text },
            Attachment::Until { command } => Self::Until { command },
            Attachment::Schema { schema } => Self::Schema { schema },
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        native: Option<Value>,
    },
    Reasoning {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        native: Option<Value>,
    },
    Call {
        id: String,
        tool: String,
        arguments: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        native: Option<Value>,
    },
}

impl From<model::Part> for Part {
    fn from(part: model::Part) -> Self {
        match part {
            model::Part::Text { text, native } => Self::Text { text, native },
            model::Part::Reasoning { text, native } => Self::Reasoning { text, native },
            model::Part::Call(model::ToolCall { id, tool, arguments, native }) => {
                Self::Call { id, tool, arguments, native }
            }
        }
    }
}

impl From<Part> for model::Part {
    fn from(part: Part) -> Self {
        match part {
            Part::Text { text, native } => Self::Text { text, native },
            Part::Reasoning { text, native } => Self::Reasoning { text, native },
            Part::Call { id, tool, arguments, native } => Self::Call(model::ToolCall { id, tool, arguments, native }),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Detail {
    Change {
        path: String,
        added: usize,
        removed: usize,
        diff: String,
    },
    Command {
        #[serde(with = "Exit")]
        exit: model::Exit,
    },
    Plan {
        steps: Vec<PlanStep>,
    },
    Subagent {
        session: String,
    },
}

impl From<model::Detail> for Detail {
    fn from(detail: model::Detail) -> Self {
        match detail {
            model::Detail::Change { path, added, removed, diff } => Self::Change { path, added, removed, diff },
            model::Detail::Command { exit } => Self::Command { exit },
            model::Detail::Plan { steps } => Self::Plan {
                steps: steps.into_iter().map(|model::PlanStep { text, state }| PlanStep { text, state }).collect(),
            },
            model::Detail::Subagent { session } => Self::Subagent { session: session.0 },
        }
    }
}

impl From<Detail> for model::Detail {
    fn from(detail: Detail) -> Self {
        match detail {
            Detail::Change { path, added, removed, diff } => Self::Change { path, added, removed, diff },
            Detail::Command { exit } => Self::Command { exit },
            Detail::Plan { steps } => Self::Plan {
                steps: steps.into_iter().map(|PlanStep { text, state }| model::PlanStep { text, state }).collect(),
            },
            Detail::Subagent { session } => Self::Subagent { session: model::SessionId(session) },
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Compaction")]
pub struct Compaction {
    summary: String,
    kept_from: usize,
    pinned: Vec<usize>,
    piece_bytes: Option<usize>,
    request_bytes: usize,
    changed_files: Vec<String>,
    #[serde(with = "Usage")]
    usage: model::Usage,
    tokens_before: u64,
}
