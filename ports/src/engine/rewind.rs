use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rewind {
    /// Back to before the last `turns` prompts.
    Turns { turns: usize, files: bool, conversation: bool },
    /// Takes the last rewind back.
    Undo,
}

/// What a rewind would do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RewindPlan {
    /// The prompt that it goes back to before.
    pub prompt: Option<String>,
    pub files: Vec<PlannedFile>,
    /// What changed but cannot be put back, each with the reason.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlannedFile {
    pub path: String,
    pub action: FileAction,
    /// It may hold work that those turns did not do. The rewind stops at that, unless it is forced.
    pub is_conflict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    Restore,
    Recreate,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TurnSummary {
    /// Its start, on one line.
    pub prompt: String,
    pub changed_files: usize,
}
