use std::assert_matches;

use ports::{Api, Fault, Stop, Usage};

use super::*;
use crate::testing::{assistant, body, call, image_result, play, result, spec, user};

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn fragment(fragment: Value) -> Value {
    delta(json!({"tool_calls": [fragment]}))
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

#[test]
fn interleaved_calls_are_joined_and_a_new_id_starts_a_new_call() {
    let reply = play(
        Api::Chat,
        &[
            json!({"choices": []}),
            fragment(json!({"index": 0, "id": "a", "function": {"name": "read", "arguments": "{\"p\""}})),
            fragment(json!({"index": 1, "id": "b", "function": {"name": "grep"}})),
            fragment(json!({"index": 0, "id": null, "function": {"arguments": ":1}"}})),
            fragment(json!({"index": 1, "id": "c", "function": {"name": "find", "arguments": {"q": 2}}})),
            finish("stop"),
            json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 5}}),
        ],
    )
    .unwrap();
    let calls: Vec<_> = reply.calls().map(|call| format!("{} {} {}", call.id, call.tool, call.arguments)).collect();
    assert_eq!(calls, ["a read {\"p\":1}", "b grep ", "c find {\"q\":2}"]);
    assert_eq!(reply.usage, Usage { input: 9, output: 2, cache_read: 5, ..Usage::default() });
}

#[test]
fn each_finish_reason_has_its_meaning() {
    let end = |reason| play(Api::Chat, &[delta(json!({"content": "a"})), finish(reason)]).map(|reply| reply.stop);
    assert_eq!(end("length"), Ok(Stop::Length));
    assert_eq!(end("a_new_reason"), Ok(Stop::Finished));
    assert_matches!(end("content_filter"), Ok(Stop::Refused(_)));
    assert_eq!(end("insufficient_system_resource").unwrap_err().fault, Fault::Transient);
    assert_eq!(play(Api::Chat, &[finish("length")]).unwrap_err().fault, Fault::Overflow);
}

#[test]
fn thinking_is_found_wherever_a_server_puts_it() {
    for chunk in [
        json!({"reasoning_content": "hm", "reasoning": "hm", "content": "yes"}),
        json!({"content": [{"type": "thinking", "thinking": [{"text": "hm"}]}, {"type": "text", "text": "yes"}]}),
        json!({"content": "<think>\nhm\n</think>\n\nyes"}),
    ] {
        let reply = play(Api::Chat, &[delta(chunk), finish("stop")]).unwrap();
        assert_matches!(&reply.parts[0], Part::Reasoning { text, .. } if text == "hm");
        assert_eq!(reply.text(), "yes");
    }
}

#[test]
fn reasoning_goes_back_only_to_its_own_model_and_only_if_the_server_takes_it() {
    let reply =
        play(Api::Chat, &[delta(json!({"reasoning_content": "hm", "content": "yes"})), finish("stop")]).unwrap();
    let history = [assistant(&spec(Api::Chat, "m", &[]), reply.parts)];
    let echo = |model, quirks| {
        body(&spec(Api::Chat, model, quirks), &history)["messages"][1].get("reasoning_content").cloned()
    };
    assert_eq!(echo("m", &[]), None);
    assert_eq!(echo("m", &[Quirk::EchoReasoning]), Some("hm".into()));
    assert_eq!(echo("other", &[Quirk::EchoReasoning]), None);
    assert_eq!(echo("other", &[Quirk::RequireReasoning]), Some("".into()));
}

#[test]
fn a_router_gets_its_details_and_signatures_back_with_cache_markers() {
    let detail = |detail: Value| delta(json!({"reasoning_details": [detail]}));
    let events = [
        detail(json!({"type": "reasoning.text", "text": "a"})),
        detail(json!({"type": "reasoning.text", "text": "b", "signature": "s"})),
        detail(json!({"type": "reasoning.encrypted", "data": "x"})),
        fragment(json!({"index": 0, "id": "c", "function": {"name": "read"}, "extra_content": {"signature": "g"}})),
        finish("tool_calls"),
    ];
    let spec = spec(Api::Chat, "anthropic/claude", &[Quirk::Router]);
    let sent = body(&spec, &[user("go"), assistant(&spec, play(Api::Chat, &events).unwrap().parts), result("c", "ok")]);
    let [system, prompt, reply, newest] = &sent["messages"].as_array().unwrap()[..] else { panic!("{sent}") };
    let details = json!([{"type": "reasoning.text", "text": "ab", "signature": "s"}, {"type": "reasoning.encrypted", "data": "x"}]);
    assert_eq!(reply["reasoning_details"], details);
    assert_eq!(reply["tool_calls"][0]["extra_content"], json!({"signature": "g"}));
    assert_eq!(
        [system, prompt, newest].map(|message| message["content"][0]["cache_control"].is_object()),
        [true, false, true]
    );
}

#[test]
fn a_strict_server_gets_short_ids_whole_arguments_and_no_user_straight_after_a_tool() {
    let spec = spec(Api::Chat, "m", &[Quirk::StrictMessages]);
    let sent = body(&spec, &[assistant(&spec, vec![call("call_1", "{\"cut")]), image_result("call_1"), user("more")]);
    let [_, reply, tool, filler, said] = &sent["messages"].as_array().unwrap()[..] else { panic!("{sent}") };
    assert_eq!((&reply["content"], &reply["tool_calls"][0]["function"]["arguments"]), (&json!(""), &json!("{}")));
    assert_eq!(reply["tool_calls"][0]["id"], tool["tool_call_id"]);
    assert_eq!(tool["tool_call_id"].as_str().unwrap().len(), 9);
    assert_eq!(filler["role"], "assistant");
    assert_eq!(said["content"][1]["image_url"]["url"], "data:image/png;base64,AA==");
    assert!(sent.get("stream_options").is_none());
}

#[test]
fn the_default_request_has_only_fields_that_every_server_takes() {
    let sent = body(&spec(Api::Chat, "m", &[]), &[user("a"), user("b")]);
    assert_eq!(
        sent.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["model", "stream", "stream_options", "tools", "messages"]
    );
    assert_eq!(sent["messages"][1], json!({"role": "user", "content": "a\n\nb"}));
}
