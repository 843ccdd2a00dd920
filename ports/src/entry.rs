//! The durable facts of a session. What the model and the screen see is derived from them.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    AssistantMessage, Change, Changes, Effort, Exit, Mode, ModelId, Part, SnapshotId, ToolResult, ToolSpec, Usage,
    UserMessage,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    Setup(Arc<Setup>),
    User(Arc<UserMessage>),
    Assistant(Arc<AssistantMessage>),
    ToolResult(Arc<ToolResult>),
    /// The guide of a folder that the session has reached.
    Guide(Arc<Guide>),
    /// A command that the user ran.
    Shell(Arc<ShellRun>),
    Note(Note),
    /// The user picked a model for this session.
    ModelChosen {
        model: ModelId,
        effort: Option<Effort>,
    },
    /// A provider refused something in the history so far, which is not sent again.
    Dropped {
        what: Dropped,
    },
    /// The tree, before this turn's first change.
    Checkpoint {
        snapshot: SnapshotId,
    },
    /// What the turn changed. If it was cut short and this was found out later, others' changes may be among them.
    Changes {
        #[serde(flatten)]
        changes: Arc<Changes>,
        is_late: bool,
    },
    Compacted(Arc<Compaction>),
    /// The user went back. `files` is what that changed.
    Rewound {
        cut: Cut,
        files: Arc<[Change]>,
    },
    /// A request beside the conversation: a subagent's, or one for a title or a summary.
    Spent {
        usage: Usage,
    },
    TurnEnded {
        #[serde(flatten)]
        outcome: Outcome,
        elapsed_ms: u64,
        /// The sum over the turn.
        #[serde(default)]
        usage: Usage,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Setup,
    User,
    Assistant,
    ToolResult,
    Guide,
    Shell,
    Note,
    ModelChosen,
    Dropped,
    Checkpoint,
    Changes,
    Compacted,
    Rewound,
    Spent,
    TurnEnded,
}

/// From here on the model sees a briefing in place of the older entries. They are named by their places, never copied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Compaction {
    pub summary: String,
    /// The entries from this one on stay.
    pub kept_from: usize,
    /// Older prompts and skills that the briefing holds.
    pub pinned: Vec<usize>,
    /// What each text of the entries that stay is cut to.
    pub piece_bytes: Option<usize>,
    /// What each older prompt is cut to.
    pub request_bytes: usize,
    pub changed_files: Vec<String>,
    /// The session's sum so far.
    pub usage: Usage,
    pub tokens_before: u64,
}

/// What a rewind does to the conversation. The log itself keeps everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cut {
    Nothing,
    /// The entry at this place in the log, and all after it, no longer count.
    From(usize),
    /// It is again as it was before the last rewind.
    Undone,
}

impl Entry {
    /// How the turn ended, if this is its end.
    pub fn outcome(&self) -> Option<&Outcome> {
        if let Self::TurnEnded { outcome, .. } = self { Some(outcome) } else { None }
    }

    /// What was said and printed in it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::User(message) => vec![&message.text],
            Self::Assistant(reply) => reply.parts.iter().map(Part::text).collect(),
            Self::ToolResult(result) => vec![&result.content],
            Self::Shell(run) => vec![&run.command, &run.output],
            _ => Vec::new(),
        }
    }

    pub fn kind(&self) -> EntryKind {
        match self {
            Self::Setup(_) => EntryKind::Setup,
            Self::User(_) => EntryKind::User,
            Self::Assistant(_) => EntryKind::Assistant,
            Self::ToolResult(_) => EntryKind::ToolResult,
            Self::Guide(_) => EntryKind::Guide,
            Self::Shell(_) => EntryKind::Shell,
            Self::Note(_) => EntryKind::Note,
            Self::ModelChosen { .. } => EntryKind::ModelChosen,
            Self::Dropped { .. } => EntryKind::Dropped,
            Self::Checkpoint { .. } => EntryKind::Checkpoint,
            Self::Changes { .. } => EntryKind::Changes,
            Self::Compacted(_) => EntryKind::Compacted,
            Self::Rewound { .. } => EntryKind::Rewound,
            Self::Spent { .. } => EntryKind::Spent,
            Self::TurnEnded { .. } => EntryKind::TurnEnded,
        }
    }
}

/// What is frozen when a conversation starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setup {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub folder: PathBuf,
    /// The canonical paths of the guides inside `system`.
    pub guides: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Guide {
    pub kind: GuideKind,
    /// Where it was found.
    pub path: PathBuf,
    pub canonical: PathBuf,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GuideKind {
    User,
    Project,
    Listed,
    Folder,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShellRun {
    pub command: String,
    pub output: String,
    pub exit: Exit,
    pub elapsed_ms: u64,
    /// The model sees it.
    pub shared: bool,
}

/// Something that the engine tells the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Note {
    /// The session was resumed from another folder.
    Folder { path: PathBuf },
    /// The permission mode is now this one.
    Mode { mode: Mode },
    /// The headline is magi's own. The detail is what a program printed.
    Report { from: Reporter, headline: String, detail: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reporter {
    Job,
    Hook,
    /// Of the command or the schema that a turn must satisfy.
    Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dropped {
    /// Reasoning goes with them, since it is signed against the exact history.
    Images,
    Reasoning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Interrupted,
    Failed { message: String },
}
