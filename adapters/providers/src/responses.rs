//! OpenAI's Responses API, with nothing stored on the server.

mod decode;
#[cfg(test)]
mod tests;

use ports::{AssistantMessage, Image, ModelRequest, ModelSpec, Part, Quirk};
use serde_json::{Value, json};

use crate::dialect::{Decoder, Dialect, Input, Lenient, data_url, has, is_own};
use crate::portable;

pub struct Responses;

impl Dialect for Responses {
    fn route(&self, _: &ModelSpec) -> String {
        "/responses".to_owned()
    }

    fn envelope(&self, spec: &ModelSpec, request: ModelRequest<'_>) -> Value {
        let mut body = json!({"model": spec.id.name, "stream": true, "store": false});
        if let Some(cap) = spec.max_output_tokens {
            body["max_output_tokens"] = cap.max(16).into();
        }
        if has(spec, Quirk::CacheKey) {
            body["prompt_cache_key"] = json!(request.session);
        }
        if spec.effort.is_some() || (has(spec, Quirk::ReasonByDefault) && reasons(&spec.id.name)) {
            body["include"] = json!(["reasoning.encrypted_content"]);
            body["reasoning"] = if has(spec, Quirk::NoSummaries) { json!({}) } else { json!({"summary": "auto"}) };
            if let Some(effort) = spec.effort {
                body["reasoning"]["effort"] = json!(effort);
            }
        }
        if !request.setup.tools.is_empty() {
            // Left out, `strict` is on at some hosts, and the model then fills optional arguments with junk.
            let tools = request.setup.tools.iter().map(|tool| {
                let (name, description, parameters) = (&tool.name, &tool.description, &tool.parameters);
                json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
            });
            body["tools"] = tools.collect();
        }
        // As an item it is cached; as `instructions` it is not always.
        body["input"] = json!([{"role": "developer", "content": request.setup.system}]);
        body
    }

    fn assistant(&self, spec: &ModelSpec, message: &AssistantMessage) -> Vec<Value> {
        let is_own = is_own(spec, message);
        // A reasoning item with nothing after it is refused.
        let trailing = message.parts.iter().rev().take_while(|part| matches!(part, Part::Reasoning { .. })).count();
        let parts = &message.parts[..message.parts.len() - trailing];
        let lost_reasoning =
            parts.iter().any(|part| matches!(part, Part::Reasoning { native, .. } if !can_replay(native)));
        let stored = |native: &Option<Value>| {
            let mut item = native.clone().filter(|_| is_own)?;
            // An item's id ties it to its reasoning item, so the two go together or not at all.
            if lost_reasoning {
                item.as_object_mut()?.shift_remove("id");
            }
            Some(item)
        };
        let items = parts.iter().filter_map(|part| match part {
            Part::Reasoning { native, .. } => stored(native).filter(|_| !lost_reasoning),
            Part::Text { text, native } => stored(native).or_else(|| {
                Some(
                    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}),
                )
            }),
            Part::Call(call) => {
                let mut item = stored(&call.native).unwrap_or_else(|| json!({"type": "function_call"}));
                item["call_id"] = portable::call_id(spec, is_own, &call.id).into();
                item["name"] = portable::tool_name(&call.tool).into();
                item["arguments"] = portable::arguments(call).into();
                Some(item)
            }
        });
        items.collect()
    }

    fn input(&self, _: &ModelSpec, input: &Input<'_>) -> Vec<Value> {
        let results = input.results.iter().map(|(id, result)| {
            let output = match &result.image {
                Some(image) => content(&result.content, std::slice::from_ref(image)),
                None => result.content.as_str().into(),
            };
            json!({"type": "function_call_output", "call_id": id, "output": output})
        });
        let said = input.said.iter().map(|said| json!({"role": "user", "content": content(&said.text, &said.images)}));
        results.chain(said).collect()
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<decode::ResponsesDecoder>::default()
    }
}

fn content(text: &str, images: &[Image]) -> Value {
    let images = images.iter().map(|image| json!({"type": "input_image", "image_url": data_url(image)}));
    [json!({"type": "input_text", "text": text})].into_iter().chain(images).collect()
}

/// Nothing is stored on the server, so an item that holds only an id means nothing to it.
fn can_replay(reasoning: &Option<Value>) -> bool {
    reasoning
        .as_ref()
        .is_some_and(|item| !item["encrypted_content"].text().is_empty() || !item["content"].items().is_empty())
}

/// The `o` series, and GPT from 5 on. The others refuse the `reasoning` field.
fn reasons(model: &str) -> bool {
    let starts = |prefix, digits: std::ops::RangeInclusive<char>| {
        model.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c| digits.contains(&c)))
    };
    !model.contains("chat") && (starts("o", '1'..='9') || starts("gpt-", '5'..='9'))
}
