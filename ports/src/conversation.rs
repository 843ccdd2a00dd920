//! What the user, the model and the tools say to each other.

use std::ops::AddAssign;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Api, Exit, ModelId, SessionId};

/// One message as a model sees it. Cloning shares it.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(Arc<UserContent>),
    Assistant(Arc<AssistantMessage>),
    Tool(Arc<ToolResult>),
}

impl Message {
    /// Whether both are clones of one message.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::User(a), Self::User(b)) => Arc::ptr_eq(a, b),
            (Self::Assistant(a), Self::Assistant(b)) => Arc::ptr_eq(a, b),
            (Self::Tool(a), Self::Tool(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserContent {
    pub text: String,
    pub images: Vec<Image>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Image {
    pub media_type: String,
    pub base64: Arc<str>,
}

impl Image {
    /// Of the file that one is made from.
    pub const MAX_FILE_BYTES: u64 = 64 << 20;
}

/// A prompt as the user wrote it, and what came with it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UserMessage {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Attachment {
    File {
        name: String,
        text: String,
        view: Option<FileView>,
    },
    Image {
        name: String,
        image: Image,
    },
    Skill {
        name: String,
        text: String,
    },
    /// Review comments, as the model reads them.
    Comments {
        ids: Vec<u32>,
        text: String,
    },
    /// What a hook printed.
    Hook {
        text: String,
    },
    /// The turn goes on until this command passes.
    Until {
        command: String,
    },
    /// The answer must be JSON that fits.
    Schema {
        schema: Value,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AssistantMessage {
    #[serde(flatten)]
    pub origin: Origin,
    pub parts: Vec<Part>,
    pub stop: Stop,
    pub usage: Usage,
}

impl AssistantMessage {
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call(call) => Some(call),
            _ => None,
        })
    }

    /// What it said, without its reasoning.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text { text, .. } if !text.is_empty() => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }
}

/// Who wrote a message. Its `native` data is replayed only there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    pub model: ModelId,
    pub api: Api,
}

/// `native` is the vendor's own JSON for the part, such as a signature. Only the provider looks inside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
        #[serde(skip)]
        native: Option<Value>,
    },
    Reasoning {
        text: String,
        #[serde(skip)]
        native: Option<Value>,
    },
    Call(ToolCall),
}

impl Part {
    pub fn text(&self) -> &str {
        match self {
            Self::Text { text, .. } | Self::Reasoning { text, .. } => text,
            Self::Call(call) => &call.arguments,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub id: String,
    pub tool: String,
    /// As received, so perhaps not JSON at all.
    pub arguments: String,
    #[serde(skip)]
    pub native: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    #[default]
    Finished,
    /// The output limit cut it.
    Length,
    /// The model or a filter refused, with whatever reason was given.
    Refused(String),
    Interrupted,
}

/// Token counts. `input` includes the cached tokens, and `output` the reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub reasoning: u64,
    /// Absent unless the price of every token is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl Usage {
    pub fn is_empty(&self) -> bool {
        self.input == 0 && self.output == 0
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.cost_usd = match (self.is_empty(), other.is_empty()) {
            (_, true) => self.cost_usd,
            (true, _) => other.cost_usd,
            _ => self.cost_usd.zip(other.cost_usd).map(|(own, other)| own + other),
        };
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.reasoning = self.reasoning.saturating_add(other.reasoning);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolResult {
    pub call_id: String,
    pub tool: String,
    pub success: bool,
    pub content: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    pub elapsed_ms: u64,
    /// For the user, and never sent to the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    #[serde(skip)]
    pub view: Option<FileView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Detail {
    /// `diff` holds the hunks of a unified diff, cut if they are very long.
    Change {
        path: String,
        added: usize,
        removed: usize,
        diff: String,
    },
    Command {
        exit: Exit,
    },
    Plan {
        steps: Vec<PlanStep>,
    },
    Subagent {
        session: SessionId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlanStep {
    pub text: String,
    pub state: StepState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    Pending,
    InProgress,
    Completed,
}

/// How much of one version of a file the model has seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileView {
    pub path: PathBuf,
    pub fingerprint: u64,
    /// Lines from the top, with no gap.
    pub lines: usize,
    pub whole: bool,
}
