//! Decides which model answers, and how it is reached. This is the one place that does.

mod catalogue;
mod directory;
mod presets;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::{join, join_all};
use ports::{
    Effort, Endpoint, EngineError, Environment, ErrorKind, Exit, Fault, ModelCatalog, ModelId, ModelInfo, ModelListing,
    ModelSpec, ProviderError, Secret, ShellCommand, Usage,
};

use crate::Outside;
use crate::outside::lock;
use crate::secrets::Secrets;
use crate::settings::CatalogueSettings;
use catalogue::Catalogue;
pub use catalogue::{Facts, Price};
pub use directory::Directory;
use directory::{KeySource, ProviderEntry};

const PROBE_TIME: Duration = Duration::from_millis(700);
const WINDOW_TIME: Duration = Duration::from_secs(3);
const LIST_TIME: Duration = Duration::from_secs(20);
/// A password manager may wait for a fingerprint.
const KEY_COMMAND_TIME: Duration = Duration::from_secs(60);

const NO_PROVIDER: &str = "No model is set up, and no local server answers on its usual port. Do one of these:
  Hosted: set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY, or run `magi login`.
  Local: start Ollama, llama.cpp, LM Studio or vLLM. To look around with no model, run `magi demo`.";

/// A model that is ready to be asked.
#[derive(Clone, Debug)]
pub struct Model {
    pub spec: ModelSpec,
    /// From the settings, or else the catalogue, or else the preset.
    pub facts: Facts,
    pub is_local: bool,
    /// What to do about a refused key.
    pub key_advice: String,
}

impl Model {
    pub fn priced(&self, usage: Usage) -> Usage {
        Usage { cost_usd: self.facts.cost(usage), ..usage }
    }
}

pub struct Models {
    outside: Arc<Outside>,
    environment: Environment,
    pub directory: Directory,
    catalogue: Catalogue,
    /// What key commands printed, by provider.
    keys: Mutex<HashMap<String, Secret>>,
    secrets: Arc<Secrets>,
    /// Where a local server with several usual ports was found, by provider.
    addresses: Mutex<HashMap<String, String>>,
}

impl Models {
    pub fn new(
        outside: Arc<Outside>,
        environment: Environment,
        directory: Directory,
        catalogue: CatalogueSettings,
        secrets: Arc<Secrets>,
    ) -> Self {
        let catalogue = Catalogue::new(outside.clone(), catalogue);
        Self {
            outside,
            environment,
            directory,
            catalogue,
            keys: Mutex::default(),
            secrets,
            addresses: Mutex::default(),
        }
    }

    pub async fn facts(&self, id: &ModelId) -> Result<Facts, EngineError> {
        let entry = self.directory.get(&id.provider)?;
        let listed = self.catalogue.extract(entry).await.models.get(&id.name).cloned().unwrap_or_default();
        let context_window = entry.stated_window(&id.name).or(listed.context_window).or(entry.usual_window());
        Ok(match entry.settings.models.get(&id.name).and_then(|model| model.price) {
            Some(price) => Facts { context_window, price: Some(price), tiers: Vec::new() },
            None => Facts { context_window, ..listed },
        })
    }

    pub async fn refresh_catalogue(&self) {
        self.catalogue.refresh(&self.directory).await;
    }

    /// A model for a user who has named none, and why it is that one.
    pub async fn pick(&self) -> Result<(ModelId, String), EngineError> {
        if let Some(picked) = self.directory.entries().find_map(ProviderEntry::offer) {
            return Ok(picked);
        }
        let unnamed = self.directory.entries().filter(|entry| entry.is_local || entry.is_configured);
        let probes = unnamed.map(async |entry| {
            let models = self.offered(entry, if entry.is_local { PROBE_TIME } else { LIST_TIME }).await.ok()?;
            let model = models.into_iter().find(|model| !model.name.to_lowercase().contains("embed"))?;
            Some((entry.model_id(&model.name), format!("a {} server answers", entry.name)))
        });
        let found = join_all(probes).await.into_iter().flatten().next();
        found.ok_or_else(|| EngineError { kind: ErrorKind::NoProvider, message: NO_PROVIDER.to_owned() })
    }

    pub async fn prepare(&self, id: &ModelId, effort: Option<Effort>) -> Result<Model, EngineError> {
        let entry = self.directory.get(&id.provider)?;
        if entry.base_urls.len() > 1 && !lock(&self.addresses).contains_key(&entry.name) {
            // This only settles the port. If nobody answers, the request itself says so.
            let _ = self.offered(entry, PROBE_TIME).await;
        }
        let limits = entry.settings.models.get(&id.name).cloned().unwrap_or_default();
        let max_output_tokens = limits.max_output_tokens.map(Into::into);
        Ok(Model {
            spec: ModelSpec {
                id: entry.model_id(&id.name),
                endpoint: self.endpoint(entry).await?,
                effort,
                max_output_tokens,
            },
            facts: self.facts(id).await?,
            is_local: entry.is_local,
            key_advice: entry.key_advice(),
        })
    }

    pub fn has_key_commands(&self) -> bool {
        self.directory.entries().any(|entry| matches!(entry.key, KeySource::Command(_)))
    }

    pub async fn window_of(&self, model: &Model) -> Option<u64> {
        self.outside.within(WINDOW_TIME, self.outside.providers.window(&model.spec)).await.flatten()
    }

