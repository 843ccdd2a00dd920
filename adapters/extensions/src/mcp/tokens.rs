//! OAuth tokens: a private file for each server's address, so that a token goes to no other.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use ports::{FileError, Secret};
use rmcp::transport::auth::{AuthError, CredentialRefreshGuard, CredentialStore, StoredCredentials};
use serde::{Deserialize, Serialize};
use support::{lock_file, name_for, read_protected, write_private};

use super::used::{Used, tokens_in};

const MAX_BYTES: u64 = 1 << 20;

pub struct Tokens {
    folder: PathBuf,
    used: Used,
}

#[derive(Clone)]
pub struct TokenFile {
    folder: PathBuf,
    name: String,
    pub used: Used,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    pub credentials: Option<StoredCredentials>,
    /// What the server gave us when we registered. A refresh needs it.
    pub client_secret: Option<String>,
    /// The `WWW-Authenticate` of the last refusal.
    pub challenge: Option<String>,
}

impl Tokens {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("mcp"), used: Used::default() }
    }

    pub fn of(&self, url: &str) -> TokenFile {
        self.file(format!("{}.json", name_for(Path::new(url))))
    }

    fn file(&self, name: String) -> TokenFile {
        TokenFile { folder: self.folder.clone(), name, used: self.used.clone() }
    }

    pub fn secrets(&self) -> Vec<Secret> {
        let names = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let names = names.filter_map(|name| name.into_string().ok()).filter(|name| name.ends_with(".json"));
        let of_file = |name| {
            let Stored { credentials, client_secret, .. } = self.file(name).read();
            credentials.iter().flat_map(tokens_in).chain(client_secret.map(Secret::new)).collect::<Vec<_>>()
        };
        names.flat_map(of_file).chain(self.used.all()).collect()
    }
}

impl TokenFile {
    /// What cannot be read only takes a new login.
    pub fn read(&self) -> Stored {
        let bytes = read_protected(&self.folder.join(&self.name), MAX_BYTES).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn change(&self, change: impl FnOnce(&mut Stored)) -> Result<(), AuthError> {
        let write = || -> Result<(), FileError> {
            // Without the lock, this could put back a refresh token that another session has just replaced.
            let (_lock, mut stored) = (lock_file(&self.folder.join("lock"))?, self.read());
            change(&mut stored);
            write_private(&self.folder.join(&self.name), &serde_json::to_vec(&stored).expect("a token has string keys"))
        };
        write().map_err(|error| AuthError::InternalError(format!("the token could not be stored: {error}")))
    }

    pub fn note_challenge(&self, challenge: &str) {
        // Without it, a login falls back on what the server's metadata says.
        let _ = self.change(|stored| stored.challenge = Some(challenge.to_owned()));
    }

    pub fn delete(&self) {
        let _ = std::fs::remove_file(self.folder.join(&self.name));
    }
}

#[async_trait]
impl CredentialStore for TokenFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read().credentials)
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.change(|stored| stored.credentials = Some(credentials))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.change(|stored| stored.credentials = None)
    }

    /// A refresh token may work only once, so two sessions must not use it at the same time.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let path = self.folder.join(format!("{}.lock", self.name));
        let locking = tokio::task::spawn_blocking(move || lock_file(&path).ok());
        Ok(locking.await.ok().flatten().map(CredentialRefreshGuard::new))
    }
}
