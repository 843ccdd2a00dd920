//! Google's `generateContent`.

mod decode;
#[cfg(test)]
mod tests;

use ports::{AssistantMessage, Effort, Image, ModelRequest, ModelSpec, Part};
use serde_json::{Value, json};

use crate::dialect::{Decoder, Dialect, Input, is_own};
use crate::portable;

/// What stands in for the signature of a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub struct Gemini;

impl Dialect for Gemini {
    fn route(&self, spec: &ModelSpec) -> String {
        format!("/models/{}:streamGenerateContent?alt=sse", spec.id.name.trim_start_matches("models/"))
    }

    fn envelope(&self, spec: &ModelSpec, request: ModelRequest<'_>) -> Value {
        let mut body = json!({"systemInstruction": {"parts": [{"text": request.setup.system}]}});
        if let Some(cap) = spec.max_output_tokens {
            body["generationConfig"]["maxOutputTokens"] = cap.into();
        }
        if let Some(thinking) = thinking(spec) {
            body["generationConfig"]["thinkingConfig"] = thinking;
        }
        if !request.setup.tools.is_empty() {
            let declarations = request.setup.tools.iter().map(
                |tool| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}),
            );
            body["tools"] = json!([{"functionDeclarations": declarations.collect::<Value>()}]);
        }
        body["contents"] = json!([]);
        body
    }

    fn assistant(&self, spec: &ModelSpec, message: &AssistantMessage) -> Vec<Value> {
        let (is_own, mut is_first_call) = (is_own(spec, message), true);
        let parts = message.parts.iter().filter_map(|part| {
            let (mut written, native) = match part {
                Part::Text { text, native } => (json!({"text": text}), native),
                Part::Reasoning { text, native } => (json!({"text": text, "thought": true}), native),
                Part::Call(call) => {
                    let args: Value = serde_json::from_str(portable::arguments(call)).unwrap_or_else(|_| json!({}));
                    let mut written = json!({"functionCall": {"name": portable::tool_name(&call.tool), "args": args}});
                    if is_third_or_later(spec) {
                        written["functionCall"]["id"] = portable::call_id(spec, is_own, &call.id).into();
                    }
                    // Of parallel calls only the first is signed.
                    if std::mem::take(&mut is_first_call) && is_third_or_later(spec) {
                        written["thoughtSignature"] = UNSIGNED.into();
                    }
                    (written, &call.native)
                }
            };
            match native.as_ref().filter(|_| is_own) {
                Some(native) => written["thoughtSignature"] = native["thoughtSignature"].clone(),
                None if written["thought"] == true || written["text"] == "" => return None,
                None => {}
            }
            Some(written)
        });
        turn("model", parts.collect()).into_iter().collect()
    }

    fn input(&self, spec: &ModelSpec, input: &Input<'_>) -> Vec<Value> {
        let mut said = Vec::new();
        let responses = input.results.iter().map(|(id, result)| {
            let key = if result.success { "output" } else { "error" };
            let mut response = json!({"name": portable::tool_name(&result.tool), "response": {key: result.content}});
            if is_third_or_later(spec) {
                response["id"] = id.as_str().into();
            }
            match result.image.as_ref().map(inline) {
                Some(image) if is_third_or_later(spec) => response["parts"] = json!([image]),
                image => said.extend(image),
            }
            json!({"functionResponse": response})
        });
        // The turn that answers calls must hold exactly one part for each.
        let responses = turn("user", responses.collect());
        for content in &input.said {
            said.extend(content.images.iter().map(inline));
            said.extend((!content.text.is_empty()).then(|| json!({"text": content.text})));
        }
        responses.into_iter().chain(turn("user", said)).collect()
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<decode::GeminiDecoder>::default()
    }
}

fn turn(role: &str, parts: Vec<Value>) -> Option<Value> {
    (!parts.is_empty()).then(|| json!({"role": role, "parts": parts}))
}

fn inline(image: &Image) -> Value {
    json!({"inlineData": {"mimeType": image.media_type, "data": &*image.base64}})
}

/// `2.5` for `gemini-2.5-pro`. A name such as `gemini-flash-latest` stands for a current one.
fn generation(spec: &ModelSpec) -> Option<f32> {
    let version = spec.id.name.split_once("gemini-")?.1.split('-').next()?;
    Some(version.parse().unwrap_or(f32::INFINITY))
}

/// Older models sign nothing, take no image in a result, and pair results with calls by their order.
fn is_third_or_later(spec: &ModelSpec) -> bool {
    generation(spec).is_none_or(|generation| generation >= 3.0)
}

fn thinking(spec: &ModelSpec) -> Option<Value> {
    let can_think = generation(spec).is_some_and(|generation| generation >= 2.5);
    let Some(effort) = spec.effort else { return can_think.then(|| json!({"includeThoughts": true})) };
    let (level, budget) = match effort {
        // Several models refuse `MINIMAL`, and the Pro ones cannot stop thinking.
        Effort::None if !spec.id.name.contains("pro") => ("LOW", 0),
        Effort::None | Effort::Minimal => ("LOW", 512),
        Effort::Low => ("LOW", 4096),
        Effort::Medium => ("MEDIUM", 10_000),
        Effort::High | Effort::ExtraHigh | Effort::Max => ("HIGH", 24_576),
    };
    Some(match is_third_or_later(spec) {
        true => json!({"includeThoughts": true, "thinkingLevel": level}),
        false => json!({"includeThoughts": budget > 0, "thinkingBudget": budget}),
    })
}
