//! The four APIs as a server speaks them.

use serde_json::{Value, json};

use super::server::Reply;

pub const APIS: [&str; 4] = ["chat", "responses", "messages", "gemini"];

const CHAT: &str = "/v1/chat/completions";
const RESPONSES: &str = "/v1/responses";
const MESSAGES: &str = "/v1/messages";
const GEMINI: &str = "/v1/models/model:streamgeneratecontent?alt=sse";

pub fn route(api: &str) -> &'static str {
    [CHAT, RESPONSES, MESSAGES, GEMINI][APIS.iter().position(|known| *known == api).unwrap()]
}

/// The server-sent events of a reply to the request with this number.
pub fn events(route: &str, reply: &Reply, number: usize) -> Vec<String> {
    let calls = reply
        .calls
        .iter()
        .enumerate()
        .map(|(n, (tool, arguments))| (format!("call_{number}_{n}"), &**tool, &**arguments));
    let calls: Vec<_> = calls.collect();
    let typed = |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    match route {
        CHAT => chat(reply, &calls)
            .iter()
            .map(|chunk| format!("data: {chunk}\n\n"))
            .chain(["data: [DONE]\n\n".into()])
            .collect(),
        RESPONSES => responses(reply, &calls).into_iter().map(typed).collect(),
        MESSAGES => messages(reply, &calls).into_iter().map(typed).collect(),
        GEMINI => gemini(reply, &calls).iter().map(|chunk| format!("data: {chunk}\r\n\r\n")).collect(),
        _ => panic!("no such route: {route}"),
    }
}

type Call<'a> = (String, &'a str, &'a str);

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('\n')
}

fn chat(reply: &Reply, calls: &[Call<'_>]) -> Vec<Value> {
    let mut deltas: Vec<_> = pieces(&reply.thinking).map(|text| json!({"reasoning_content": text})).collect();
    deltas.extend(pieces(&reply.text).map(|text| json!({"content": text})));
    for (index, (id, tool, arguments)) in calls.iter().enumerate() {
        deltas.push(json!({"tool_calls": [{"index": index, "id": id, "function": {"name": tool, "arguments": ""}}]}));
        deltas.push(json!({"tool_calls": [{"index": index, "function": {"arguments": arguments}}]}));
    }
    let reason = if reply.is_cut_by_length {
        "length"
    } else if calls.is_empty() {
        "stop"
    } else {
        "tool_calls"
    };
    let ending = [
        json!({"choices": [{"delta": {}, "finish_reason": reason}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 60}}}),
    ];
    deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]})).chain(ending).collect()
}

fn responses(reply: &Reply, calls: &[Call<'_>]) -> Vec<Value> {
    let mut items = Vec::new();
    if !reply.thinking.is_empty() {
        let summary = json!([{"type": "summary_text", "text": reply.thinking}]);
        let item = json!({"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": "SIGNATURE"});
        items.push((item, "reasoning_summary_text", reply.thinking.as_str()));
    }
    if !reply.text.is_empty() {
        let content = json!([{"type": "output_text", "text": reply.text}]);
        items.push((
            json!({"type": "message", "id": "msg", "role": "assistant", "content": content}),
            "output_text",
            &reply.text,
        ));
    }
    for (id, tool, arguments) in calls {
        let item = json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": tool, "arguments": arguments});
        items.push((item, "function_call_arguments", arguments));
    }
    let mut events = vec![json!({"type": "response.created"})];
    for (index, (item, kind, text)) in items.iter().enumerate() {
        let start = json!({"type": item["type"], "id": item["id"], "call_id": item["call_id"], "name": item["name"]});
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": start}));
        let delta = |text| json!({"type": format!("response.{kind}.delta"), "output_index": index, "item_id": item["id"], "delta": text});
        events.extend(pieces(text).map(delta));
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    let usage = json!({"input_tokens": 100, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 60}});
    events.push(match reply.is_cut_by_length {
        true => json!({"type": "response.incomplete", "response": {"usage": usage, "incomplete_details": {"reason": "max_output_tokens"}}}),
        false => json!({"type": "response.completed", "response": {"usage": usage}}),
    });
    events
}

fn messages(reply: &Reply, calls: &[Call<'_>]) -> Vec<Value> {
    let mut blocks = Vec::new();
    if !reply.thinking.is_empty() {
        let deltas = vec![
            json!({"type": "thinking_delta", "thinking": reply.thinking}),
            json!({"type": "signature_delta", "signature": "SIGNATURE"}),
        ];
        blocks.push((json!({"type": "thinking", "thinking": ""}), deltas));
    }
    if !reply.text.is_empty() {
        blocks.push((
            json!({"type": "text", "text": ""}),
            pieces(&reply.text).map(|text| json!({"type": "text_delta", "text": text})).collect(),
        ));
    }
    for (id, tool, arguments) in calls {
        let deltas = vec![json!({"type": "input_json_delta", "partial_json": arguments})];
        blocks.push((json!({"type": "tool_use", "id": id, "name": tool, "input": {}}), deltas));
    }
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 40, "cache_read_input_tokens": 60}}}),
    ];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            deltas.into_iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = if reply.is_cut_by_length {
        "max_tokens"
    } else if calls.is_empty() {
        "end_turn"
    } else {
        "tool_use"
    };
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn gemini(reply: &Reply, calls: &[Call<'_>]) -> Vec<Value> {
    let mut parts: Vec<_> = pieces(&reply.thinking).map(|text| json!({"text": text, "thought": true})).collect();
    parts.extend(pieces(&reply.text).map(|text| json!({"text": text})));
    for (index, (id, tool, arguments)) in calls.iter().enumerate() {
        let call = json!({"id": id, "name": tool, "args": serde_json::from_str::<Value>(arguments).unwrap()});
        parts.push(json!({"functionCall": call, "thoughtSignature": (index == 0).then_some("SIGNATURE")}));
    }
    let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 10});
    let ending = json!({"finishReason": if reply.is_cut_by_length { "MAX_TOKENS" } else { "STOP" }});
    let chunks = parts.into_iter().map(|part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}));
    chunks.chain([json!({"candidates": [ending], "usageMetadata": usage})]).collect()
}

