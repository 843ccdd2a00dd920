//! Reads server-sent events into a reply, the same way for every dialect.

use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use ports::{AssistantMessage, Fault, ModelEvent, ModelStream, Origin, ProviderError, Stop};
use serde_json::Value;
use sse_stream::{Sse, SseByteStream};

use crate::dialect::{Decoded, Decoder, Progress};
use crate::failure;
use support::root_cause;

const MAX_STREAM_BYTES: usize = 256 << 20;
const KEPT_START_BYTES: usize = 4096;
/// How long the rest of a finished stream may take before its connection is given up.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

pub fn decode<E: Error + Send + Sync + 'static>(
    body: impl Stream<Item = Result<Bytes, E>> + Send + 'static,
    decoder: Box<dyn Decoder>,
    origin: Origin,
) -> ModelStream {
    let received = Arc::<Mutex<Received>>::default();
    let shared = received.clone();
    let bounded = body.map(move |chunk| {
        let chunk = chunk.map_err(|error| std::io::Error::other(root_cause(&error)))?;
        let Received { start, total } = &mut *shared.lock().expect("no holder panics");
        start.extend(chunk.iter().take(KEPT_START_BYTES - start.len()));
        *total += chunk.len();
        if *total > MAX_STREAM_BYTES {
            Err(std::io::ErrorKind::FileTooLarge.into())
        } else {
            Ok::<_, std::io::Error>(chunk)
        }
    });
    // Some servers leave out the blank line that ends the last event.
    let closed = bounded.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]));
    let reading = Reading { events: SseByteStream::new(closed).boxed(), decoder, origin, received, has_events: false };
    stream::unfold(Some(reading), async |reading| Some(reading?.next().await)).flat_map(stream::iter).boxed()
}

struct Reading {
    events: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    decoder: Box<dyn Decoder>,
    origin: Origin,
    received: Arc<Mutex<Received>>,
    has_events: bool,
}

#[derive(Default)]
struct Received {
    /// The first bytes, in case they are no event stream at all.
    start: Vec<u8>,
    total: usize,
}

type Shown = Vec<Result<ModelEvent, ProviderError>>;

impl Reading {
    async fn next(mut self) -> (Shown, Option<Self>) {
        let mut shown = Vec::new();
        let taken = match self.events.next().await {
            Some(Ok(event)) => self.take(event, &mut shown),
            _ if self.decoder.progress() == Progress::Whole => Ok(true),
            _ if self.received.lock().expect("no holder panics").total > MAX_STREAM_BYTES => {
                Err(ProviderError::new(Fault::Endless, "the reply passed the limit of 256 MiB"))
            }
            Some(Err(error)) => Err(cut(&format!("the stream broke: {}", root_cause(&error)))),
            None => Err(self.early_end()),
        };
        let mut shown: Shown = shown.into_iter().map(Ok).collect();
        match taken {
            Ok(false) => return (shown, Some(self)),
            Ok(true) => shown.push(self.finish().map(ModelEvent::Done)),
            Err(error) => shown.push(Err(error)),
        }
        (shown, None)
    }

    /// Whether the stream has ended well.
    fn take(&mut self, event: Sse, shown: &mut Vec<ModelEvent>) -> Result<bool, ProviderError> {
        let data = event.data.as_deref().unwrap_or_default().trim();
        self.has_events |= !data.is_empty();
        if data == "[DONE]" {
            let is_whole = self.decoder.ends_at_done() || self.decoder.progress() == Progress::Whole;
            return if is_whole { Ok(true) } else { Err(self.early_end()) };
        }
        let is_error = event.event.as_deref() == Some("error");
        if !data.starts_with('{') {
            return if is_error { Err(failure::in_stream(&data.into())) } else { Ok(false) };
        }
        let value: Value =
            serde_json::from_str(data).map_err(|error| cut(&format!("an event was damaged: {error}")))?;
        if is_error || value["type"] == "error" || !value["error"].is_null() {
            return Err(failure::in_stream(&value));
        }
        self.decoder.take(value, shown)?;
        Ok(self.decoder.progress() == Progress::Ended)
    }

