use ports::{Api, Fault, Stop, Usage};

use super::*;
use crate::testing::{assistant, body, image_result, play, spec, user};

fn items() -> [Value; 3] {
    [
        json!({"id": "rs_1", "type": "reasoning", "summary": [{"type": "summary_text", "text": "hm"}], "encrypted_content": "x"}),
        json!({"id": "msg_1", "type": "message", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": "So."}]}),
        json!({"id": "fc_1", "type": "function_call", "arguments": "{\"a\":1}", "call_id": "c", "name": "read", "status": "completed"}),
    ]
}

fn parts(items: &[Value]) -> Vec<Part> {
    let events = items.iter().flat_map(|item| {
        let partial = json!({"id": item["id"], "type": item["type"], "encrypted_content": "partial"});
        [
            json!({"type": "response.output_item.added", "item": partial}),
            json!({"type": "response.output_item.done", "item": item}),
        ]
    });
    play(Api::Responses, &events.chain([json!({"type": "response.completed"})]).collect::<Vec<_>>()).unwrap().parts
}

/// The items sent to `model` for a reply of `m`.
fn replay(items: &[Value], model: &str) -> Vec<Value> {
    let reply = assistant(&spec(Api::Responses, "m", &[]), parts(items));
    body(&spec(Api::Responses, model, &[]), &[reply])["input"].items()[1..].to_vec()
}

#[test]
fn finished_items_are_replayed_byte_for_byte() {
    assert_eq!(json!(replay(&items(), "m")).to_string(), json!(items()).to_string());
}

#[test]
fn where_reasoning_cannot_go_back_no_item_id_does() {
    let mut unsigned = items();
    unsigned[0]["encrypted_content"].take();
    for sent in [replay(&items(), "other"), replay(&unsigned, "m")] {
        assert_eq!(sent.iter().map(|item| item["type"].text()).collect::<Vec<_>>(), ["message", "function_call"]);
        assert!(sent.iter().all(|item| item.get("id").is_none()));
    }
    let [reasoning, message, _] = items();
    assert_eq!(replay(&[message.clone(), reasoning], "m"), [message]);
}

#[test]
fn a_call_cut_by_the_output_limit_keeps_its_unfinished_arguments() {
    let usage = json!({"input_tokens": 9, "output_tokens": 4, "input_tokens_details": {"cached_tokens": 5}});
    let events = [
        json!({"type": "response.output_item.added", "item": {"type": "function_call", "call_id": "c", "name": "write"}}),
        json!({"type": "response.function_call_arguments.delta", "item_id": "c", "delta": "{\"pa"}),
        json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"}, "usage": usage}}),
    ];
    let reply = play(Api::Responses, &events).unwrap();
    assert_eq!((&reply.stop, reply.calls().next().unwrap().arguments.as_str()), (&Stop::Length, "{\"pa"));
    assert_eq!(reply.usage, Usage { input: 9, output: 4, cache_read: 5, ..Usage::default() });
}

#[test]
fn failures_and_refusals_arrive_after_200() {
    let failed = json!({"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}});
    assert_eq!(play(Api::Responses, &[failed]).unwrap_err().fault, Fault::Overflow);
    let output = json!([{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]);
    let refused = json!({"type": "response.completed", "response": {"output": output}});
    assert_eq!(play(Api::Responses, &[refused]).unwrap().stop, Stop::Refused("No.".into()));
}

#[test]
fn the_request_stores_nothing_and_asks_for_reasoning_only_where_there_is_some() {
    let sent = |model| {
        body(&spec(Api::Responses, model, &[Quirk::ReasonByDefault, Quirk::CacheKey]), &[image_result("c"), user("go")])
    };
    let new = sent("gpt-6.2-sol");
    assert_eq!(
        (&new["store"], &new["tools"][0]["strict"], &new["prompt_cache_key"]),
        (&json!(false), &json!(false), &json!("s"))
    );
    assert_eq!(
        (&new["input"][0]["role"], &new["input"][1]["output"][1]["type"]),
        (&json!("developer"), &json!("input_image"))
    );
    assert_eq!(new["reasoning"], json!({"summary": "auto"}));
    assert!(sent("gpt-4.1").get("reasoning").is_none());
}
