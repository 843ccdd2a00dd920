//! OAuth: the browser's round trip, and the use of what it left.

use std::io;
use std::net::Ipv4Addr;

use futures::channel::oneshot;
use futures::stream::{FuturesUnordered, StreamExt};
use ports::{McpEndpoint, McpError, Secret};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, ClientCredentialsConfig,
    InMemoryCredentialStore, OAuthClientConfig, WWWAuthenticateParams,
};
use support::bounded_lines;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::tokens::TokenFile;

const PATH: &str = "/callback";
const MAX_REQUEST_LINE_BYTES: usize = 16 << 10;
const THANKS: &[u8] = b"HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\nGo back to magi.\n";

fn failed(error: impl ToString) -> McpError {
    McpError::Other(error.to_string())
}

async fn manager(endpoint: &McpEndpoint) -> Result<AuthorizationManager, AuthError> {
    support::install_cryptography();
    // The user chose this server, and a company's sign-on is often at a private address.
    AuthorizationManager::new_allowing_private_addresses(&endpoint.url).await
}

/// What signs requests, if the user has logged in or need not.
pub async fn resume(endpoint: &McpEndpoint, file: &TokenFile) -> Result<Option<AuthorizationManager>, McpError> {
    if endpoint.oauth.client_credentials {
        return with_client_credentials(endpoint, file).await.map(Some).map_err(failed);
    }
    let stored = file.read();
    let Some(credentials) = stored.credentials else { return Ok(None) };
    let resuming = async {
        let mut manager = manager(endpoint).await?;
        manager.set_metadata(manager.resolve_metadata_from_challenge(stored.challenge.as_deref()).await?.metadata);
        manager.set_credential_store(file.used.watching(file.clone()));
        if !manager.initialize_from_store().await? {
            return Ok(None);
        }
        if let Some(secret) = secret_of(endpoint).or(stored.client_secret) {
            let client = OAuthClientConfig::new(credentials.client_id, &endpoint.url).with_client_secret(secret);
            manager.configure_client(client)?;
        }
        Ok::<_, AuthError>(Some(manager))
    };
    resuming.await.map_err(failed)
}

fn secret_of(endpoint: &McpEndpoint) -> Option<String> {
    endpoint.oauth.client_secret.as_ref().map(Secret::expose).map(str::to_owned)
}

async fn with_client_credentials(endpoint: &McpEndpoint, file: &TokenFile) -> Result<AuthorizationManager, AuthError> {
    let config = ClientCredentialsConfig::ClientSecret {
        client_id: endpoint.oauth.client_id.clone().unwrap_or_default(),
        client_secret: secret_of(endpoint).unwrap_or_default(),
        scopes: Vec::new(),
        resource: Some(endpoint.url.clone()),
    };
    let mut manager = manager(endpoint).await?;
    manager.set_metadata(manager.resolve_metadata().await?.metadata);
    // The file belongs to the user's own login at this address.
    manager.set_credential_store(file.used.watching(InMemoryCredentialStore::new()));
    manager.configure_client_credentials(&config)?;
    manager.exchange_client_credentials(&config).await?;
    Ok(manager)
}

pub async fn run(endpoint: &McpEndpoint, file: TokenFile, page: oneshot::Sender<String>) -> Result<(), McpError> {
    if endpoint.oauth.client_credentials {
        return resume(endpoint, &file).await.map(drop);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, endpoint.oauth.callback_port.unwrap_or(0))).await;
    let listener = listener.map_err(|error| failed(format!("no port for the browser to come back to: {error}")))?;
    let origin = format!("http://{}", listener.local_addr().map_err(failed)?);
    let (session, secret) = begin(endpoint, &file, format!("{origin}{PATH}")).await.map_err(failed)?;
    let _ = page.send(session.get_authorization_url().to_owned());
    let target = await_browser(&listener).await.map_err(failed)?;
    session.handle_callback_url(&format!("{origin}{target}")).await.map_err(failed)?;
    file.change(|stored| stored.client_secret = secret).map_err(failed)
}

/// With the secret that a registration gave.
async fn begin(
    endpoint: &McpEndpoint,
    file: &TokenFile,
    redirect: String,
) -> Result<(AuthorizationSession, Option<String>), AuthError> {
    let (stored, mut manager) = (file.read(), manager(endpoint).await?);
    let metadata = manager.resolve_metadata_from_challenge(stored.challenge.as_deref()).await?.metadata;
    let takes_document = metadata.additional_fields.get("client_id_metadata_document_supported") == Some(&true.into());
    manager.set_metadata(metadata);
    manager.set_credential_store(file.used.watching(file.clone()));

    // A refusal names only the scope that is missing, and the new token must keep the others.
    let url = Url::parse(&endpoint.url).map_err(|error| AuthError::InternalError(error.to_string()))?;
    let wanted = stored.challenge.and_then(|challenge| WWWAuthenticateParams::parse(&challenge, &url).scope);
    let mut scopes = match wanted {
        Some(wanted) => wanted.split_whitespace().map(str::to_owned).collect(),
        None => manager.select_initial_scopes(&[]).await,
    };
    scopes.extend(stored.credentials.into_iter().flat_map(|credentials| credentials.granted_scopes));
    scopes.sort();
    scopes.dedup();

    let mut request = AuthorizationRequest::new(&redirect).with_scopes(&scopes);
    (request.client_id, request.client_secret) = (endpoint.oauth.client_id.clone(), secret_of(endpoint));
    request.client_metadata_url = endpoint.oauth.client_metadata_url.clone().filter(|_| takes_document);
    let mut registered_secret = None;
    // rmcp would register by itself, but would not tell us the secret.
    if request.client_id.is_none() && request.client_metadata_url.is_none() {
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
        let client = manager.register_client("magi", &redirect, &scopes).await?;
        registered_secret.clone_from(&client.client_secret);
        (request.client_id, request.client_secret) = (Some(client.client_id), client.client_secret);
    }
    Ok((AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)?, registered_secret))
}

/// The path and query that the browser comes back with. Browsers also open connections that they never use.
async fn await_browser(listener: &TcpListener) -> io::Result<String> {
    let mut visits = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => visits.push(visit(accepted?.0)),
            Some(target) = visits.next() => if let Some(target) = target {
                return Ok(target);
            },
        }
    }
}

async fn visit(mut stream: TcpStream) -> Option<String> {
    let line = std::pin::pin!(bounded_lines(&mut stream, MAX_REQUEST_LINE_BYTES)).next().await??;
    let target = str::from_utf8(&line).ok()?.split(' ').nth(1).filter(|target| target.starts_with(PATH))?;
    let _ = stream.write_all(THANKS).await;
    Some(target.to_owned())
}
