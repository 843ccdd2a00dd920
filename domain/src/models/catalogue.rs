//! Windows and prices from a public catalogue. Only its cached copy is ever read on the way to a request.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ports::{Timestamp, Usage, WebReply, WebRequest};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::directory::{Directory, ProviderEntry};
use crate::Outside;
use crate::outside::lock;
use crate::settings::CatalogueSettings;

const DEFAULT_URL: &str = "https://models.dev/api.json";
const MAX_AGE: Duration = Duration::from_secs(24 * 3600);
const MAX_BYTES: usize = 64 << 20;
const TIME: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub context_window: Option<u64>,
    pub price: Option<Price>,
    /// Each holds for a request of more than so many tokens.
    pub tiers: Vec<(u64, Price)>,
}

/// In dollars for a million tokens. Cached tokens cost as much as others, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

/// One provider's part of the catalogue.
#[derive(Default, Serialize, Deserialize)]
pub struct Extract {
    fetched: Option<Timestamp>,
    pub models: BTreeMap<String, Facts>,
}

impl Facts {
    /// Absent if the server reported no usage.
    pub fn cost(&self, usage: Usage) -> Option<f64> {
        let tier = self.tiers.iter().filter(|(size, _)| usage.input > *size).max_by_key(|(size, _)| *size);
        let price = tier.map(|(_, price)| *price).or(self.price).filter(|_| !usage.is_empty())?;
        let parts = [
            (usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write), price.input),
            (usage.cache_read, price.cache_read.unwrap_or(price.input)),
            (usage.cache_write, price.cache_write.unwrap_or(price.input)),
            (usage.output, price.output),
        ];
        Some(parts.into_iter().map(|(tokens, rate)| tokens as f64 * rate).sum::<f64>() / 1e6)
    }

    fn of_entry(entry: &Value) -> Self {
        let price =
            |cost: &Value| Price::deserialize(cost).ok().filter(|price| price.input >= 0.0 && price.output >= 0.0);
        let tiers = entry["cost"]["tiers"].as_array().into_iter().flatten();
        let limits = ["context", "input"].into_iter().filter_map(|key| entry["limit"][key].as_u64());
        Self {
            context_window: limits.filter(|limit| *limit > 0).min(),
            price: price(&entry["cost"]),
            tiers: tiers.filter_map(|tier| tier["tier"]["size"].as_u64().zip(price(tier))).collect(),
        }
    }
}

pub struct Catalogue {
    outside: Arc<Outside>,
    settings: CatalogueSettings,
    has_refreshed: AtomicBool,
    /// What has been read of it, by provider.
    extracts: Mutex<HashMap<String, Arc<Extract>>>,
}

impl Catalogue {
    pub fn new(outside: Arc<Outside>, settings: CatalogueSettings) -> Self {
        Self { outside, settings, has_refreshed: false.into(), extracts: Mutex::default() }
    }

    pub async fn extract(&self, entry: &ProviderEntry) -> Arc<Extract> {
        let Some(name) = self.name_of(entry) else { return Arc::default() };
        if let Some(known) = lock(&self.extracts).get(&entry.name) {
            return known.clone();
        }
        let read = Arc::new(self.outside.blocking(move |outside| cached(outside, &name)).await);
        lock(&self.extracts).entry(entry.name.clone()).or_insert(read).clone()
    }

    /// It is tried once, so that being offline costs one attempt.
    pub async fn refresh(&self, directory: &Directory) {
        if !self.has_refreshed.swap(true, Relaxed) {
            let providers =
                directory.entries().filter(|entry| entry.is_usable()).filter_map(|entry| self.name_of(entry));
            let url = self.settings.url.as_ref().map_or(DEFAULT_URL, |url| &url.0).to_owned();
            fetch(&self.outside, url, providers.collect()).await;
            lock(&self.extracts).clear();
        }
    }

    /// The public catalogue does not know what another address charges. A user's own may.
    fn name_of(&self, entry: &ProviderEntry) -> Option<String> {
        let is_covered = self.settings.enabled != Some(false) && (entry.is_public() || self.settings.url.is_some());
        is_covered.then(|| entry.name.to_lowercase().replace("gemini", "google"))
    }
}

fn cache_name(provider: &str) -> String {
    format!("catalogue-{provider}")
}

/// Blocks.
fn cached(outside: &Outside, provider: &str) -> Extract {
    outside
        .profile
        .cached(&cache_name(provider))
        .and_then(|value| serde_json::from_value(value).ok())
        .unwrap_or_default()
}

/// At most once a day, and in silence if it fails: everything works without it.
async fn fetch(outside: &Arc<Outside>, url: String, providers: Vec<String>) {
    let now = outside.clock.now();
    let stale = outside.blocking(move |outside| {
        let is_stale = |name: &String| cached(outside, name).fetched.is_none_or(|then| now.since(then) >= MAX_AGE);
        providers.into_iter().filter(is_stale).collect::<Vec<_>>()
    });
    let stale = stale.await;
    if stale.is_empty() {
        return;
    }
    let reply = outside.within(TIME, outside.web.get(WebRequest { url, only_at: None, max_bytes: MAX_BYTES })).await;
    let Some(Ok(WebReply { status: 200, text, .. })) = reply else { return };
    let storing = outside.blocking(move |outside| {
        let Ok(all) = serde_json::from_str::<BTreeMap<String, &RawValue>>(&text) else { return };
        for name in stale {
            let listed: Value = all.get(&name).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
            let facts = |(name, entry): (&String, &Value)| (name.clone(), Facts::of_entry(entry));
            let models = listed["models"].as_object().into_iter().flatten().map(facts).collect();
            outside.profile.cache(&cache_name(&name), &json!(Extract { fetched: Some(now), models }));
        }
    });
    storing.await;
}

#[cfg(test)]
mod tests;
