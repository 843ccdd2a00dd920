//! MCP clients, on rmcp.

mod content;
mod login;
mod stdio;
mod tokens;
mod used;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::channel::oneshot;
use ports::{Environment, McpClient, McpEndpoint, McpError, McpLink, McpOutput, McpTool, McpTransport, Secret};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::model::{CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, RunningService, serve_client_with_lifecycle,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::auth::AuthClient;
use rmcp::transport::streamable_http_client::{
    AuthRequiredError, InsufficientScopeError, StreamableHttpClient, StreamableHttpClientTransportConfig,
    StreamableHttpError,
};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use serde_json::{Map, Value, json};
use support::{Http, root_cause};

use crate::child::LastWords;
use tokens::{TokenFile, Tokens};

const MAX_REDIRECTS: usize = 5;
const MAX_TOOL_PAGES: usize = 100;

type Service = RunningService<RoleClient, Handler>;
type Handshake = futures::future::BoxFuture<'static, Result<Service, ClientInitializeError>>;

pub struct Rmcp {
    http: Http,
    tokens: Tokens,
}

#[derive(Default)]
struct Handler {
    has_new_tools: AtomicBool,
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("magi", ports::wire::VERSION))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.has_new_tools.store(true, Relaxed);
    }
}

/// Where to look for the cause of a failure.
enum Peer {
    Child(LastWords),
    Remote(TokenFile),
}

struct Link {
    service: Service,
    peer: Peer,
    tools: Mutex<Option<Vec<McpTool>>>,
    /// Only a new connection picks up a new token.
    is_refused: AtomicBool,
}

fn other(error: impl Error + 'static) -> McpError {
    McpError::Other(root_cause(&error))
}

impl Rmcp {
    pub fn new(home: &Path, environment: &Environment) -> Self {
        Self { http: Http::new(environment), tokens: Tokens::new(home) }
    }

    async fn over_http(&self, endpoint: &McpEndpoint) -> Result<(Service, Peer), McpError> {
        let client =
            self.http.build(&endpoint.url, |builder| builder.redirect(within_origin())).await.map_err(other)?;
        let mut config = StreamableHttpClientTransportConfig::with_uri(&*endpoint.url);
        config.custom_headers = headers(endpoint)?;
        let file = self.tokens.of(&endpoint.url);
        let signed = login::resume(endpoint, &file).await?.map(|manager| AuthClient::new(client.clone(), manager));
        let handshake = |lifecycle| match signed.clone() {
            Some(signed) => over(signed, config.clone(), lifecycle),
            None => over(client.clone(), config.clone(), lifecycle),
        };
        greet(Peer::Remote(file), handshake).await
    }
}

/// Every server answers `initialize`, if only to refuse it. Older ones meet `server/discover` with silence, an empty
/// result or a crash, so that comes second.
async fn greet(peer: Peer, handshake: impl Fn(ClientLifecycleMode) -> Handshake) -> Result<(Service, Peer), McpError> {
    let service = match handshake(ClientLifecycleMode::Initialize).await {
        Err(refusal) if refusal.auth_challenge().is_none() => {
            let current = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
            handshake(current).await.map_err(|_| peer.refused_handshake(refusal))?
        }
        served => served.map_err(|error| peer.refused_handshake(error))?,
    };
    Ok((service, peer))
}

fn over(
    client: impl StreamableHttpClient,
    config: StreamableHttpClientTransportConfig,
    lifecycle: ClientLifecycleMode,
) -> Handshake {
    let transport = StreamableHttpClientTransport::with_client(client, config);
    Box::pin(serve_client_with_lifecycle(Handler::default(), transport, lifecycle))
}

/// Many servers send `/mcp` on to `/mcp/`. A token goes no further than that.
fn within_origin() -> Policy {
    Policy::custom(|attempt| {
        let (earlier, keeps_method) = (attempt.previous(), matches!(attempt.status().as_u16(), 307 | 308));
        let stays = earlier.len() <= MAX_REDIRECTS && earlier.iter().all(|url| url.origin() == attempt.url().origin());
        if keeps_method && stays { attempt.follow() } else { attempt.stop() }
    })
}

