//! The lines that the editor sends and gets.

use std::io;

use agent_client_protocol::Lines;
use futures::channel::mpsc;
use futures::{Sink, SinkExt, Stream, StreamExt, future};
use serde_json::json;

const MAX_LINE_BYTES: usize = 64 << 20;
const INVALID_REQUEST: i32 = -32600;

/// With the job of writing, which ends once the lines are dropped.
pub fn open() -> (
    Lines<impl Sink<String, Error = io::Error>, impl Stream<Item = io::Result<String>>>,
    impl Future<Output = io::Result<()>>,
) {
    let (outgoing, written) = mpsc::unbounded();
    let refusals = outgoing.clone();
    let incoming = wiring::bounded_lines(tokio::io::stdin(), MAX_LINE_BYTES).filter_map(move |line| {
        if line.is_none() {
            let error = json!({"code": INVALID_REQUEST, "message": "the line is over the limit of 64 MiB"});
            let _ = refusals.unbounded_send(json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string());
        }
        future::ready(line.map(|line| Ok(String::from_utf8_lossy_owned(line))))
    });
    let writing = wiring::write_lines(written.map(String::into_bytes), tokio::io::stdout());
    (Lines::new(outgoing.sink_map_err(io::Error::other), incoming), writing)
}
