use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Comment, ContextReport, DiffScope, FileDiff, Finding, JobReport, LiveSession, McpReport, MeasureLimits,
    Measurement, ModelCatalog, Page, ProviderReport, Rewind, RewindPlan, SearchHit, SessionChoice, SessionId,
    SessionSummary, SkillReport, StoredConversation, Summary, TrustReport, TurnSummary, UpdateState,
};

/// A question that changes nothing. Its answer is the [`Reply`] of the same name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Query {
    /// The page that ends just before this entry.
    History {
        before: usize,
    },
    /// The stored sessions of the project, or of all projects.
    Sessions {
        all: bool,
    },
    Search {
        text: String,
        all: bool,
    },
    /// A stored session, or only its last entries.
    Stored {
        session: SessionChoice,
        last: Option<usize>,
    },
    Summaries {
        session: SessionChoice,
    },
    /// The sessions that have not changed for so long and are not in use.
    Prunable {
        days: u32,
        all: bool,
    },
    Measure {
        limits: MeasureLimits,
    },
    /// What a new session would be told.
    Context,
    Skills,
    Providers,
    /// What one provider offers, or all that are set up.
    Models {
        provider: Option<String>,
    },
    /// Project files that fit `pattern` fuzzily, best first. An empty pattern takes a fresh look at the tree.
    Files {
        pattern: String,
    },
    PromptHistory,
    /// Each action that the settings bind to other keys.
    Keys,
    /// Whether the settings put the interface's sessions in the daemon.
    PrefersDaemon,
    /// The service's sessions. An engine outside a service has none.
    Live,
    Trust,
    Diff {
        scope: DiffScope,
    },
    Comments,
    /// The session's turns, the last first.
    Turns,
    RewindPlan {
        rewind: Rewind,
    },
    /// The open session's servers. With none open, each is started and waited for.
    Mcp,
    Jobs,
    /// Whether a newer magi is out.
    Update,
    Doctor,
    /// Those of a stored session, the newest first.
    Subagents {
        session: SessionChoice,
    },
    Subagent {
        session: SessionChoice,
        id: SessionId,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub enum Reply {
    History(Page),
    Sessions(Vec<SessionSummary>),
    Search(Vec<SearchHit>),
    Stored(StoredConversation),
    Summaries(Vec<Summary>),
    Prunable(Vec<SessionSummary>),
    Measure(Measurement),
    Context(ContextReport),
    Skills(Vec<SkillReport>),
    Providers(Vec<ProviderReport>),
    Models(ModelCatalog),
    Files(Vec<String>),
    PromptHistory(Vec<String>),
    Keys(BTreeMap<String, Vec<String>>),
    PrefersDaemon(bool),
    Live(Vec<LiveSession>),
    /// Absent when the project has no settings.
    Trust(Option<TrustReport>),
    Diff(Vec<FileDiff>),
    Comments(Vec<Comment>),
    Turns(Vec<TurnSummary>),
    RewindPlan(RewindPlan),
    Mcp(Vec<McpReport>),
    Jobs(Vec<JobReport>),
    Update(UpdateState),
    Doctor(Vec<Finding>),
    Subagents(Vec<SessionSummary>),
    Subagent(StoredConversation),
}
