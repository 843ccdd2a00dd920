//! The providers that a launch knows: the presets, with settings, variables and stored keys laid over them.

use std::collections::BTreeMap;

use ports::{Api, Auth, Credential, EngineError, Environment, ModelId, ProviderReport, Quirk, Secret};

use super::presets::{PLAIN, PRESETS, Preset};
use crate::secrets;
use crate::settings::ProviderSettings;

pub enum KeySource {
    Variable(String, Secret),
    Stored(Secret),
    Command(String),
    /// The variable that should hold it.
    Missing(String),
    NotNeeded,
}

pub struct ProviderEntry {
    pub name: String,
    pub api: Api,
    pub base_urls: Vec<String>,
    pub key: KeySource,
    pub auth: Auth,
    pub quirks: Vec<Quirk>,
    pub settings: ProviderSettings,
    pub is_local: bool,
    pub is_configured: bool,
    preset: &'static Preset,
}

pub struct Directory(Vec<ProviderEntry>);

impl Directory {
    pub fn new(
        settings: &BTreeMap<String, ProviderSettings>,
        credentials: &BTreeMap<String, Credential>,
        environment: &Environment,
    ) -> Self {
        let preset = |name: &str| PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name));
        let configured = settings.iter().map(|(name, own)| (name.as_str(), preset(name).unwrap_or(&PLAIN), Some(own)));
        let untouched =
            PRESETS.iter().filter(|preset| !settings.keys().any(|name| name.eq_ignore_ascii_case(preset.name)));
        let all = configured.chain(untouched.map(|preset| (preset.name, preset, None)));
        Self(
            all.map(|(name, preset, own)| ProviderEntry::new(name, preset, own, credentials.get(name), environment))
                .collect(),
        )
    }

    /// Those in the settings first.
    pub fn entries(&self) -> impl Iterator<Item = &ProviderEntry> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Result<&ProviderEntry, EngineError> {
        self.entries().find(|entry| entry.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known = self.entries().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ");
            EngineError::usage(format!(
                "unknown provider `{name}`; add it to `providers` in the settings, or use: {known}"
            ))
        })
    }

    /// Every variable that holds, or could hold, a provider's key.
    pub fn key_variables(&self) -> impl Iterator<Item = &str> {
        let own = self.entries().filter_map(|entry| entry.settings.api_key_env.as_ref()).map(|name| name.0.as_str());
        PRESETS.iter().flat_map(|preset| preset.key_variables).map(|(name, _)| *name).chain(own)
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let keys = self.entries().filter_map(|entry| match &entry.key {
            KeySource::Variable(_, key) | KeySource::Stored(key) => Some(key.expose()),
            _ => None,
        });
        keys.chain(self.entries().flat_map(|entry| secrets::in_headers(&entry.settings.headers)))
    }

    pub fn report(&self) -> Vec<ProviderReport> {
        let report = |entry: &ProviderEntry| ProviderReport {
            name: entry.name.clone(),
            base_url: entry.base_urls.first().cloned(),
            needs_key: !matches!(entry.key, KeySource::NotNeeded),
            has_key: !matches!(entry.key, KeySource::NotNeeded | KeySource::Missing(_)),
            default_model: entry.preset.default_model.map(str::to_owned),
        };
        self.entries().map(report).collect()
    }
}

impl ProviderEntry {
    fn new(
        name: &str,
        preset: &'static Preset,
        own: Option<&ProviderSettings>,
        stored: Option<&Credential>,
        environment: &Environment,
    ) -> Self {
        let settings = own.cloned().unwrap_or_default();
        let api = settings.api.unwrap_or(preset.api);
        let from_variable = preset.url_variable.and_then(|(variable, ending)| {
            let url = environment.get(variable)?.trim().trim_end_matches('/');
            Some(format!("{}{ending}", url.trim_suffix(ending)))
        });
        let base_urls = match from_variable.or(settings.base_url.clone().map(|url| url.0)) {
            Some(url) => vec![url],
            None => preset.base_urls.iter().map(|url| (*url).to_owned()).collect(),
        };

        let usual_auth = match api {
            Api::Messages => Auth::XApiKey,
            Api::Gemini => Auth::XGoogApiKey,
            Api::Chat | Api::Responses => Auth::Bearer,
        };
        let usual_auth = preset.key_variables.first().map_or(usual_auth, |(_, auth)| *auth);
        let variables = match &settings.api_key_env {
            Some(variable) => vec![(variable.0.as_str(), usual_auth)],
            None => preset.key_variables.to_vec(),
        };
        let set = variables.iter().find_map(|(variable, auth)| Some((*variable, environment.get(variable)?, *auth)));
        let key = match (set, stored, variables.first()) {
            (Some((variable, key, _)), ..) => KeySource::Variable(variable.to_owned(), Secret::new(key.trim())),
            (_, Some(Credential::Key(key)), _) => KeySource::Stored(key.clone()),
            (_, Some(Credential::Command(command)), _) => KeySource::Command(command.clone()),
            (.., Some((variable, _))) if !preset.is_local => KeySource::Missing((*variable).to_owned()),
            _ => KeySource::NotNeeded,
        };
        Self {
            name: name.to_owned(),
            auth: settings.auth.or(set.map(|(.., auth)| auth)).unwrap_or(usual_auth),
            quirks: settings.quirks.clone().unwrap_or_else(|| preset.quirks.to_vec()),
            is_local: preset.is_local,
            is_configured: own.is_some(),
            api,
            base_urls,
            key,
            settings,
            preset,
        }
    }

    pub fn model_id(&self, name: &str) -> ModelId {
        ModelId { provider: self.name.clone(), name: name.to_owned() }
    }

    /// Whether its stored key was given for another server than that at `url`.
    pub fn would_leak_key_to(&self, url: &str) -> bool {
        let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
        matches!(self.key, KeySource::Stored(_) | KeySource::Command(_))
            && self.base_urls.first().is_some_and(|known| origin(known) != origin(url))
    }

    pub fn is_usable(&self) -> bool {
        !self.base_urls.is_empty() && !matches!(self.key, KeySource::Missing(_))
    }

    /// The model that can be used here without asking the server, and the reason to use it.
    pub fn offer(&self) -> Option<(ModelId, String)> {
        let name = self.settings.models.keys().next().map(String::as_str).or(self.preset.default_model)?;
        let reason = match &self.key {
            KeySource::Variable(variable, _) => format!("{variable} is set"),
            KeySource::Stored(_) | KeySource::Command(_) => "you logged in to it".to_owned(),
            _ => "it is in your settings".to_owned(),
        };
        self.is_usable().then(|| (self.model_id(name), reason))
    }

    pub fn stated_window(&self, model: &str) -> Option<u64> {
        self.settings.models.get(model)?.context_window.map(Into::into)
    }

    pub fn usual_window(&self) -> Option<u64> {
        self.preset.context_window
    }

    /// Whether it is a hosted service at its usual address.
    pub fn is_public(&self) -> bool {
        !self.is_local && !self.base_urls.is_empty() && self.base_urls == self.preset.base_urls
    }

    pub fn key_advice(&self) -> String {
        match &self.key {
            KeySource::Variable(variable, _) => format!("Put a valid key in {variable}"),
            _ => format!("Store a valid key with `magi login {}`", self.name),
        }
    }
}
