//! As much of the Language Server Protocol as it takes to learn a file's errors.
//!
//! A file is open only while it is checked, so the server goes by the disk for all the others.

mod connection;
mod framing;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use ports::{CodeError, LanguageClient, LanguageServer, Pipes, SourceFile};
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use connection::{Answer, Connection};

/// A server that pushes may tell of syntax first and of types later, and never says that it is done.
const QUIET: Duration = Duration::from_millis(300);
const RETRY_PAUSE: Duration = Duration::from_millis(50);
/// The request was overtaken by the server's own work, and may be sent again.
const OVERTAKEN: [i64; 3] = [-32800, -32801, -32802];
const SEVERITY_ERROR: u64 = 1;

pub struct Lsp;

struct Server {
    connection: Arc<Connection>,
    /// Whether it answers requests for diagnostics.
    handshake: Shared<BoxFuture<'static, Result<bool, String>>>,
    /// One file at a time, since a pushed answer does not always say which text it is for.
    checking: tokio::sync::Mutex<()>,
    version: AtomicI64,
}

fn uri(path: &Path) -> String {
    Url::from_file_path(path).map_or_default(String::from)
}

impl LanguageClient for Lsp {
    fn connect(&self, pipes: Pipes, root: &Path, options: &Value) -> Arc<dyn LanguageServer> {
        let folders = json!([{"uri": uri(root), "name": root.file_name().unwrap_or_default().to_string_lossy()}]);
        let capabilities = json!({
            "textDocument": {"publishDiagnostics": {"versionSupport": true}, "diagnostic": {}},
            "window": {"workDoneProgress": true},
            "workspace": {"configuration": true},
            "experimental": {"serverStatusNotification": true},
        });
        // In the sandbox our process id means nothing, and a server that cannot find it exits.
        let introduction = json!({
            "processId": null,
            "rootUri": uri(root),
            "workspaceFolders": folders,
            "capabilities": capabilities,
            "initializationOptions": options,
        });
        let connection = Arc::new(Connection::open(pipes, options.clone()));
        let own = connection.clone();
        let handshake = async move {
            let result =
                own.request("initialize", introduction).await?.map_err(|error| error["message"].to_string())?;
            // It loads the project before it first says so, and until then finds no error anywhere.
            if result["serverInfo"]["name"] == "rust-analyzer" {
                own.expect_loading();
            }
            own.notify("initialized", json!({}));
            Ok(!result["capabilities"]["diagnosticProvider"].is_null())
        };
        let (checking, version) = Default::default();
        Arc::new(Server { connection, handshake: handshake.boxed().shared(), checking, version })
    }
}

/// Closes the file, also when the caller stops waiting.
struct Opened<'a>(&'a Connection, Value);

impl Drop for Opened<'_> {
    fn drop(&mut self) {
        self.0.notify("textDocument/didClose", self.1.take());
    }
}

#[async_trait]
impl LanguageServer for Server {
    async fn errors(&self, SourceFile { path, language, text }: SourceFile) -> Result<Vec<CodeError>, String> {
        let (answers_requests, _turn) = (self.handshake.clone().await?, self.checking.lock().await);
        let (connection, uri, version) = (&*self.connection, uri(&path), self.version.fetch_add(1, Relaxed) + 1);
        let changes = [1, 2].map(|created_or_changed| json!({"uri": uri, "type": created_or_changed}));
        connection.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
        if !answers_requests {
            // Once this is refused, whatever the last file's closing set off has arrived.
            let _ = timeout(QUIET, connection.request("$/magi/flush", json!({}))).await;
        }
        connection.listen_for(&path, version);
        let document = json!({"uri": uri, "languageId": language, "version": version, "text": text});
        connection.notify("textDocument/didOpen", json!({"textDocument": document}));
        let opened = Opened(connection, json!({"textDocument": {"uri": uri}}));
        let diagnostics = if answers_requests { self.pull(&opened.1).await? } else { self.await_push().await? };
        Ok(diagnostics.as_array().into_iter().flatten().filter_map(error).collect())
    }
}

impl Server {
    async fn pull(&self, document: &Value) -> Result<Value, String> {
        loop {
            self.connection.until(|heard| heard.is_at_rest()).await?;
            let answer: Answer = self.connection.request("textDocument/diagnostic", document.clone()).await?;
            match answer {
                Ok(mut report) => return Ok(report.get_mut("items").map_or_default(Value::take)),
                Err(error) if OVERTAKEN.iter().any(|code| error["code"] == *code) => {
                    tokio::time::sleep(RETRY_PAUSE).await
                }
                Err(error) => return Err(format!("it refused: {}", error["message"])),
            }
        }
    }

    async fn await_push(&self) -> Result<Value, String> {
        let mut latest = self.connection.take_pushed().await?;
        while let Ok(later) = timeout(QUIET, self.connection.take_pushed()).await {
            latest = later?;
        }
        Ok(latest)
    }
}

fn error(diagnostic: &Value) -> Option<CodeError> {
    let is_error = diagnostic["severity"].as_u64().is_none_or(|severity| severity == SEVERITY_ERROR);
    let line = diagnostic["range"]["start"]["line"].as_u64().filter(|_| is_error)? as usize + 1;
    Some(CodeError { line, message: diagnostic["message"].as_str()?.to_owned() })
}
