//! What a settings file may hold.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};

use ports::{Api, Auth, Effort, McpServer, Mode, ModelId, Quirk, Secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::models::Price;
use crate::permissions::{Reach, Rule};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub model: Option<ModelId>,
    pub effort: Option<Effort>,
    /// It finishes a turn whose own model cannot be had.
    pub fallback_model: Option<ModelId>,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub catalogue: CatalogueSettings,
    #[serde(rename = "mcpServers")]
    pub mcp_servers: BTreeMap<String, McpServer>,
    pub hooks: HookSettings,
    /// By language. For `rust`, `python`, `typescript` and `go`, `{}` is enough.
    pub language_servers: BTreeMap<String, LanguageServerSettings>,
    pub subagents: SubagentSettings,
    pub updates: UpdateSettings,
    pub stream: StreamSettings,
    pub instructions: InstructionSettings,
    pub skills: SkillSettings,
    pub permissions: PermissionSettings,
    /// The interface's sessions run in the daemon.
    pub daemon: bool,
    pub compaction: CompactionSettings,
    pub titles: AsideSettings,
    pub summaries: AsideSettings,
    /// The keys of each TUI action that is bound differently.
    pub keys: BTreeMap<String, Vec<String>>,
}

/// For a preset, each key overrides the preset's own.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProviderSettings {
    pub api: Option<Api>,
    pub base_url: Option<BaseUrl>,
    pub api_key_env: Option<VariableName>,
    pub auth: Option<Auth>,
    pub headers: BTreeMap<String, Secret>,
    pub quirks: Option<Vec<Quirk>>,
    pub models: BTreeMap<String, ModelSettings>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelSettings {
    pub context_window: Option<NonZeroU64>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub price: Option<Price>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CatalogueSettings {
    /// True unless it is set.
    pub enabled: Option<bool>,
    /// A mirror of the public one.
    pub url: Option<BaseUrl>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HookSettings {
    pub session_start: Vec<Hook>,
    pub prompt: Vec<Hook>,
    pub before_tool: Vec<Hook>,
    pub after_tool: Vec<Hook>,
    pub turn_end: Vec<Hook>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hook {
    pub command: String,
    /// The tools that it is for, if not all. A name may end in `*`.
    #[serde(default)]
    pub tools: Vec<String>,
    #[serde(default = "Seconds::of::<30>")]
    pub timeout: Seconds,
    #[serde(default)]
    pub access: Reach,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LanguageServerSettings {
    pub command: Option<String>,
    pub extensions: Option<Vec<String>>,
    /// The server's own settings.
    pub options: Option<serde_json::Value>,
    /// How long an edit waits for its errors.
    #[serde(default = "Seconds::of::<10>")]
    pub timeout: Seconds,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SubagentSettings {
    pub max_running: NonZeroU32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UpdateSettings {
    /// Whether the interface looks for a newer version once a day. True unless it is set.
    pub check: Option<bool>,
}

impl Default for SubagentSettings {
    fn default() -> Self {
        Self { max_running: const { NonZeroU32::new(4).unwrap() } }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StreamSettings {
    /// Seconds that a reply may make no progress before it is asked for again.
    pub idle_timeout: Seconds,
}

impl Default for StreamSettings {
    fn default() -> Self {
        // A model may think, or a local one read its prompt, for minutes without a word.
        Self { idle_timeout: Seconds(300.0) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InstructionSettings {
    pub files: Vec<MarkdownPath>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SkillSettings {
    pub roots: Vec<AbsolutePath>,
    pub disabled: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PermissionSettings {
    pub mode: Mode,
    #[schemars(with = "Vec<String>")]
    pub allow: Vec<Rule>,
    #[schemars(with = "Vec<String>")]
    pub deny: Vec<Rule>,
    /// More folders that count as the project does.
    pub writable: Vec<PathBuf>,
    /// Every command has the network.
    pub network: bool,
    /// Credentials that commands may read after all.
    pub unmask: Vec<PathBuf>,
    /// Variables that commands get although they look like secrets.
    pub pass_env: Vec<VariableName>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CompactionSettings {
    /// The session's own, if none is named.
    pub model: Option<ModelId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AsideSettings {
    /// Unless it is set, titles are on and summaries are off.
    pub enabled: Option<bool>,
    pub model: Option<ModelId>,
}

/// Declares a wrapper that only valid values get into, so that the error carries the key's path.
macro_rules! checked {
    ($name:ident($inner:ty), |$value:ident| $is_valid:expr, $($problem:tt)+) => {
        #[derive(Clone, Debug, Serialize, JsonSchema)]
        #[schemars(inline)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let $value = <$inner>::deserialize(deserializer)?;
                if $is_valid { Ok(Self($value)) } else { Err(serde::de::Error::custom(format_args!($($problem)+))) }
            }
        }
    };
}

checked!(AbsolutePath(PathBuf), |path| path.is_absolute(), "{} must be an absolute path", path.display());
checked!(MarkdownPath(PathBuf), |path| is_markdown(&path), "{} must be an absolute path to a .md file", path.display());
checked!(Seconds(f64), |seconds| (0.001..=1e7).contains(&seconds), "{seconds} must be a number of seconds above 0");
checked!(BaseUrl(String), |url| BaseUrl::is_valid(&url), "it must start with http:// or https://");
// People paste the key itself here, so the value is never quoted.
checked!(VariableName(String), |name| is_variable(&name), "it must be the name of a variable, not the key itself");

impl BaseUrl {
    pub fn is_valid(url: &str) -> bool {
        url.split_once("://").is_some_and(|(scheme, _)| matches!(&*scheme.to_lowercase(), "http" | "https"))
    }
}

impl Seconds {
    fn of<const SECONDS: u32>() -> Self {
        Self(SECONDS.into())
    }

    pub fn duration(&self) -> std::time::Duration {
        std::time::Duration::from_secs_f64(self.0)
    }
}

fn is_markdown(path: &Path) -> bool {
    path.is_absolute() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

fn is_variable(name: &str) -> bool {
    let looks_like_a_key = name.len() > 24 && name.contains(char::is_lowercase) && name.contains(char::is_numeric);
    !name.is_empty() && !looks_like_a_key && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
