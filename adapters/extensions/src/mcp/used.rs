//! Remembers each OAuth token that this process has used. A server may quote one after its file has the next.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use ports::Secret;
use rmcp::transport::auth::{AuthError, CredentialRefreshGuard, CredentialStore, StoredCredentials};
use serde_json::json;

#[derive(Clone, Default)]
pub struct Used(Arc<Mutex<Vec<Secret>>>);

pub struct Watched<Store> {
    store: Store,
    used: Used,
}

pub fn tokens_in(credentials: &StoredCredentials) -> Vec<Secret> {
    let granted = json!(credentials.token_response);
    ["access_token", "refresh_token", "id_token"]
        .iter()
        .filter_map(|kind| granted[kind].as_str())
        .map(Secret::new)
        .collect()
}

impl Used {
    pub fn watching<Store>(&self, store: Store) -> Watched<Store> {
        Watched { store, used: self.clone() }
    }

    pub fn all(&self) -> Vec<Secret> {
        self.0.lock().expect("no holder panics").clone()
    }

    fn note(&self, credentials: &StoredCredentials) {
        let (mut tokens, mut used) = (tokens_in(credentials), self.0.lock().expect("no holder panics"));
        tokens.retain(|token| !used.contains(token));
        used.extend(tokens);
    }
}

#[async_trait]
impl<Store: CredentialStore> CredentialStore for Watched<Store> {
    /// Another process may have saved them.
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.store.load().await?.inspect(|credentials| self.used.note(credentials)))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.used.note(&credentials);
        self.store.save(credentials).await
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.store.clear().await
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        self.store.acquire_refresh_guard().await
    }
}
