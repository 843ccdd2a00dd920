//! Sends a request to one endpoint, with its key.

use std::sync::Arc;

use bytes::Bytes;
use ports::{Api, Auth, Endpoint, Fault, ProviderError, Secret};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, Url};
use serde_json::Value;
use support::{Http, read_up_to, root_cause};

use crate::failure;

const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_JSON_BYTES: usize = 32 << 20;
const MAX_MESSAGE_BYTES: usize = 1000;

pub struct Client {
    http: Arc<Http>,
    endpoint: Endpoint,
}

impl Client {
    pub fn new(http: Arc<Http>, endpoint: Endpoint) -> Self {
        Self { http, endpoint }
    }

    pub async fn post(&self, route: &str, body: Bytes, session: Option<String>) -> Result<Response, ProviderError> {
        let mut request = self.request(Method::POST, route, &[]).await?;
        if let Some(session) = session {
            request = request.header("x-session-id", session);
        }
        self.send(request.header(CONTENT_TYPE, "application/json").header(ACCEPT, "text/event-stream").body(body)).await
    }

    pub async fn get(&self, route: &str, query: &[(&str, String)]) -> Result<Value, ProviderError> {
        let response = self.send(self.request(Method::GET, route, query).await?).await?;
        let (body, is_whole) = read_up_to(response, MAX_JSON_BYTES).await;
        serde_json::from_slice(&body).map_err(|error| {
            let problem = match is_whole {
                true => format!("is not JSON ({error})"),
                false if body.len() == MAX_JSON_BYTES => "is over the limit of 32 MiB".to_owned(),
                false => "was cut off".to_owned(),
            };
            ProviderError::new(Fault::Rejected, format!("the answer to {route} {problem}"))
        })
    }

    /// Servers quote a bad key back, so every error passes through here.
    pub fn scrub(&self, mut error: ProviderError) -> ProviderError {
        let secrets = self.endpoint.key.iter().chain(self.endpoint.headers.values()).map(Secret::expose);
        for secret in secrets.flat_map(str::split_whitespace).filter(|secret| secret.len() >= 6) {
            error.message = error.message.replace(secret, "[key]");
        }
        // Cut only now, or half a key could survive.
        error.message.truncate(error.message.floor_char_boundary(MAX_MESSAGE_BYTES));
        tracing::warn!(fault = ?error.fault, "{}", error.message.escape_debug());
        error
    }

    async fn request(
        &self,
        method: Method,
        route: &str,
        query: &[(&str, String)],
    ) -> Result<RequestBuilder, ProviderError> {
        let mut url = Url::parse(&self.endpoint.base_url)
            .map_err(|error| ProviderError::new(Fault::Rejected, format!("base_url is not valid: {error}")))?;
        let (route, fixed) = route.split_once('?').map_or((route, None), |(route, pair)| (route, pair.split_once('=')));
        url.set_path(&format!("{}{route}", url.path().trim_end_matches('/')));
        for (name, value) in query.iter().map(|(name, value)| (*name, value.as_str())).chain(fixed) {
            url.query_pairs_mut().append_pair(name, value);
        }
        let client = self.http.client_for(url.as_str()).await.map_err(transport_error)?;
        let mut request = client.request(method, url);
        if self.endpoint.api == Api::Messages {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = self.endpoint.key.as_ref().map(Secret::expose) {
            request = match self.endpoint.auth {
                Auth::Bearer => request.header("authorization", sensitive(&format!("Bearer {key}"))?),
                header @ (Auth::XApiKey | Auth::ApiKey | Auth::XGoogApiKey) => {
                    request.header(header.as_str(), sensitive(key)?)
                }
            };
        }
        for (name, value) in &self.endpoint.headers {
            request = request.header(name, sensitive(value.expose())?);
        }
        Ok(request)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ProviderError> {
        let response = request.send().await.map_err(transport_error)?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Err(failure::of_response(status, &headers, &read_up_to(response, MAX_ERROR_BYTES).await.0))
    }
}

fn sensitive(text: &str) -> Result<HeaderValue, ProviderError> {
    let mut value = HeaderValue::from_str(text)
        .map_err(|_| ProviderError::new(Fault::BadKey, "it holds a character that no header can carry"))?;
    value.set_sensitive(true);
    Ok(value)
}

/// Names the host and the root cause. The rest of a URL may hold a password.
fn transport_error(error: reqwest::Error) -> ProviderError {
    let fault = match &error {
        error if error.is_builder() => Fault::Rejected,
        error if error.is_connect() => Fault::Unreachable,
        _ => Fault::Transient,
    };
    let host = error.url().map_or_default(|url| format!("{}: ", url.origin().ascii_serialization()));
    ProviderError::new(fault, format!("{host}{}", root_cause(&error.without_url())))
}
