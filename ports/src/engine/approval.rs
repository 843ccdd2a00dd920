use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A question for the user. The call waits until it is answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub call_id: String,
    pub subject: Subject,
    /// Why magi asks.
    pub cause: String,
    /// Why the model wants it, in its own words.
    pub reason: Option<String>,
    /// The rules that "always" would save.
    pub rules: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    Command {
        script: String,
    },
    /// `diff` holds the hunks of a unified diff, whole.
    Change {
        path: String,
        diff: String,
    },
    Read {
        path: String,
    },
    /// An MCP server's. `arguments` is JSON.
    Tool {
        name: String,
        arguments: String,
    },
    Fetch {
        url: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    Once,
    /// From now on, in this project.
    Always,
    /// The model reads the comment.
    No {
        comment: String,
    },
}
