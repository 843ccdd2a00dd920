use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, Approval, Delivery, Effort, EngineError, Entry, Mode, ModelId, PlanStep, SandboxLevel, SessionId, Summary,
    SummaryState, Timestamp, ToolCall, UpdateState, Usage,
};

/// Something that happened. Only an [`Entry`] is durable; the rest tell of work under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// Another session became the current one, or this one was rewound. This is the end of its history.
    Opened {
        session: SessionId,
        history: Page,
    },
    Status(Status),
    TurnStarted {
        at: Timestamp,
    },
    /// A piece of the reply. The whole follows as an entry.
    TextDelta {
        text: String,
    },
    ReasoningDelta {
        text: String,
    },
    /// The model has begun to write a call.
    CallStarted {
        tool: String,
    },
    /// The attempt failed and its deltas are void. The next starts at `at`.
    Retrying {
        attempt: u32,
        max_attempts: u32,
        wait_ms: u64,
        at: Timestamp,
        reason: String,
    },
    ToolStarted {
        call_id: String,
        at: Timestamp,
    },
    /// A summary of the conversation is being written. It ends in an entry, or with the turn.
    Compacting,
    /// The running summary has a new entry.
    Summary(Summary),
    Approval(Approval),
    /// The question is settled. It has no answer if the turn was interrupted.
    Answered {
        call_id: String,
        answer: Option<Answer>,
    },
    /// The user's own command started.
    ShellStarted {
        command: String,
        at: Timestamp,
    },
    /// Lines that a command has finished since the last such event, and the one that it is on.
    /// Of a flood, only the newest. The user's own command has no `call_id`.
    Output {
        call_id: Option<String>,
        lines: String,
        partial: String,
    },
    /// The subagent that `call_id` started has made a call of its own.
    SubagentCalled {
        call_id: String,
        call: ToolCall,
    },
    SubagentRetrying {
        call_id: String,
        reason: String,
    },
    Commented {
        id: u32,
    },
    /// These stored sessions have been deleted.
    Removed {
        sessions: Vec<SessionId>,
    },
    /// The turn's answer, which fits the prompt's schema.
    Result {
        value: serde_json::Value,
    },
    /// The user is to open this page, to log in.
    Browse {
        url: String,
    },
    Update(UpdateState),
    /// The daemon is about to start anew. Its clients can then connect again.
    Restarting,
    /// The input that now waits.
    Queue {
        pending: Vec<Pending>,
    },
    /// Input that was never delivered, for the frontend to give back to the user.
    Returned {
        texts: Vec<String>,
    },
    Notice {
        level: Level,
        text: String,
    },
    Error(EngineError),
    #[serde(untagged)]
    Entry(Entry),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Numbered {
    pub seq: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pending {
    pub text: String,
    pub delivery: Delivery,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub session: SessionId,
    /// Absent until the session has been stored.
    pub title: Option<String>,
    pub root: PathBuf,
    pub folder: PathBuf,
    pub branch: Option<String>,
    pub model: Option<ModelId>,
    pub effort: Option<Effort>,
    pub mode: Mode,
    pub summaries: SummaryState,
    /// Open review comments that the model has not been sent.
    pub waiting_comments: usize,
    /// Absent until it is known.
    pub sandbox: Option<SandboxLevel>,
    /// The size of the last request and its reply.
    pub context_tokens: u64,
    pub context_window: Option<u64>,
    /// The sum over the session.
    pub usage: Usage,
    /// The background jobs that run.
    pub jobs: usize,
    pub plan: Vec<PlanStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    /// The number of the last event that it includes.
    pub seq: u64,
    pub status: Status,
    pub history: Page,
    /// Events that rebuild the work under way, to be applied after `history`.
    pub live: Vec<Event>,
}

/// A run of a session's entries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    /// Where it starts in the log, for asking for the page before. Zero if there is none.
    pub start: usize,
    pub entries: Vec<Entry>,
}
