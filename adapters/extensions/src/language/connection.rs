//! JSON-RPC with one language server, and what it has said unasked.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures::channel::mpsc::UnboundedSender;
use ports::Pipes;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use url::Url;

use super::framing::{self, End};
use crate::child::output_of;

/// A result, or the protocol's error object.
pub type Answer = Result<Value, Value>;

pub struct Connection {
    input: UnboundedSender<Vec<u8>>,
    heard: watch::Sender<Heard>,
    last_id: AtomicU64,
    reader: JoinHandle<()>,
}

#[derive(Default)]
pub struct Heard {
    answers: HashMap<u64, Answer>,
    /// The tokens of its work in progress.
    working: HashSet<String>,
    is_loading: bool,
    /// The file and the version whose diagnostics are wanted.
    wanted: (PathBuf, i64),
    pushed: Option<Value>,
    obituary: Option<String>,
}

impl Connection {
    pub fn open(Pipes { input, events }: Pipes, options: Value) -> Self {
        let (heard, (mut output, last_words)) = (watch::Sender::default(), output_of("language server", events));
        let (own, replies): (watch::Sender<Heard>, _) = (heard.clone(), input.clone());
        let reader = tokio::spawn(async move {
            let obituary = loop {
                let message = match framing::read(&mut output).await {
                    Ok(message) => message,
                    Err(End::Closed) => break last_words.obituary(),
                    Err(End::TooLong) => break "its message was over the limit of 64 MiB".to_owned(),
                };
                match (message.get("id"), message.get("method")) {
                    (Some(id), Some(_)) => {
                        let reply = json!({"jsonrpc": "2.0", "id": id, "result": result_for(&message, &options)});
                        let _ = replies.unbounded_send(framing::framed(&reply));
                    }
                    _ => own.send_modify(|heard| heard.take(message)),
                }
            };
            own.send_modify(|heard| heard.obituary = Some(obituary));
        });
        Self { input, heard, last_id: AtomicU64::new(0), reader }
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub async fn request(&self, method: &str, params: Value) -> Result<Answer, String> {
        let id = self.last_id.fetch_add(1, Relaxed) + 1;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        self.until(|heard| heard.answers.contains_key(&id)).await?;
        Ok(self.change(|heard| heard.answers.remove(&id)).unwrap_or(Ok(Value::Null)))
    }

    pub fn expect_loading(&self) {
        self.change(|heard| heard.is_loading = true);
    }

    pub fn listen_for(&self, path: &Path, version: i64) {
        self.change(|heard| (heard.wanted, heard.pushed) = ((path.to_owned(), version), None));
    }

    pub async fn take_pushed(&self) -> Result<Value, String> {
        self.until(|heard| heard.pushed.is_some() && heard.is_at_rest()).await?;
        Ok(self.change(|heard| heard.pushed.take()).unwrap_or_default())
    }

    /// Fails if the server goes first.
    pub async fn until(&self, holds: impl Fn(&Heard) -> bool) -> Result<(), String> {
        let mut news = self.heard.subscribe();
        let heard = news.wait_for(|heard| holds(heard) || heard.obituary.is_some()).await;
        let heard = heard.expect("the sender is our own");
        heard.obituary.clone().filter(|_| !holds(&heard)).map_or(Ok(()), Err)
    }

    fn change<T: Default>(&self, change: impl FnOnce(&mut Heard) -> T) -> T {
        let mut result = T::default();
        self.heard.send_modify(|heard| result = change(heard));
        result
    }

    fn send(&self, message: Value) {
        // The reader finds out if it has gone.
        let _ = self.input.unbounded_send(framing::framed(&message));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

impl Heard {
    pub fn is_at_rest(&self) -> bool {
        !self.is_loading && self.working.is_empty()
    }

    fn take(&mut self, mut message: Value) {
        let mut params = message["params"].take();
        match (message["method"].as_str(), message["id"].as_u64()) {
            (None, Some(id)) => {
                let answer = if message["error"].is_null() {
                    Ok(message["result"].take())
                } else {
                    Err(message["error"].take())
                };
                self.answers.insert(id, answer);
            }
            (Some("$/progress"), _) if params["value"]["kind"] == "begin" => {
                _ = self.working.insert(params["token"].to_string())
            }
            (Some("$/progress"), _) if params["value"]["kind"] == "end" => {
                _ = self.working.remove(&params["token"].to_string())
            }
            (Some("experimental/serverStatus"), _) => self.is_loading = params["quiescent"] != true,
            (Some("textDocument/publishDiagnostics"), _) => {
                // Servers differ in which characters they escape.
                let path = params["uri"].as_str().and_then(|uri| Url::parse(uri).ok()?.to_file_path().ok());
                let (wanted, version) = &self.wanted;
                if path.as_ref() == Some(wanted) && params["version"].as_i64().is_none_or(|own| own == *version) {
                    self.pushed = Some(params["diagnostics"].take());
                }
            }
            _ => {}
        }
    }
}

/// It gets its settings. Whatever else it asks is acknowledged, and not done.
fn result_for(request: &Value, options: &Value) -> Value {
    let section = |item: &Value| {
        let path = item["section"].as_str().unwrap_or_default().split('.').filter(|name| !name.is_empty());
        Some(path.fold(options, |parent, name| &parent[name]))
            .filter(|found| !found.is_null())
            .unwrap_or(options)
            .clone()
    };
    match request["params"]["items"].as_array() {
        Some(items) if request["method"] == "workspace/configuration" => items.iter().map(section).collect(),
        _ => Value::Null,
    }
}