fn gemini_results(turns: &[Value]) -> Result<Vec<String>, String> {
    let (mut open, mut results) = (Vec::new(), Vec::new());
    for turn in turns {
        let parts = turn["parts"].as_array().filter(|parts| !parts.is_empty()).ok_or("a turn has no parts")?;
        let of_kind = |kind| parts.iter().filter_map(move |part| part.get(kind));
        if !of_kind("functionResponse").map(|response| &response["id"]).eq(open.drain(..)) {
            return Err("the number of function response parts is wrong".into());
        }
        if parts
            .iter()
            .find(|part| part["functionCall"].is_object())
            .is_some_and(|part| part["thoughtSignature"].is_null())
        {
            return Err("a call is missing a thought_signature".into());
        }
        open.extend(of_kind("functionCall").map(|call| &call["id"]));
        let text = |answer: &Value| answer["response"].as_object()?.values().next()?.as_str().map(str::to_owned);
        results.extend(of_kind("functionResponse").filter_map(text));
    }
    if open.is_empty() { Ok(results) } else { Err(format!("calls {open:?} have no result")) }
}

/// The tool results of a request in any of the APIs, or why a strict server would refuse it.
pub fn results(body: &Value) -> Result<Vec<String>, String> {
    if let Some(turns) = body["contents"].as_array() {
        return gemini_results(turns);
    }
    let history = body["messages"].as_array().or(body["input"].as_array()).ok_or("no messages")?;
    let (mut open, mut results) = (Vec::new(), Vec::new());
    for message in history {
        let blocks = message["content"].as_array().map_or(std::slice::from_ref(message), Vec::as_slice);
        for block in blocks.iter().chain(message["tool_calls"].as_array().into_iter().flatten()) {
            let answered = [&message["tool_call_id"], &block["tool_use_id"]].into_iter().find(|id| id.is_string());
            match (block["type"].as_str(), answered) {
                (Some("function_call_output"), _) | (_, Some(_)) => {
                    let id = answered.unwrap_or(&block["call_id"]);
                    open.remove(open.iter().position(|call| call == id).ok_or(format!("result {id} has no call"))?);
                    let content = block.get("output").unwrap_or(&block["content"]);
                    results.push(content.as_str().map_or_else(|| content.to_string(), str::to_owned));
                }
                (Some("function" | "function_call" | "tool_use"), _) => {
                    let arguments = block["arguments"].as_str().or(block["function"]["arguments"].as_str());
                    serde_json::from_str::<Value>(arguments.unwrap_or("{}"))
                        .map_err(|_| "invalid tool call arguments")?;
                    open.push(block.get("call_id").unwrap_or(&block["id"]).clone());
                }
                (Some("thinking"), _) if block["signature"] != "SIGNATURE" => return Err("invalid signature".into()),
                _ if message["role"] == "user" && !open.is_empty() => {
                    return Err(format!("calls {open:?} have no result"));
                }
                _ => {}
            }
        }
    }
    if open.is_empty() { Ok(results) } else { Err(format!("calls {open:?} have no result")) }
}
