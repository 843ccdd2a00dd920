//! A server that is our child, and speaks in lines of JSON.

use std::sync::Arc;

use futures::channel::mpsc::UnboundedSender;
use futures::lock::Mutex;
use futures::stream::BoxStream;
use futures::{SinkExt, StreamExt, future, stream};
use ports::{Mask, McpError, Pipes};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::{ClientLifecycleMode, serve_client_with_lifecycle};
use serde_json::json;
use support::bounded_lines;

use super::{Handler, Handshake, Peer, Service, greet};
use crate::child::output_of;

const MAX_MESSAGE_BYTES: usize = 32 << 20;

pub async fn connect(name: &str, Pipes { input, events }: Pipes, mask: Mask) -> Result<(Service, Peer), McpError> {
    let (output, last_words) = output_of(name, events);
    let (name, epitaph) = (name.to_owned(), last_words.clone());
    // Whoever waits for an answer that is too long must hear of it, so the connection ends there.
    let lines = bounded_lines(output, MAX_MESSAGE_BYTES).take_while(move |line| {
        if line.is_none() {
            epitaph.add(b"\nits message was over the limit of 32 MiB");
        }
        future::ready(line.is_some())
    });
    let messages = lines.filter_map(move |line| future::ready(line.and_then(|line| message(&name, &line, &mask))));
    let messages = Arc::new(Mutex::new(messages.fuse().boxed()));

    greet(Peer::Child(last_words), |lifecycle| handshake(input.clone(), messages.clone(), lifecycle)).await
}

/// A failed one leaves the server's pipes open for another.
fn handshake(
    input: UnboundedSender<Vec<u8>>,
    messages: Arc<Mutex<BoxStream<'static, ServerJsonRpcMessage>>>,
    lifecycle: ClientLifecycleMode,
) -> Handshake {
    let incoming = stream::unfold(messages, |messages| async move {
        let message = messages.lock().await.next().await?;
        Some((message, messages))
    });
    // A dead server is found out by the end of its output, which comes with its last words.
    let outgoing = futures::sink::drain().with(move |message: ClientJsonRpcMessage| {
        let _ = input.unbounded_send(format!("{}\n", json!(message)).into_bytes());
        future::ready(Ok::<_, std::convert::Infallible>(()))
    });
    Box::pin(serve_client_with_lifecycle(Handler::default(), (outgoing, Box::pin(incoming)), lifecycle))
}

/// Servers print log lines among their messages, and do not always end them.
fn message(server: &str, line: &[u8], mask: &Mask) -> Option<ServerJsonRpcMessage> {
    let start = line.iter().position(|byte| *byte == b'{');
    let message = start.and_then(|start| serde_json::from_slice(&line[start..]).ok());
    if message.is_none() {
        // Cut only once it is masked, or half a secret could survive.
        let start: String = mask(&String::from_utf8_lossy(line)).chars().take(300).collect();
        tracing::warn!(server, "skipped a line that is no message: {}", start.escape_debug());
    }
    message
}
