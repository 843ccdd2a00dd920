use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

    fn save_credential(&self, provider: &str, credential: &Credential) -> Result<(), StoreError>;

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

    fn remember_prompt(&self, text: &str) -> Result<(), StoreError>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    Key(Secret),
    /// A shell command that prints the key.
    Command(String),
}

/// Declares an enum whose values are words in settings and on the command line, in any letter case.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": [$($word),+]})
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                let known = Self::ALL.iter().find(|value| value.as_str().eq_ignore_ascii_case(word.trim()));
                known.copied().ok_or_else(|| format!("`{word}` is not one of: {}", [$($word),+].join(", ")))
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(word: String) -> Result<Self, String> {
                word.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> String {
                value.as_str().to_owned()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use words;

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