    /// What one provider offers, or all that are set up.
    pub async fn catalog(&self, provider: Option<&str>) -> Result<ModelCatalog, EngineError> {
        let entries = match provider {
            Some(name) => vec![self.directory.get(name)?],
            None => self.directory.entries().filter(|entry| entry.is_usable()).collect(),
        };
        let listing = join_all(entries.iter().map(|entry| self.offered(entry, LIST_TIME)));
        let (lists, ()) = join(listing, self.refresh_catalogue()).await;
        let mut catalog = ModelCatalog::default();
        for (entry, list) in entries.into_iter().zip(lists) {
            let mut models = list.unwrap_or_else(|error| {
                let is_just_off = provider.is_none() && entry.is_local && !entry.is_configured;
                if !is_just_off {
                    catalog.problems.push(format!("{}: {error}", entry.name));
                }
                Vec::new()
            });
            models.extend(
                entry.settings.models.keys().map(|name| ModelInfo { name: name.clone(), context_window: None }),
            );
            models.sort_by(|a, b| a.name.cmp(&b.name));
            models.dedup_by(|a, b| a.name == b.name);
            let extract = self.catalogue.extract(entry).await;
            let listed = |name: &str| extract.models.get(name)?.context_window;
            catalog.models.extend(models.into_iter().map(|model| ModelListing {
                id: entry.model_id(&model.name),
                context_window: entry.stated_window(&model.name).or(model.context_window).or(listed(&model.name)),
            }));
        }
        Ok(catalog)
    }

    pub async fn offered_by(&self, provider: &str) -> Result<Vec<ModelInfo>, ProviderError> {
        let entry = self.directory.get(provider).map_err(|error| ProviderError::new(Fault::NotFound, error.message))?;
        self.offered(entry, LIST_TIME).await
    }

    /// Has the next turn run the provider's key command again: the token that it printed may have expired.
    pub fn forget_key(&self, provider: &str) {
        lock(&self.keys).remove(provider);
    }

    async fn offered(&self, entry: &ProviderEntry, limit: Duration) -> Result<Vec<ModelInfo>, ProviderError> {
        let endpoint = self.endpoint(entry).await.map_err(|error| ProviderError::new(Fault::BadKey, error.message))?;
        let mut result = Ok(Vec::new());
        for base_url in &entry.base_urls {
            let endpoint = Endpoint { base_url: base_url.clone(), ..endpoint.clone() };
            let answer = self.outside.within(limit, self.outside.providers.list_models(&endpoint)).await;
            result = answer.unwrap_or_else(|| {
                Err(ProviderError::new(Fault::Unreachable, format!("it did not answer in {limit:?}")))
            });
            if result.is_ok() {
                lock(&self.addresses).insert(entry.name.clone(), base_url.clone());
                break;
            }
        }
        result
    }

    async fn endpoint(&self, entry: &ProviderEntry) -> Result<Endpoint, EngineError> {
        let name = &entry.name;
        let found = lock(&self.addresses).get(name).cloned();
        let base_url = found.or_else(|| entry.base_urls.first().cloned());
        let base_url =
            base_url.ok_or_else(|| EngineError::usage(format!("set `providers.{name}.base_url` in the settings")))?;
        let key = match &entry.key {
            KeySource::Variable(_, key) | KeySource::Stored(key) => Some(key.clone()),
            KeySource::Command(command) => Some(self.printed_key(name, command).await?),
            KeySource::Missing(variable) => {
                let message = format!("{name} needs a key: set {variable}, or run `magi login {name}`");
                return Err(EngineError { kind: ErrorKind::NoProvider, message });
            }
            KeySource::NotNeeded => None,
        };
        let (headers, quirks) = (entry.settings.headers.clone(), entry.quirks.clone());
        Ok(Endpoint { api: entry.api, base_url, key, auth: entry.auth, headers, quirks })
    }

    async fn printed_key(&self, provider: &str, command: &str) -> Result<Secret, EngineError> {
        if let Some(key) = lock(&self.keys).get(provider) {
            return Ok(key.clone());
        }
        let failed = |how: &str| EngineError::failed(format!("the key command of {provider} {how}: {command}"));
        let output = self.outside.within(KEY_COMMAND_TIME, self.output_of(command)).await;
        let output = output.ok_or_else(|| failed(&format!("took more than {KEY_COMMAND_TIME:?}")))?;
        let output = output.map_err(|cause| failed(&format!("failed ({cause})")))?;
        let line = output.lines().map(str::trim).find(|line| !line.is_empty());
        let key = Secret::new(line.ok_or_else(|| failed("failed or printed nothing"))?);
        self.secrets.learn([key.expose()]);
        lock(&self.keys).insert(provider.to_owned(), key.clone());
        Ok(key)
    }

    /// Nothing, unless it passed.
    async fn output_of(&self, command: &str) -> Result<String, String> {
        let (script, environment) = (command.to_owned(), self.environment.clone());
        let command = ShellCommand { script, folder: "/".into(), environment, confinement: None };
        let ended = self.outside.run_to_end(command, String::new()).await?;
        Ok(if ended.exit == Exit::Code(0) { ended.output } else { String::new() })
    }
}

#[cfg(test)]
mod tests;
