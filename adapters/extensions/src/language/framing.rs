//! Each message follows a header that gives its length.

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_HEADER_BYTES: u64 = 4096;
const MAX_MESSAGE_BYTES: usize = 64 << 20;

pub fn framed(message: &Value) -> Vec<u8> {
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

#[derive(Debug, PartialEq)]
pub enum End {
    Closed,
    TooLong,
}

/// Stray lines and bodies that are no JSON object are skipped.
pub async fn read(output: &mut (impl AsyncBufRead + Unpin)) -> Result<Value, End> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        let Ok(1..) = output.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await else { return Err(End::Closed) };
        let line = String::from_utf8_lossy(line.trim_ascii()).to_lowercase();
        if let Some((_, number)) = line.split_once("content-length:") {
            length = number.trim().parse::<usize>().ok();
        } else if let Some(length) = length.take_if(|_| line.is_empty()) {
            if length > MAX_MESSAGE_BYTES {
                return Err(End::TooLong);
            }
            let mut body = vec![0; length];
            output.read_exact(&mut body).await.or(Err(End::Closed))?;
            if let Ok(message @ Value::Object(_)) = serde_json::from_slice(&body) {
                return Ok(message);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_message_past_the_limit_is_refused_by_its_header() {
        assert_eq!(read(&mut &b"Content-Length: 67108865\r\n\r\n"[..]).now_or_never(), Some(Err(End::TooLong)));
    }

    proptest! {
        #[test]
        fn messages_survive_noise_and_any_size_of_read(pieces in prop::collection::vec(("[a-z \n]*", ".*"), 0..5), size in 1..40usize) {
            let bytes = pieces.iter().flat_map(|(noise, text)| [noise.clone().into_bytes(), framed(&json!({"text": text}))]);
            let bytes = bytes.collect::<Vec<_>>().concat();
            let mut output = tokio::io::BufReader::with_capacity(size, &bytes[..]);
            let read: Vec<_> = std::iter::from_fn(|| read(&mut output).now_or_never().unwrap().ok()).collect();
            prop_assert_eq!(read, pieces.iter().map(|(_, text)| json!({"text": text})).collect::<Vec<_>>());
        }
    }
}