fn headers(endpoint: &McpEndpoint) -> Result<HashMap<HeaderName, HeaderValue>, McpError> {
    let header = |(name, value): (&String, &Secret)| {
        let parsed = name.parse().ok().zip(value.expose().parse().ok());
        parsed.ok_or_else(|| McpError::Other(format!("the header `{name}` holds a character that no header can carry")))
    };
    endpoint.headers.iter().map(header).collect()
}

#[async_trait]
impl McpClient for Rmcp {
    async fn connect(&self, name: &str, transport: McpTransport) -> Result<Arc<dyn McpLink>, McpError> {
        let (service, peer) = match transport {
            McpTransport::Stdio(pipes, mask) => stdio::connect(name, pipes, mask).await?,
            McpTransport::Http(endpoint) => self.over_http(&endpoint).await?,
        };
        Ok(Arc::new(Link { service, peer, tools: Mutex::default(), is_refused: false.into() }))
    }

    async fn log_in(&self, endpoint: McpEndpoint, page: oneshot::Sender<String>) -> Result<(), McpError> {
        // A refusal says where to log in, and for which scopes. It is kept beside the token.
        let _ = self.over_http(&endpoint).await;
        login::run(&endpoint, self.tokens.of(&endpoint.url), page).await
    }

    fn log_out(&self, url: &str) {
        self.tokens.of(url).delete();
    }

    fn tokens(&self) -> Vec<Secret> {
        self.tokens.secrets()
    }
}

#[async_trait]
impl McpLink for Link {
    fn is_open(&self) -> bool {
        !self.service.is_transport_closed() && !self.is_refused.load(Relaxed)
    }

    async fn tools(&self) -> Result<Vec<McpTool>, McpError> {
        if self.service.service().has_new_tools.swap(false, Relaxed) {
            self.tools.lock().expect("no holder panics").take();
        }
        if let Some(tools) = &*self.tools.lock().expect("no holder panics") {
            return Ok(tools.clone());
        }
        let tools = match self.service.list_all_tools_with_max_pages(MAX_TOOL_PAGES).await.map(|list| list.items) {
            // It serves only prompts or resources.
            Err(ServiceError::McpError(error)) if error.code == rmcp::model::ErrorCode::METHOD_NOT_FOUND => Vec::new(),
            listed => listed.map_err(|error| self.peer.failed(error))?.into_iter().map(content::tool).collect(),
        };
        Ok(self.tools.lock().expect("no holder panics").insert(tools).clone())
    }

    async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<McpOutput, McpError> {
        let result =
            self.service.call_tool(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments)).await;
        let result = result.map_err(|error| self.peer.failed(error));
        self.is_refused.store(matches!(result, Err(McpError::Unauthorized)), Relaxed);
        Ok(content::output(&json!(result?)))
    }
}

impl Peer {
    fn refused_handshake(&self, error: ClientInitializeError) -> McpError {
        match error {
            ClientInitializeError::TransportError { error, .. } => self.broke(&*error.error),
            error @ ClientInitializeError::ConnectionClosed(_) => self.broke(&error),
            error => McpError::Other(error.to_string()),
        }
    }

    fn failed(&self, error: ServiceError) -> McpError {
        match error {
            ServiceError::McpError(error) => McpError::Other(error.message.into_owned()),
            ServiceError::TransportSend(error) => self.broke(&*error.error),
            error @ ServiceError::TransportClosed => self.broke(&error),
            error => McpError::Other(error.to_string()),
        }
    }

    fn broke(&self, error: &(dyn Error + 'static)) -> McpError {
        let challenge = std::iter::successors(Some(error), |error| (*error).source()).find_map(|error| {
            let for_scope = error.downcast_ref::<InsufficientScopeError>().map(|error| &error.www_authenticate_header);
            error.downcast_ref::<AuthRequiredError>().map(|error| &error.www_authenticate_header).or(for_scope)
        });
        match (self, challenge) {
            (Self::Child(last_words), _) => McpError::Other(last_words.obituary()),
            (Self::Remote(file), Some(challenge)) => {
                file.note_challenge(challenge);
                McpError::Unauthorized
            }
            (Self::Remote(_), None) => McpError::Other(remote_cause(error)),
        }
    }
}

/// rmcp hides the HTTP client's error from the chain of sources, and that error's own words quote the address.
fn remote_cause(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => root_cause(error),
        _ => root_cause(error),
    }
}
