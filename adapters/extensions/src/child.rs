//! Reads a server that runs as our child.

use std::io;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::StreamExt;
use ports::{Exit, ShellEvent, ShellStream};
use tokio::io::AsyncBufRead;
use tokio_util::io::StreamReader;

const KEPT_BYTES: usize = 600;

/// The end of what it wrote to stderr, which is usually why it died.
#[derive(Clone, Default)]
pub struct LastWords(Arc<Mutex<(Vec<u8>, Option<Exit>)>>);

impl LastWords {
    pub fn add(&self, bytes: &[u8]) {
        let (words, _) = &mut *self.0.lock().expect("no holder panics");
        words.extend_from_slice(bytes);
        words.drain(..words.len().saturating_sub(KEPT_BYTES));
    }

    pub fn obituary(&self) -> String {
        let (words, exit) = &*self.0.lock().expect("no holder panics");
        let ending = match exit {
            Some(Exit::Code(code)) => format!("it exited with code {code}"),
            Some(Exit::Signal(signal)) => format!("it was killed by signal {signal}"),
            _ => "the connection ended".to_owned(),
        };
        // A word that was cut may be the end of a secret, which no mask would know.
        let cut = if words.len() < KEPT_BYTES {
            0
        } else {
            words.iter().take_while(|byte| !byte.is_ascii_whitespace()).count()
        };
        match String::from_utf8_lossy(&words[cut..]).trim() {
            "" => ending,
            words => format!("{ending}: {words}"),
        }
    }
}

/// Its standard output. Dropping that ends it.
pub fn output_of(name: &str, events: ShellStream) -> (impl AsyncBufRead + Send + Unpin + use<>, LastWords) {
    let (name, last_words) = (name.to_owned(), LastWords::default());
    let kept = last_words.clone();
    let output = events.map(move |event| {
        match event {
            ShellEvent::Output(bytes) => return io::Result::Ok(Bytes::from(bytes)),
            ShellEvent::Complaint(bytes) => {
                tracing::debug!(server = name, "{}", bytes.escape_ascii());
                kept.add(&bytes);
            }
            ShellEvent::Exited(exit) => kept.0.lock().expect("no holder panics").1 = Some(exit),
        }
        Ok(Bytes::new())
    });
    (StreamReader::new(output), last_words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_words_begin_with_a_whole_word() {
        let (last_words, rest) = (LastWords::default(), "x".repeat(KEPT_BYTES - 10));
        last_words.add(b"key sk-0123456789abcdef ");
        assert_eq!(last_words.obituary(), "the connection ended: key sk-0123456789abcdef");
        last_words.add(rest.as_bytes());
        assert_eq!(last_words.obituary(), format!("the connection ended: {rest}"));
    }
}
