//! The providers that need no settings, in the order in which they are picked.

use ports::{Api, Auth, Quirk};

pub struct Preset {
    pub name: &'static str,
    pub api: Api,
    /// Tried in order. Empty where each customer has an address of their own.
    pub base_urls: &'static [&'static str],
    /// A variable that overrides the address, and the path that its value is to end in.
    pub url_variable: Option<(&'static str, &'static str)>,
    pub key_variables: &'static [(&'static str, Auth)],
    pub quirks: &'static [Quirk],
    pub default_model: Option<&'static str>,
    /// A window that its current models have at least.
    pub context_window: Option<u64>,
    /// It runs on the user's machine and needs no key.
    pub is_local: bool,
}

pub const PLAIN: Preset = Preset {
    name: "",
    api: Api::Chat,
    base_urls: &[],
    url_variable: None,
    key_variables: &[],
    quirks: &[],
    default_model: None,
    context_window: None,
    is_local: false,
};

const LOCAL: Preset = Preset { is_local: true, quirks: &[Quirk::EchoReasoning], ..PLAIN };

pub const PRESETS: &[Preset] = &[
    Preset {
        name: "anthropic",
        api: Api::Messages,
        base_urls: &["https://api.anthropic.com/v1"],
        url_variable: Some(("ANTHROPIC_BASE_URL", "/v1")),
        key_variables: &[("ANTHROPIC_API_KEY", Auth::XApiKey), ("ANTHROPIC_AUTH_TOKEN", Auth::Bearer)],
        quirks: &[Quirk::ReasonByDefault, Quirk::EagerArguments],
        default_model: Some("claude-opus-5-5"),
        context_window: Some(200_000),
        ..PLAIN
    },
    Preset {
        name: "openai",
        api: Api::Responses,
        base_urls: &["https://api.openai.com/v1"],
        url_variable: Some(("OPENAI_BASE_URL", "")),
        key_variables: &[("OPENAI_API_KEY", Auth::Bearer)],
        quirks: &[Quirk::MaxCompletionTokens, Quirk::CacheKey, Quirk::ReasonByDefault],
        default_model: Some("gpt-6.2-sol"),
        context_window: Some(272_000),
        ..PLAIN
    },
    Preset {
        name: "gemini",
        api: Api::Gemini,
        base_urls: &["https://generativelanguage.googleapis.com/v1beta"],
        url_variable: Some(("GOOGLE_GEMINI_BASE_URL", "/v1beta")),
        key_variables: &[("GEMINI_API_KEY", Auth::XGoogApiKey), ("GOOGLE_API_KEY", Auth::XGoogApiKey)],
        default_model: Some("gemini-pro-latest"),
        context_window: Some(1_000_000),
        ..PLAIN
    },
    Preset {
        name: "openrouter",
        base_urls: &["https://openrouter.ai/api/v1"],
        key_variables: &[("OPENROUTER_API_KEY", Auth::Bearer)],
        quirks: &[Quirk::Router, Quirk::EchoReasoning],
        default_model: Some("anthropic/claude-sonnet-5.5"),
        context_window: Some(200_000),
        ..PLAIN
    },
    Preset {
        name: "deepseek",
        base_urls: &["https://api.deepseek.com"],
        key_variables: &[("DEEPSEEK_API_KEY", Auth::Bearer)],
        quirks: &[Quirk::EchoReasoning, Quirk::RequireReasoning],
        default_model: Some("deepseek-v4-pro"),
        context_window: Some(128_000),
        ..PLAIN
    },
    Preset {
        name: "groq",
        base_urls: &["https://api.groq.com/openai/v1"],
        key_variables: &[("GROQ_API_KEY", Auth::Bearer)],
        default_model: Some("openai/gpt-oss-120b"),
        context_window: Some(128_000),
        ..PLAIN
    },
    Preset {
        name: "mistral",
        base_urls: &["https://api.mistral.ai/v1"],
        key_variables: &[("MISTRAL_API_KEY", Auth::Bearer)],
        quirks: &[Quirk::StrictMessages],
        default_model: Some("mistral-large-latest"),
        context_window: Some(128_000),
        ..PLAIN
    },
    Preset {
        name: "azure",
        api: Api::Responses,
        url_variable: Some(("AZURE_OPENAI_ENDPOINT", "/openai/v1")),
        key_variables: &[("AZURE_OPENAI_API_KEY", Auth::ApiKey)],
        quirks: &[Quirk::MaxCompletionTokens, Quirk::CacheKey, Quirk::ReasonByDefault],
        context_window: Some(272_000),
        ..PLAIN
    },
    Preset { name: "ollama", base_urls: &["http://localhost:11434/v1"], ..LOCAL },
    Preset {
        name: "llama.cpp",
        base_urls: &["http://127.0.0.1:9931/v1", "http://127.0.0.1:8080/v1"],
        key_variables: &[("LLAMA_API_KEY", Auth::Bearer)],
        ..LOCAL
    },
    Preset {
        name: "lmstudio",
        base_urls: &["http://127.0.0.1:1234/v1"],
        key_variables: &[("LM_API_TOKEN", Auth::Bearer)],
        ..LOCAL
    },
    Preset {
        name: "vllm",
        base_urls: &["http://localhost:8000/v1"],
        key_variables: &[("VLLM_API_KEY", Auth::Bearer)],
        ..LOCAL
    },
];
