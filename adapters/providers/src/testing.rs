//! Builders that the dialects' tests share.

use std::sync::Arc;

use bytes::Bytes;
use futures::{FutureExt, StreamExt, stream};
use ports::*;
use serde_json::{Value, json};

use crate::body::BodyCache;
use crate::dialect;

pub fn spec(api: Api, model: &str, quirks: &[Quirk]) -> ModelSpec {
    let endpoint = Endpoint {
        api,
        base_url: String::new(),
        key: None,
        auth: Auth::Bearer,
        headers: [].into(),
        quirks: quirks.into(),
    };
    ModelSpec {
        id: ModelId { provider: "p".into(), name: model.into() },
        endpoint,
        effort: None,
        max_output_tokens: None,
    }
}

pub fn setup() -> Arc<Setup> {
    let tool = ToolSpec { name: "read".into(), description: "Reads.".into(), parameters: json!({"type": "object"}) };
    Arc::new(Setup { system: "Be good.".into(), tools: vec![tool], ..Setup::default() })
}

pub fn user(text: &str) -> Message {
    Message::User(Arc::new(UserContent { text: text.into(), images: Vec::new() }))
}

pub fn assistant(by: &ModelSpec, parts: Vec<Part>) -> Message {
    let origin = Origin { model: by.id.clone(), api: by.endpoint.api };
    Message::Assistant(Arc::new(AssistantMessage { origin, parts, ..AssistantMessage::default() }))
}

pub fn call(id: &str, arguments: &str) -> Part {
    Part::Call(ToolCall { id: id.into(), tool: "read".into(), arguments: arguments.into(), native: None })
}

pub fn result(id: &str, content: &str) -> Message {
    Message::Tool(Arc::new(ToolResult { call_id: id.into(), content: content.into(), ..ToolResult::default() }))
}

pub fn image_result(id: &str) -> Message {
    let image = Some(Image { media_type: "image/png".into(), base64: "AA==".into() });
    Message::Tool(Arc::new(ToolResult {
        call_id: id.into(),
        content: "An image.".into(),
        image,
        ..ToolResult::default()
    }))
}

pub fn body(spec: &ModelSpec, messages: &[Message]) -> Value {
    let request = ModelRequest { session: &SessionId("s".into()), setup: &setup(), messages };
    serde_json::from_slice(&BodyCache::default().encode(dialect::of(spec.endpoint.api), spec, request)).unwrap()
}

pub fn play(api: Api, events: &[Value]) -> Result<AssistantMessage, ProviderError> {
    let text: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    play_bytes(api, &[text.as_bytes()]).1
}

/// What was shown, and how the stream ended.
pub fn play_bytes(api: Api, chunks: &[&[u8]]) -> (Vec<ModelEvent>, Result<AssistantMessage, ProviderError>) {
    let chunks: Vec<std::io::Result<Bytes>> = chunks.iter().map(|chunk| Ok(Bytes::copy_from_slice(chunk))).collect();
    let events = crate::stream::decode(stream::iter(chunks), dialect::of(api).decoder(), Origin::default());
    let mut events: Vec<_> = events.collect().now_or_never().unwrap();
    let ending = events.pop().unwrap().map(|last| match last {
        ModelEvent::Done(message) => message,
        other => panic!("the stream ended with {other:?}"),
    });
    (events.into_iter().map(Result::unwrap).collect(), ending)
}
