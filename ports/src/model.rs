//! Names a model, and says how to reach it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Secret;
use crate::text_form::words;

/// `provider/model`. The model's part may hold more slashes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct ModelId {
    pub provider: String,
    pub name: String,
}

impl FromStr for ModelId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().split_once('/') {
            Some((provider, name)) if !provider.is_empty() && !name.is_empty() => {
                Ok(Self { provider: provider.to_owned(), name: name.to_owned() })
            }
            _ => Err(format!("`{text}` is not of the form provider/model, as in ollama/qwen3")),
        }
    }
}

crate::has_text_form!(ModelId);

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.name)
    }
}

words! {
    /// A wire format.
    #[derive(Default)]
    Api {
        #[default]
        Chat = "chat",
        Responses = "responses",
        Messages = "messages",
        Gemini = "gemini",
    }
}

words! {
    /// How hard a model should think. Each model takes a subset.
    Effort {
        None = "none",
        Minimal = "minimal",
        Low = "low",
        Medium = "medium",
        High = "high",
        ExtraHigh = "xhigh",
        Max = "max",
    }
}

words! {
    /// The header that carries the key.
    Auth {
        Bearer = "bearer",
        XApiKey = "x-api-key",
        ApiKey = "api-key",
        XGoogApiKey = "x-goog-api-key",
    }
}

words! {
    /// A way in which a server departs from the plainest form of its API.
    Quirk {
        /// The output cap is `max_completion_tokens`.
        MaxCompletionTokens = "max_completion_tokens",
        /// It takes `prompt_cache_key`.
        CacheKey = "cache_key",
        /// Reasoning goes back in the field that it came in.
        EchoReasoning = "echo_reasoning",
        /// Every assistant message must have `reasoning_content`, and `thinking` switches it.
        RequireReasoning = "require_reasoning",
        /// Call ids are nine letters or digits, no user message follows a tool's, and unknown fields are refused.
        StrictMessages = "strict_messages",
        /// A `reasoning` object, cache markers on text parts, and a session header.
        Router = "router",
        /// Unless an effort is set, ask for readable reasoning from the model families that have it.
        ReasonByDefault = "reason_by_default",
        /// It refuses to be asked for summaries of reasoning.
        NoSummaries = "no_summaries",
        /// Tool arguments can stream as they are written, so a long call does not look like silence.
        EagerArguments = "eager_arguments",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub api: Api,
    /// The route, such as `/messages`, is appended.
    pub base_url: String,
    pub key: Option<Secret>,
    pub auth: Auth,
    pub headers: BTreeMap<String, Secret>,
    pub quirks: Vec<Quirk>,
}

/// All that a provider is built from. Two equal specs can share one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelSpec {
    pub id: ModelId,
    pub endpoint: Endpoint,
    pub effort: Option<Effort>,
    pub max_output_tokens: Option<u32>,
}

/// One entry of a server's list of models.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelInfo {
    pub name: String,
    pub context_window: Option<u64>,
}
