use ports::{Api, AssistantMessage, Image, Message, ModelEvent, ModelRequest, ModelSpec, Part, ProviderError, Quirk};
use ports::{Stop, ToolResult, Usage, UserContent};
use serde_json::Value;

use crate::{chat, gemini, messages, portable, responses};

/// One wire format.
pub trait Dialect: Send + Sync {
    fn route(&self, spec: &ModelSpec) -> String;

    /// The request with no history yet. Its last field is the array that the history is added to.
    fn envelope(&self, spec: &ModelSpec, request: ModelRequest<'_>) -> Value;

    fn assistant(&self, spec: &ModelSpec, message: &AssistantMessage) -> Vec<Value>;

    fn input(&self, spec: &ModelSpec, input: &Input<'_>) -> Vec<Value>;

    /// Whether an input is written differently while it is the newest.
    fn marks_newest(&self, _spec: &ModelSpec) -> bool {
        false
    }

    fn decoder(&self) -> Box<dyn Decoder>;
}

pub fn of(api: Api) -> &'static dyn Dialect {
    match api {
        Api::Chat => &chat::Chat,
        Api::Responses => &responses::Responses,
        Api::Messages => &messages::Messages,
        Api::Gemini => &gemini::Gemini,
    }
}

/// All that comes between two assistant messages. The APIs want it in one piece, results first.
pub struct Input<'a> {
    /// Each with the id that its call has on the wire.
    pub results: Vec<(String, &'a ToolResult)>,
    pub said: Vec<&'a UserContent>,
    pub is_newest: bool,
}

impl<'a> Input<'a> {
    pub fn new(spec: &ModelSpec, caller: Option<&AssistantMessage>, run: &'a [Message], is_newest: bool) -> Self {
        let is_own = caller.is_some_and(|caller| is_own(spec, caller));
        let mut input = Self { results: Vec::new(), said: Vec::new(), is_newest };
        for message in run {
            match message {
                Message::Tool(result) => input.results.push((portable::call_id(spec, is_own, &result.call_id), result)),
                Message::User(content) => input.said.push(content),
                Message::Assistant(_) => unreachable!("a run ends before the next assistant message"),
            }
        }
        input
    }
}

/// Whether `message` came from this very model, so that its native data may go back.
pub fn is_own(spec: &ModelSpec, message: &AssistantMessage) -> bool {
    message.origin.model == spec.id && message.origin.api == spec.endpoint.api
}

pub fn has(spec: &ModelSpec, quirk: Quirk) -> bool {
    spec.endpoint.quirks.contains(&quirk)
}

pub fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type, image.base64)
}

/// Turns the events of one stream into a reply.
pub trait Decoder: Send {
    /// Takes one event, and adds what there is to show of it to `shown`.
    fn take(&mut self, event: Value, shown: &mut Vec<ModelEvent>) -> Result<(), ProviderError>;

    fn progress(&self) -> Progress;

    /// Whether a bare `[DONE]` shows that the reply is whole.
    fn ends_at_done(&self) -> bool {
        false
    }

    fn finish(self: Box<Self>) -> Result<Decoded, ProviderError>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Partial,
    /// The reply is whole, though its usage may still follow.
    Whole,
    Ended,
}

#[derive(Debug, Default)]
pub struct Decoded {
    pub parts: Vec<Part>,
    pub stop: Stop,
    pub usage: Usage,
}

/// Reads fields that any server may leave out or set to null.
pub trait Lenient {
    fn text(&self) -> &str;
    fn count(&self) -> u64;
    fn items(&self) -> &[Value];
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}
