//! Chat Completions, as OpenAI defined it and as everyone else bends it.

mod decode;
#[cfg(test)]
mod tests;

use ports::{AssistantMessage, Effort, ModelRequest, ModelSpec, Part, Quirk, ToolCall};
use serde_json::{Value, json};

use crate::dialect::{Decoder, Dialect, Input, data_url, has, is_own};
use crate::portable;

pub struct Chat;

impl Dialect for Chat {
    fn route(&self, _: &ModelSpec) -> String {
        "/chat/completions".to_owned()
    }

    fn envelope(&self, spec: &ModelSpec, request: ModelRequest<'_>) -> Value {
        let mut body = json!({"model": spec.id.name, "stream": true});
        if !has(spec, Quirk::StrictMessages) {
            body["stream_options"] = json!({"include_usage": true});
        }
        if let Some(cap) = spec.max_output_tokens {
            body[if has(spec, Quirk::MaxCompletionTokens) { "max_completion_tokens" } else { "max_tokens" }] =
                cap.into();
        }
        if has(spec, Quirk::CacheKey) {
            body["prompt_cache_key"] = json!(request.session);
        }
        match spec.effort {
            Some(effort) if has(spec, Quirk::Router) => body["reasoning"] = json!({"effort": effort}),
            Some(Effort::None) if has(spec, Quirk::RequireReasoning) => body["thinking"] = json!({"type": "disabled"}),
            Some(effort) => body["reasoning_effort"] = json!(effort),
            None => {}
        }
        if !request.setup.tools.is_empty() {
            let tools = request.setup.tools.iter().map(|tool| {
                let function =
                    json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
                json!({"type": "function", "function": function})
            });
            body["tools"] = tools.collect();
        }
        let mut system = json!({"role": "system", "content": request.setup.system});
        if self.marks_newest(spec) {
            mark_for_cache(&mut system);
        }
        body["messages"] = json!([system]);
        body
    }

    fn assistant(&self, spec: &ModelSpec, message: &AssistantMessage) -> Vec<Value> {
        let is_own = is_own(spec, message);
        let mut item = json!({"role": "assistant", "content": message.text()});
        if has(spec, Quirk::RequireReasoning) {
            item["reasoning_content"] = "".into();
        }
        for part in message.parts.iter().filter(|_| is_own) {
            if let Part::Reasoning { text, native: Some(native) } = part {
                let echoes = has(spec, Quirk::EchoReasoning) || has(spec, Quirk::RequireReasoning);
                match (native.get("details"), native["field"].as_str()) {
                    (Some(details), _) => item["reasoning_details"] = details.clone(),
                    (None, Some(field)) if echoes => item[field] = text.as_str().into(),
                    _ => {}
                }
            }
        }
        let calls: Vec<_> = message.calls().map(|call| call_item(spec, is_own, call)).collect();
        if !calls.is_empty() {
            item["tool_calls"] = calls.into();
        }
        vec![item]
    }

    fn input(&self, spec: &ModelSpec, input: &Input<'_>) -> Vec<Value> {
        let results = input.results.iter();
        let mut items: Vec<_> = results
            .clone()
            .map(|(id, result)| json!({"role": "tool", "tool_call_id": id, "content": result.content}))
            .collect();

        // A tool message holds only text, so its image follows in the user's. That is one message, since some
        // templates demand that roles alternate.
        let mut images: Vec<_> = results.filter_map(|(_, result)| result.image.as_ref()).collect();
        let caption = (!images.is_empty()).then_some("The images from the tool results above:");
        let texts: Vec<_> = caption.into_iter().chain(input.said.iter().map(|said| said.text.as_str())).collect();
        images.extend(input.said.iter().flat_map(|said| &said.images));
        if !texts.is_empty() {
            if !items.is_empty() && has(spec, Quirk::StrictMessages) {
                items.push(json!({"role": "assistant", "content": "Noted."}));
            }
            let mut content = json!(texts.join("\n\n"));
            if !images.is_empty() {
                let images =
                    images.iter().map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}}));
                content = [json!({"type": "text", "text": content})].into_iter().chain(images).collect();
            }
            items.push(json!({"role": "user", "content": content}));
        }
        if let Some(newest) = items.last_mut().filter(|_| input.is_newest && self.marks_newest(spec)) {
            mark_for_cache(newest);
        }
        items
    }

    /// Behind a router, these vendors' models cache only up to a marker.
    fn marks_newest(&self, spec: &ModelSpec) -> bool {
        has(spec, Quirk::Router) && ["anthropic/", "qwen/"].iter().any(|vendor| spec.id.name.contains(vendor))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<decode::ChatDecoder>::default()
    }
}

fn call_item(spec: &ModelSpec, is_own: bool, call: &ToolCall) -> Value {
    let function = json!({"name": portable::tool_name(&call.tool), "arguments": portable::arguments(call)});
    let mut item = json!({"id": portable::call_id(spec, is_own, &call.id), "type": "function", "function": function});
    if let Some(Value::Object(extra)) = call.native.as_ref().filter(|_| is_own) {
        extra.iter().for_each(|(name, value)| item[name] = value.clone());
    }
    item
}

fn mark_for_cache(message: &mut Value) {
    let content = &mut message["content"];
    if content.is_string() {
        *content = json!([{"type": "text", "text": content.take()}]);
    }
    content[0]["cache_control"] = json!({"type": "ephemeral"});
}
