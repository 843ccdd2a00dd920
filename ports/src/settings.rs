use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text_form::words;
use crate::{Secret, StoreError};

/// What the user keeps under `$MC_HOME`, apart from sessions. Every call blocks.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Profile: Send + Sync {
    /// Parses the text of a settings file. The error names the line and column.
    fn parse_settings(&self, text: &str) -> Result<Value, String>;

    /// Sets one key of the user's settings file, keeping its comments and layout. Null removes the key.
    fn save_setting(&self, key: &[String], value: &Value) -> Result<(), StoreError>;

    /// Stored keys, by provider.
    fn credentials(&self) -> Result<BTreeMap<String, Credential>, StoreError>;

    fn save_credential(&self, provider: &str, credential: Credential) -> Result<(), StoreError>;

    /// The text of the project's settings as it was when the user trusted it.
    fn trusted_settings(&self, root: &Path) -> Result<Option<String>, StoreError>;

    fn trust_settings(&self, root: &Path, text: Option<String>) -> Result<(), StoreError>;

    /// The rules that the user has said "always" to in this project.
    fn allowed(&self, root: &Path) -> Result<Vec<String>, StoreError>;

    fn allow(&self, root: &Path, rules: &[String]) -> Result<(), StoreError>;

    /// What can be had again, so a missing or damaged one is simply absent.
    fn cached(&self, name: &str) -> Option<Value>;

    fn cache(&self, name: &str, value: &Value);

    /// Prompts typed earlier, oldest first.
    fn prompt_history(&self) -> Result<Vec<String>, StoreError>;

    /// If the history then has more than `max_bytes`, its older half goes.
    fn remember_prompt(&self, text: &str, max_bytes: u64) -> Result<(), StoreError>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    Key(Secret),
    /// A shell command that prints the key.
    Command(String),
}

impl Credential {
    pub const MAX_KEY_BYTES: usize = 16 << 10;
}

words! {
    /// How much the agent may do unasked.
    #[derive(Default)]
    Mode {
        ReadOnly = "read-only",
        Ask = "ask",
        #[default]
        Workspace = "workspace",
        Full = "full",
    }
}
