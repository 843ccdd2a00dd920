use ports::{Fault, ModelEvent, Part, ProviderError, Stop, ToolCall, Usage};
use serde_json::{Map, Value};

use crate::dialect::{Decoded, Decoder, Lenient, Progress};

#[derive(Default)]
pub struct MessagesDecoder {
    blocks: Vec<Block>,
    /// The counts are cumulative, so the latest of each is the total.
    usage: Map<String, Value>,
    /// The `delta` of the last `message_delta`.
    ending: Value,
    progress: Progress,
}

struct Block {
    index: u64,
    start: Value,
    /// Text, thinking or argument JSON, by the block's type.
    body: String,
    signature: String,
}

impl Decoder for MessagesDecoder {
    fn take(&mut self, mut event: Value, shown: &mut Vec<ModelEvent>) -> Result<(), ProviderError> {
        let index = event["index"].count();
        match event["type"].text() {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => {
                let start = event["content_block"].take();
                let mut block = Block { index, start: Value::Null, body: String::new(), signature: String::new() };
                let grown = block.grow(&start);
                shown.push(start["name"].as_str().map_or(grown, |name| ModelEvent::CallStarted(name.into())));
                self.blocks.push(Block { start, ..block });
            }
            "content_block_delta" => {
                let block = self.blocks.iter_mut().rfind(|block| block.index == index);
                let block =
                    block.ok_or_else(|| ProviderError::new(Fault::Transient, "a delta came before its block"))?;
                shown.push(block.grow(&event["delta"]));
            }
            "message_delta" => {
                self.count(&event["usage"]);
                self.ending = event["delta"].take();
            }
            "message_stop" => self.progress = Progress::Ended,
            _ => {}
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        self.progress
    }

    fn finish(self: Box<Self>) -> Result<Decoded, ProviderError> {
        let stop = match self.ending["stop_reason"].text() {
            "max_tokens" => Stop::Length,
            "model_context_window_exceeded" => {
                return Err(ProviderError::new(Fault::Overflow, "the reply reached the end of the context window"));
            }
            "refusal" => {
                let details = &self.ending["stop_details"];
                Stop::Refused(details["explanation"].as_str().unwrap_or(details["category"].text()).to_owned())
            }
            _ => Stop::Finished,
        };
        let counts = Value::Object(self.usage);
        let (cache_read, cache_write) =
            (counts["cache_read_input_tokens"].count(), counts["cache_creation_input_tokens"].count());
        let input = counts["input_tokens"].count().saturating_add(cache_read).saturating_add(cache_write);
        let usage =
            Usage { input, output: counts["output_tokens"].count(), cache_read, cache_write, ..Usage::default() };
        Ok(Decoded { parts: self.blocks.into_iter().filter_map(Block::into_part).collect(), stop, usage })
    }
}

impl MessagesDecoder {
    fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten().filter(|(_, count)| count.count() > 0);
        self.usage.extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }
}

impl Block {
    fn grow(&mut self, delta: &Value) -> ModelEvent {
        let (text, thinking) = (delta["text"].text(), delta["thinking"].text());
        self.body.extend([text, thinking, delta["partial_json"].text()]);
        self.signature += delta["signature"].text();
        match (text, thinking) {
            ("", "") => ModelEvent::Progress,
            ("", thinking) => ModelEvent::Reasoning(thinking.to_owned()),
            (text, _) => ModelEvent::Text(text.to_owned()),
        }
    }

    fn into_part(self) -> Option<Part> {
        let Self { mut start, body, signature, .. } = self;
        match start["type"].text() {
            "text" => Some(Part::Text { text: body, native: None }),
            // Without its signature it can be shown, but never replayed.
            "thinking" if signature.is_empty() => Some(Part::Reasoning { text: body, native: None }),
            "thinking" => {
                (start["thinking"], start["signature"]) = (Value::Null, signature.into());
                Some(Part::Reasoning { text: body, native: Some(start) })
            }
            "redacted_thinking" => Some(Part::Reasoning { text: String::new(), native: Some(start) }),
            "tool_use" => {
                let given_whole = body.is_empty() && start["input"].as_object().is_some_and(|input| !input.is_empty());
                let arguments = if given_whole { start["input"].to_string() } else { body };
                Some(Part::Call(ToolCall {
                    id: start["id"].text().into(),
                    tool: start["name"].text().into(),
                    arguments,
                    native: None,
                }))
            }
            _ => None,
        }
    }
}
