use ports::{Fault, ModelEvent, Part, ProviderError, Stop, ToolCall, Usage};
use serde_json::{Value, json};

use crate::dialect::{Decoded, Decoder, Lenient, Progress};

/// Some servers send the same text under two of these, so only the first counts.
const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];

#[derive(Default)]
pub struct ChatDecoder {
    text: String,
    refusal: String,
    reasoning: Reasoning,
    /// Each with the index that its fragments carry.
    calls: Vec<(Option<u64>, ToolCall)>,
    finish_reason: Option<String>,
    usage: Usage,
}

#[derive(Default)]
struct Reasoning {
    text: String,
    field: Option<&'static str>,
    details: Vec<Value>,
}

impl Decoder for ChatDecoder {
    fn take(&mut self, chunk: Value, shown: &mut Vec<ModelEvent>) -> Result<(), ProviderError> {
        if let Some(usage) = [&chunk["usage"], &chunk["x_groq"]["usage"]].into_iter().find(|usage| usage.is_object()) {
            self.usage = read_usage(usage);
        }
        let choice = &chunk["choices"][0];
        let delta = &choice["delta"];
        if let Some(field) = REASONING_FIELDS.into_iter().find(|field| !delta[field].text().is_empty()) {
            self.reasoning.field = Some(field);
            self.think(delta[field].text(), shown);
        }
        for detail in delta["reasoning_details"].items() {
            self.reasoning.add_detail(detail);
            shown.push(ModelEvent::Progress);
        }
        self.say(delta["content"].text(), shown);
        for part in delta["content"].items() {
            part["thinking"].items().iter().for_each(|thought| self.think(thought["text"].text(), shown));
            self.say(part["text"].text(), shown);
        }
        self.refusal += delta["refusal"].text();
        delta["tool_calls"].items().iter().for_each(|fragment| shown.push(self.add_to_call(fragment)));

        match choice["finish_reason"].text() {
            "" => {}
            reason @ ("error" | "insufficient_system_resource" | "aborted") => {
                return Err(ProviderError::new(
                    Fault::Transient,
                    format!("the server gave up on the reply ({reason})"),
                ));
            }
            reason => self.finish_reason = Some(reason.to_owned()),
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        if self.finish_reason.is_some() { Progress::Whole } else { Progress::Partial }
    }

    fn ends_at_done(&self) -> bool {
        true
    }

    fn finish(mut self: Box<Self>) -> Result<Decoded, ProviderError> {
        // A local template may leave its thinking in the text.
        let inline = self.text.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
        if let Some((thought, answer)) = inline {
            self.reasoning.text += thought.trim();
            self.text = answer.trim_start().to_owned();
        }
        let stop = match self.finish_reason.as_deref() {
            _ if !self.refusal.is_empty() => Stop::Refused(self.refusal),
            Some("content_filter") => Stop::Refused("a content filter stopped the reply".into()),
            Some("length" | "model_length") => Stop::Length,
            _ => Stop::Finished,
        };
        let text = (!self.text.is_empty()).then_some(Part::Text { text: self.text, native: None });
        let calls = self.calls.into_iter().map(|(_, call)| Part::Call(call));
        let parts = self.reasoning.into_part().into_iter().chain(text).chain(calls).collect();
        Ok(Decoded { parts, stop, usage: self.usage })
    }
}

impl ChatDecoder {
    fn say(&mut self, text: &str, shown: &mut Vec<ModelEvent>) {
        if !text.is_empty() {
            self.text += text;
            shown.push(ModelEvent::Text(text.to_owned()));
        }
    }

    fn think(&mut self, text: &str, shown: &mut Vec<ModelEvent>) {
        self.reasoning.text += text;
        shown.push(ModelEvent::Reasoning(text.to_owned()));
    }

    /// A fragment belongs to the newest call with its index, unless it brings another id.
    fn add_to_call(&mut self, fragment: &Value) -> ModelEvent {
        let (index, id) = (fragment["index"].as_u64(), fragment["id"].text());
        let (name, arguments) = (fragment["function"]["name"].text(), &fragment["function"]["arguments"]);
        let known = self.calls.iter().rposition(|(known_index, call)| match (index, id) {
            (None, "") => name.is_empty(),
            (None, _) => call.id == id,
            (Some(_), _) => *known_index == index && (id.is_empty() || call.id.is_empty() || call.id == id),
        });
        let position = known.unwrap_or_else(|| {
            self.calls.push((index, ToolCall::default()));
            self.calls.len() - 1
        });
        let call = &mut self.calls[position].1;
        if !id.is_empty() {
            id.clone_into(&mut call.id);
        }
        match arguments {
            Value::Object(_) => call.arguments = arguments.to_string(),
            _ => call.arguments += arguments.text(),
        }
        // Such as the signature that Gemini needs back.
        for (field, value) in fragment.as_object().into_iter().flatten() {
            if !["index", "id", "type", "function"].contains(&field.as_str()) && !value.is_null() {
                call.native.get_or_insert_with(|| json!({}))[field] = value.clone();
            }
        }
        if !call.tool.is_empty() || name.is_empty() {
            return ModelEvent::Progress;
        }
        name.clone_into(&mut call.tool);
        ModelEvent::CallStarted(name.to_owned())
    }
}

impl Reasoning {
    /// Neighbouring fragments of text or summary are one detail. Encrypted ones stay apart.
    fn add_detail(&mut self, detail: &Value) {
        let field = match detail["type"].text() {
            "reasoning.text" => "text",
            "reasoning.summary" => "summary",
            _ => return self.details.push(detail.clone()),
        };
        let continues = |last: &&mut Value| last["type"] == detail["type"] && last["index"] == detail["index"];
        let Some(last) = self.details.last_mut().filter(continues) else { return self.details.push(detail.clone()) };
        for (name, value) in
            detail.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && *value != "")
        {
            match &mut last[name] {
                Value::String(text) if name == field => *text += value.text(),
                other => *other = value.clone(),
            }
        }
    }

    fn into_part(self) -> Option<Part> {
        let native = match self.field {
            _ if !self.details.is_empty() => Some(json!({"details": self.details})),
            Some(field) => Some(json!({"field": field})),
            None if self.text.is_empty() => return None,
            None => None,
        };
        Some(Part::Reasoning { text: self.text, native })
    }
}

fn read_usage(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    Usage {
        input: usage["prompt_tokens"].count(),
        output: usage["completion_tokens"].count(),
        cache_read: details["cached_tokens"].count().max(usage["prompt_cache_hit_tokens"].count()),
        cache_write: details["cache_write_tokens"].count(),
        reasoning: usage["completion_tokens_details"]["reasoning_tokens"].count(),
        cost_usd: None,
    }
}
