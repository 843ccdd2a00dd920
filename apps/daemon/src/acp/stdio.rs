//! The lines that the editor sends and gets.

use std::io;
use std::sync::LazyLock;

use futures::stream::BoxStream;
use futures::{Sink, StreamExt};
use serde_json::json;
use tokio::io::{AsyncWriteExt, Stdout};
use tokio::sync::Mutex;

const MAX_LINE_BYTES: usize = 64 << 20;
const INVALID_REQUEST: i32 = -32600;

pub fn incoming() -> BoxStream<'static, io::Result<String>> {
    let text = async |line: Option<Vec<u8>>| match line {
        Some(line) => Some(Ok(String::from_utf8_lossy(&line).into_owned())),
        None => {
            let error = json!({"code": INVALID_REQUEST, "message": "the line is over the limit of 64 MiB"});
            write(json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string()).await.err().map(Err)
        }
    };
    wiring::bounded_lines(tokio::io::stdin(), MAX_LINE_BYTES).filter_map(text).boxed()
}

pub fn outgoing() -> impl Sink<String, Error = io::Error> + Send + Unpin + 'static {
    Box::pin(futures::sink::unfold((), |(), line| write(line)))
}

async fn write(line: String) -> io::Result<()> {
    static STDOUT: LazyLock<Mutex<Stdout>> = LazyLock::new(|| Mutex::new(tokio::io::stdout()));
    let mut stdout = STDOUT.lock().await;
    stdout.write_all((line + "\n").as_bytes()).await?;
    stdout.flush().await
}
