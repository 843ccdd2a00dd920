use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures::{StreamExt, TryFutureExt, TryStreamExt};
use ports::{
    Endpoint, Environment, Fault, ModelInfo, ModelRequest, ModelSpec, ModelStream, Origin, Provider, ProviderError,
    Providers, Quirk,
};
use support::Http;

use crate::body::BodyCache;
use crate::client::Client;
use crate::dialect::{self, Dialect};
use crate::gather::{gathered, joined};
use crate::{catalog, stream, window};

/// The conversation's model, and those for titles, summaries and compaction.
const KEPT_PROVIDERS: usize = 4;

pub struct HttpProviders {
    http: Arc<Http>,
    /// The last used at the end.
    recent: Mutex<Vec<Arc<HttpProvider>>>,
}

impl HttpProviders {
    pub fn new(environment: &Environment) -> Self {
        Self { http: Arc::new(Http::new(environment)), recent: Mutex::default() }
    }
}

#[async_trait]
impl Providers for HttpProviders {
    fn connect(&self, spec: &ModelSpec) -> Arc<dyn Provider> {
        let mut recent = self.recent.lock().expect("no holder panics");
        let known = recent.iter().position(|provider| provider.spec == *spec).map(|at| recent.remove(at));
        let provider = known.unwrap_or_else(|| {
            Arc::new(HttpProvider {
                client: Arc::new(Client::new(self.http.clone(), spec.endpoint.clone())),
                dialect: dialect::of(spec.endpoint.api),
                spec: spec.clone(),
                body: Arc::default(),
                refuses_summaries: Arc::default(),
            })
        });
        if recent.len() == KEPT_PROVIDERS {
            recent.remove(0);
        }
        recent.push_mut(provider).clone()
    }

    async fn window(&self, spec: &ModelSpec) -> Option<u64> {
        let base_url = spec.endpoint.base_url.trim_end_matches('/').trim_end_matches("/v1").to_owned();
        let [client, origin] = [spec.endpoint.clone(), Endpoint { base_url, ..spec.endpoint.clone() }]
            .map(|endpoint| Client::new(self.http.clone(), endpoint));
        window::find(&client, &origin, &spec.endpoint, &spec.id.name).await
    }

    async fn list_models(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ProviderError> {
        let client = Client::new(self.http.clone(), endpoint.clone());
        catalog::list(&client, endpoint.api).await.map_err(|error| client.scrub(error))
    }
}

struct HttpProvider {
    spec: ModelSpec,
    dialect: &'static dyn Dialect,
    client: Arc<Client>,
    body: Arc<Mutex<BodyCache>>,
    /// OpenAI does for an organisation that is not verified, and only a refusal tells.
    refuses_summaries: Arc<AtomicBool>,
}

impl Provider for HttpProvider {
    fn ask(&self, request: ModelRequest<'_>) -> ModelStream {
        let mut spec = self.spec.clone();
        spec.endpoint.quirks.extend(self.refuses_summaries.load(Relaxed).then_some(Quirk::NoSummaries));
        // A request with no tools stands beside the conversation, and must not push its bytes out.
        let body = match request.setup.tools.is_empty() {
            true => BodyCache::default().encode(self.dialect, &spec, request),
            false => self.body.lock().expect("no holder panics").encode(self.dialect, &spec, request),
        };
        let session = self.spec.endpoint.quirks.contains(&Quirk::Router).then(|| request.session.0.clone());
        let origin = Origin { model: self.spec.id.clone(), api: self.spec.endpoint.api };
        let (dialect, client, scrubber) = (self.dialect, self.client.clone(), self.client.clone());
        let route = dialect.route(&self.spec);
        let events = async move {
            let response = client.post(&route, body, session).await?;
            let chunks = gathered(response.bytes_stream(), |chunk| chunk.as_ref().map_or(0, bytes::Bytes::len));
            Ok(joined(stream::decode(chunks, dialect.decoder(), origin)))
        };
        let (cache, refuses_summaries) = (self.body.clone(), self.refuses_summaries.clone());
        let learn = move |error: ProviderError| {
            if !error.message.contains("reasoning summaries") || refuses_summaries.swap(true, Relaxed) {
                return error;
            }
            *cache.lock().expect("no holder panics") = BodyCache::default();
            ProviderError { fault: Fault::Transient, retry_after: Some(Duration::ZERO), ..error }
        };
        events.try_flatten_stream().map_err(move |error| learn(scrubber.scrub(error))).boxed()
    }
}

#[cfg(test)]
mod tests {
    use ports::Api;

    use super::*;
    use crate::testing::spec;

    #[test]
    fn a_provider_is_reused_while_the_model_stays_the_same() {
        let providers = HttpProviders::new(&Environment::default());
        let first = providers.connect(&spec(Api::Chat, "a", &[]));
        assert!(Arc::ptr_eq(&first, &providers.connect(&spec(Api::Chat, "a", &[]))));
        assert!(!Arc::ptr_eq(&first, &providers.connect(&spec(Api::Chat, "b", &[]))));
    }
}
