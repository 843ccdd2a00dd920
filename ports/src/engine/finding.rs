use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One line of `magi doctor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub topic: String,
    pub health: Health,
    pub detail: String,
    /// Empty if nothing is wrong, or if the detail says it all.
    pub fix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    Warning,
    Failure,
}

impl Finding {
    pub fn fine(topic: &str, detail: impl Into<String>) -> Self {
        Self { topic: topic.to_owned(), health: Health::Ok, detail: detail.into(), fix: String::new() }
    }

    pub fn warning(topic: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { health: Health::Warning, fix: fix.into(), ..Self::fine(topic, detail) }
    }

    pub fn failure(topic: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { health: Health::Failure, ..Self::warning(topic, detail, fix) }
    }
}
