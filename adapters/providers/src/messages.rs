//! Anthropic's Messages API.

mod decode;
#[cfg(test)]
mod tests;
mod thinking;

use ports::{AssistantMessage, Image, ModelRequest, ModelSpec, Part, Quirk};
use serde_json::{Value, json};

use crate::dialect::{Decoder, Dialect, Input, has, is_own};
use crate::portable;

pub struct Messages;

impl Dialect for Messages {
    fn route(&self, _: &ModelSpec) -> String {
        "/messages".to_owned()
    }

    fn envelope(&self, spec: &ModelSpec, request: ModelRequest<'_>) -> Value {
        // The marker at the top follows the newest block by itself, so no sent message ever changes.
        let cache = json!({"type": "ephemeral"});
        let mut body = json!({"model": spec.id.name, "stream": true, "cache_control": cache});
        thinking::set_limits(&mut body, spec);
        if !request.setup.tools.is_empty() {
            let tools = request.setup.tools.iter().map(|tool| {
                let mut item =
                    json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters});
                if has(spec, Quirk::EagerArguments) {
                    item["eager_input_streaming"] = true.into();
                }
                item
            });
            body["tools"] = tools.collect();
        }
        body["system"] = json!([{"type": "text", "text": request.setup.system, "cache_control": cache}]);
        body["messages"] = json!([]);
        body
    }

    fn assistant(&self, spec: &ModelSpec, message: &AssistantMessage) -> Vec<Value> {
        let is_own = is_own(spec, message);
        let blocks = message.parts.iter().filter_map(|part| match part {
            Part::Text { text, .. } => text_block(text),
            Part::Reasoning { text, native } => {
                let mut block = native.clone().filter(|_| is_own)?;
                if block["type"] == "thinking" {
                    block["thinking"] = text.as_str().into();
                }
                Some(block)
            }
            Part::Call(call) => {
                let input = serde_json::from_str(portable::arguments(call)).unwrap_or_else(|_| json!({}));
                let (id, name) = (portable::call_id(spec, is_own, &call.id), portable::tool_name(&call.tool));
                Some(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
            }
        });
        let mut blocks: Vec<_> = blocks.collect();
        // A message may not end in thinking.
        while blocks.pop_if(|block| block["type"] != "text" && block["type"] != "tool_use").is_some() {}
        message_of("assistant", blocks)
    }

    fn input(&self, _: &ModelSpec, input: &Input<'_>) -> Vec<Value> {
        let results = input.results.iter().map(|(id, result)| {
            let content = match &result.image {
                Some(image) => text_block(&result.content).into_iter().chain([image_block(image)]).collect(),
                None => json!(result.content),
            };
            json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": !result.success})
        });
        let said = input.said.iter().flat_map(|said| said.images.iter().map(image_block).chain(text_block(&said.text)));
        message_of("user", results.chain(said).collect())
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<decode::MessagesDecoder>::default()
    }
}

fn message_of(role: &str, blocks: Vec<Value>) -> Vec<Value> {
    if blocks.is_empty() { Vec::new() } else { vec![json!({"role": role, "content": blocks})] }
}

/// Blank text is refused.
fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn image_block(image: &Image) -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": &*image.base64}})
}
