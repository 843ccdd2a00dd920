use ports::{Fault, ModelEvent, Part, ProviderError, Stop, ToolCall, Usage};
use serde_json::{Value, json};

use crate::dialect::{Decoded, Decoder, Lenient, Progress};

/// Failures under HTTP 200, which another attempt may not meet.
const MISHAPS: &[&str] =
    &["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE", "OTHER"];
const BLOCKS: &[&str] = &["SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"];

#[derive(Default)]
pub struct GeminiDecoder {
    parts: Vec<Part>,
    usage: Value,
    stop: Option<Stop>,
}

impl Decoder for GeminiDecoder {
    fn take(&mut self, mut event: Value, shown: &mut Vec<ModelEvent>) -> Result<(), ProviderError> {
        let candidate = &event["candidates"][0];
        shown.extend(candidate["content"]["parts"].items().iter().map(|part| self.add(part)));
        match (candidate["finishReason"].as_str(), event["promptFeedback"]["blockReason"].as_str()) {
            (Some(reason), _) => self.stop = Some(stop(reason)?),
            (None, Some(reason)) => self.stop = Some(Stop::Refused(format!("the prompt was blocked ({reason})"))),
            (None, None) => {}
        }
        if event["usageMetadata"].is_object() {
            self.usage = event["usageMetadata"].take();
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        if self.stop.is_some() { Progress::Whole } else { Progress::Partial }
    }

    fn finish(self: Box<Self>) -> Result<Decoded, ProviderError> {
        let reasoning = self.usage["thoughtsTokenCount"].count();
        let usage = Usage {
            input: self.usage["promptTokenCount"].count(),
            output: self.usage["candidatesTokenCount"].count().saturating_add(reasoning),
            cache_read: self.usage["cachedContentTokenCount"].count(),
            reasoning,
            ..Usage::default()
        };
        Ok(Decoded { parts: self.parts, stop: self.stop.unwrap_or_default(), usage })
    }
}

impl GeminiDecoder {
    /// A signature goes back on the very part that it came on, so a signed part is never joined with another.
    fn add(&mut self, part: &Value) -> ModelEvent {
        let native = part["thoughtSignature"].as_str().map(|signature| json!({"thoughtSignature": signature}));
        if let Some(call) = part.get("functionCall") {
            let (id, tool) = (call["id"].text().to_owned(), call["name"].text().to_owned());
            let arguments = call.get("args").map_or_else(|| "{}".to_owned(), Value::to_string);
            self.parts.push(Part::Call(ToolCall { id, tool: tool.clone(), arguments, native }));
            return ModelEvent::CallStarted(tool);
        }
        let (more, is_thought) = (part["text"].text().to_owned(), part["thought"] == true);
        match (self.parts.last_mut(), is_thought, native) {
            (_, _, None) if more.is_empty() => {}
            (Some(Part::Text { text, native: None }), false, None)
            | (Some(Part::Reasoning { text, native: None }), true, None) => text.push_str(&more),
            (_, false, native) => self.parts.push(Part::Text { text: more.clone(), native }),
            (_, true, native) => self.parts.push(Part::Reasoning { text: more.clone(), native }),
        }
        match is_thought {
            _ if more.is_empty() => ModelEvent::Progress,
            true => ModelEvent::Reasoning(more),
            false => ModelEvent::Text(more),
        }
    }
}

fn stop(reason: &str) -> Result<Stop, ProviderError> {
    let failure = |fault| Err(ProviderError::new(fault, format!("the reply ended with {reason}")));
    match reason {
        "MAX_TOKENS" | "CONTINUATION" => Ok(Stop::Length),
        "MISSING_THOUGHT_SIGNATURE" => failure(Fault::ReasoningRejected),
        _ if MISHAPS.contains(&reason) => failure(Fault::Transient),
        _ if BLOCKS.contains(&reason) || reason.starts_with("IMAGE_") => Ok(Stop::Refused(reason.to_owned())),
        _ => Ok(Stop::Finished),
    }
}