    fn early_end(&self) -> ProviderError {
        let start = &self.received.lock().expect("no holder panics").start;
        match serde_json::from_slice::<Value>(start) {
            Ok(body) if !body["error"].is_null() => failure::in_stream(&body),
            _ if !self.has_events && matches!(start.trim_ascii().first(), Some(b'<' | b'{')) => {
                ProviderError::new(Fault::NotFound, "the answer was not an event stream")
            }
            _ => cut("the stream ended before the reply did"),
        }
    }

    fn finish(self) -> Result<AssistantMessage, ProviderError> {
        // Read to its end, the connection serves the next request too.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(tokio::time::timeout(
                DRAIN_LIMIT,
                self.events.take_while(|event| std::future::ready(event.is_ok())).count(),
            ));
        }
        let Decoded { parts, stop, usage } = self.decoder.finish()?;
        if stop == Stop::Length && parts.is_empty() && usage.output == 0 {
            return Err(ProviderError::new(Fault::Overflow, "no room was left for a reply"));
        }
        Ok(AssistantMessage { origin: self.origin, parts, stop, usage })
    }
}

fn cut(message: &str) -> ProviderError {
    ProviderError::new(Fault::Transient, message)
}

#[cfg(test)]
mod tests {
    use ports::Api;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::play_bytes;

    const STREAMS: [(Api, &str); 4] = [
        (
            Api::Gemini,
            "data: {\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"这个🙂\"}]}}]}\r\n\r\ndata: {\"candidates\":[{\"finishReason\":\"STOP\"}]}",
        ),
        (
            Api::Chat,
            ": keep-alive\r\n\r\ndata: {\"choices\":[{\"delta\":{\"content\":\"这个🙂\"}}]}\r\n\r\n\
             data: {\"choices\":[{\"finish_reason\":\"stop\"}]}",
        ),
        (
            Api::Responses,
            "data: {\"type\":\"response.output_text.delta\",\"delta\":\"这个🙂\"}\n\ndata: {\"type\":\"response.completed\"}",
        ),
        (
            Api::Messages,
            "event: ping\ndata: {\"type\":\"ping\"}\n\n\
             data: {\"type\":\"content_block_start\",\"index\":0,\"content_block\":{\"type\":\"text\",\"text\":\"这个🙂\"}}\n\n\
             data: {\"type\":\"message_stop\"}",
        ),
    ];

    #[test]
    fn an_answer_that_is_no_stream_is_explained_and_not_retried() {
        let fault = |body: &str| play_bytes(Api::Chat, &[body.as_bytes()]).1.unwrap_err().fault;
        assert_eq!(fault("<!doctype html>\n<p>Sign in"), Fault::NotFound);
        assert_eq!(fault(r#"{"error":{"code":"insufficient_quota"}}"#), Fault::NoCredit);
        assert_eq!(fault(""), Fault::Transient);
    }

    #[test]
    fn a_reply_past_the_limit_is_not_asked_for_again() {
        assert_eq!(play_bytes(Api::Chat, &[&vec![0; MAX_STREAM_BYTES + 1]]).1.unwrap_err().fault, Fault::Endless);
    }

    proptest! {
        #[test]
        fn a_stream_split_anywhere_reads_the_same_and_one_cut_anywhere_is_retried(api in 0..4usize, size in 1..40usize, cut in 0.0..1.0) {
            let (api, stream) = (STREAMS[api].0, STREAMS[api].1.as_bytes());
            let (shown, reply) = play_bytes(api, &stream.chunks(size).collect::<Vec<_>>());
            prop_assert_eq!(shown, [ModelEvent::Text("这个🙂".into())]);
            prop_assert_eq!(reply.unwrap().text(), "这个🙂");

            let (_, reply) = play_bytes(api, &[&stream[..(stream.len() as f64 * cut) as usize]]);
            prop_assert_eq!(reply.unwrap_err().fault, Fault::Transient);
        }
    }
}
