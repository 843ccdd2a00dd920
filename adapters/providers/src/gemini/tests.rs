use std::assert_matches;

use ports::{Api, Effort, Fault, Message, ModelSpec, Stop};
use serde_json::{Value, json};

use crate::failure;
use crate::testing::*;

fn event(parts: Value, reason: Option<&str>) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]})
}

#[test]
fn signatures_go_back_on_their_own_parts_and_only_to_their_own_model() {
    let usage = json!({"promptTokenCount": 9, "cachedContentTokenCount": 4, "candidatesTokenCount": 2, "thoughtsTokenCount": 3});
    let reply = play(
        Api::Gemini,
        &[
            event(json!([{"text": "Hm", "thought": true}, {"text": "Let "}]), None),
            event(json!([{"text": "me."}, {"text": "", "thoughtSignature": "A"}]), None),
            event(
                json!([{"functionCall": {"id": "c", "name": "read", "args": {"a": 1}}, "thoughtSignature": "B"}]),
                None,
            ),
            event(json!([{"functionCall": {"id": "d", "name": "read"}}]), Some("STOP")),
            json!({"usageMetadata": usage}),
        ],
    )
    .unwrap();
    assert_eq!((reply.usage.input, reply.usage.cache_read, reply.usage.output, reply.usage.reasoning), (9, 4, 5, 3));

    let own = spec(Api::Gemini, "gemini-3-pro", &[]);
    let history = [user("go"), assistant(&own, reply.parts), result("c", "no"), image_result("d"), user("more")];
    let contents = body(&own, &history)["contents"].take();
    let second = json!({"functionCall": {"name": "read", "args": {}, "id": "d"}});
    let first = |signature| json!({"functionCall": {"name": "read", "args": {"a": 1}, "id": "c"}, "thoughtSignature": signature});
    assert_eq!(
        contents[1]["parts"],
        json!([{"text": "Let me."}, {"text": "", "thoughtSignature": "A"}, first("B"), second])
    );
    assert_eq!(contents[2]["parts"][0]["functionResponse"]["response"], json!({"error": "no"}));
    assert_eq!(contents[2]["parts"][1]["functionResponse"]["parts"][0]["inlineData"]["data"], "AA==");
    assert_eq!(contents[3], json!({"role": "user", "parts": [{"text": "more"}]}));

    let other = body(&spec(Api::Gemini, "gemini-4-flash", &[]), &history);
    assert_eq!(other["contents"][1]["parts"], json!([{"text": "Let me."}, first(super::UNSIGNED), second]));
}

#[test]
fn an_older_model_gets_a_budget_and_its_images_in_a_turn_of_their_own() {
    let old = ModelSpec { effort: Some(Effort::Low), ..spec(Api::Gemini, "gemini-2.5-pro", &[]) };
    let history: [Message; 3] = [user("go"), assistant(&old, vec![call("c", "{}")]), image_result("c")];
    let body = body(&old, &history);
    assert_eq!(body["generationConfig"]["thinkingConfig"]["thinkingBudget"], 4096);
    assert_eq!(body["contents"][1]["parts"], json!([{"functionCall": {"name": "read", "args": {}}}]));
    assert_eq!(body["contents"][3]["parts"][0]["inlineData"]["mimeType"], "image/png");
}

#[test]
fn each_ending_is_told_apart() {
    let ending = |event| play(Api::Gemini, &[event]).map(|reply| reply.stop).map_err(|error| error.fault);
    let with = |reason| event(json!([{"text": "x"}]), reason);
    assert_eq!(ending(with(Some("MAX_TOKENS"))), Ok(Stop::Length));
    assert_eq!(ending(with(Some("SAFETY"))), Ok(Stop::Refused("SAFETY".into())));
    assert_eq!(ending(with(Some("MALFORMED_FUNCTION_CALL"))), Err(Fault::Transient));
    assert_eq!(ending(with(None)), Err(Fault::Transient));
    assert_matches!(ending(json!({"promptFeedback": {"blockReason": "OTHER"}})), Ok(Stop::Refused(_)));
}

#[test]
fn errors_are_read_from_their_details() {
    let failed = |status: u16, detail: Value| {
        let body =
            json!([{"error": {"code": status, "message": "You exceeded your current quota", "details": [detail]}}]);
        let error = failure::of_response(status, &Default::default(), body.to_string().as_bytes());
        (error.fault, error.retry_after.map(|wait| wait.as_secs()))
    };
    assert_eq!(failed(429, json!({"retryDelay": "7s"})), (Fault::RateLimited, Some(7)));
    assert_eq!(failed(429, json!({"violations": [{"quotaId": "RequestsPerDayPerProject"}]})).0, Fault::NoCredit);
    assert_eq!(failed(400, json!({"reason": "API_KEY_INVALID"})).0, Fault::BadKey);
}
