//! The service's end of a connection.

use futures::StreamExt;
use futures::channel::mpsc;
use ports::wire::{Capabilities, Link, Outbound, Request};
use ports::{EngineError, ErrorKind};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::lines::write_lines;
use support::bounded_lines;

/// Room for the largest prompt, however it is escaped.
pub(crate) const MAX_REQUEST_BYTES: usize = 64 << 20;

/// The link for the service, and the job of writing to the client, which ends when the service lets the link go.
pub fn link(
    reader: impl AsyncRead + Send + Unpin + 'static,
    writer: impl AsyncWrite + Unpin,
    capabilities: Capabilities,
) -> (Link, impl Future<Output = ()>) {
    let (outbound, messages) = mpsc::channel(Link::BACKLOG);
    let inbound = bounded_lines(reader, MAX_REQUEST_BYTES).map(decode).boxed();
    (Link { capabilities, inbound, outbound }, async { drop(write_lines(messages.map(encode), writer).await) })
}

fn decode(line: Option<Vec<u8>>) -> Result<Request, (Option<u64>, EngineError)> {
    let error = |message: String| EngineError { kind: ErrorKind::Protocol, message };
    let line = line.ok_or_else(|| (None, error("the line is over the limit of 64 MiB".to_owned())))?;
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
    let id = || serde_json::from_slice::<Value>(line).ok()?["id"].as_u64();
    serde_json::from_slice(line).map_err(|cause| (id(), error(format!("the line is not a request: {cause}"))))
}

fn encode(message: Outbound) -> Vec<u8> {
    serde_json::to_vec(&message).unwrap_or_else(|cause| {
        let id = if let Outbound::Result { id, .. } = message { Some(id) } else { None };
        encode(Outbound::Error { id, error: EngineError::failed(cause.to_string()) })
    })
}
