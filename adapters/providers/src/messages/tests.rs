use ports::{Api, Effort, Stop, Usage};

use super::*;
use crate::testing::{assistant, body, image_result, play, spec, user};

/// Plays blocks, each a start and its deltas.
fn reply(blocks: &[(Value, Vec<Value>)], ending: Value) -> AssistantMessage {
    let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 1});
    let mut events = vec![json!({"type": "message_start", "message": {"usage": usage}})];
    for (index, (start, deltas)) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
    }
    events.push(json!({"type": "message_delta", "delta": ending, "usage": {"output_tokens": 7, "input_tokens": null}}));
    events.push(json!({"type": "message_stop"}));
    play(Api::Messages, &events).unwrap()
}

fn thinking(text: &str, signature: &str) -> (Value, Vec<Value>) {
    (json!({"type": "thinking", "thinking": ""}), vec![json!({"thinking": text}), json!({"signature": signature})])
}

#[test]
fn signed_thinking_returns_in_place_to_its_own_model_only() {
    let redacted = json!({"type": "redacted_thinking", "data": "x"});
    let blocks = [
        thinking("", "s1"),
        (redacted.clone(), vec![]),
        thinking("unsigned", ""),
        (json!({"type": "text", "text": ""}), vec![json!({"text": "\n"})]),
        (
            json!({"type": "tool_use", "id": "c", "name": "read"}),
            vec![json!({"partial_json": "{\"a\""}), json!({"partial_json": ":1}"})],
        ),
        thinking("trailing", "s2"),
    ];
    let reply = reply(&blocks, json!({"stop_reason": "tool_use"}));
    assert_eq!(reply.usage, Usage { input: 321, output: 7, cache_read: 20, cache_write: 300, ..Usage::default() });

    let history = [assistant(&spec(Api::Messages, "m", &[]), reply.parts)];
    let sent = |model| body(&spec(Api::Messages, model, &[]), &history)["messages"][0]["content"].take();
    let call = json!({"type": "tool_use", "id": "c", "name": "read", "input": {"a": 1}});
    assert_eq!(sent("m"), json!([{"type": "thinking", "thinking": "", "signature": "s1"}, redacted, call]));
    assert_eq!(sent("other"), json!([call]));
}

#[test]
fn a_refusal_keeps_its_explanation() {
    let ending = json!({"stop_reason": "refusal", "stop_details": {"category": "cyber", "explanation": "No."}});
    assert_eq!(reply(&[], ending).stop, Stop::Refused("No.".into()));
}

#[test]
fn results_come_first_in_one_user_message_and_the_prefix_is_cached() {
    let sent = body(&spec(Api::Messages, "m", &[]), &[image_result("c"), user("more")]);
    let [message] = &sent["messages"].as_array().unwrap()[..] else { panic!("{sent}") };
    assert_eq!(message["content"][0]["content"][1]["source"]["data"], "AA==");
    assert_eq!(message["content"][1], json!({"type": "text", "text": "more"}));
    assert!(sent["cache_control"].is_object() && sent["system"][0]["cache_control"].is_object());
}

#[test]
fn each_generation_is_asked_to_think_in_its_own_way() {
    let asked = |model, effort| {
        let sent = body(&ModelSpec { effort, ..spec(Api::Messages, model, &[Quirk::ReasonByDefault]) }, &[]);
        json!([sent["thinking"]["type"], sent["thinking"]["budget_tokens"], sent["output_config"]["effort"]])
    };
    assert_eq!(asked("claude-opus-5-5", None), json!(["adaptive", null, null]));
    assert_eq!(asked("claude-fable-5", Some(Effort::Max)), json!(["adaptive", null, "max"]));
    assert_eq!(asked("claude-opus-5-5", Some(Effort::None)), json!([null, null, null]));
    assert_eq!(asked("claude-sonnet-4-20250514", Some(Effort::Low)), json!(["enabled", 4096, null]));
    assert_eq!(asked("claude-haiku-4-5", None), json!([null, null, null]));
}
