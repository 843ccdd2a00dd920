//! Language servers, as far as they find errors.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use crate::Pipes;

#[cfg_attr(feature = "mock", mockall::automock)]
pub trait LanguageClient: Send + Sync {
    /// The handshake goes on in the background. `options` are the server's own settings.
    fn connect(&self, pipes: Pipes, root: &Path, options: &Value) -> Arc<dyn LanguageServer>;
}

/// Dropping it ends the server.
#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait LanguageServer: Send + Sync {
    /// The errors that the file would have with this text. It waits for as long as the server takes, and fails only if
    /// the server has gone.
    async fn errors(&self, source: SourceFile) -> Result<Vec<CodeError>, String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: PathBuf,
    /// The protocol's name for it, such as `rust`.
    pub language: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeError {
    /// From 1.
    pub line: usize,
    pub message: String,
}
