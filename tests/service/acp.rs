use serde_json::{Value, json};

use crate::harness::{Bench, Client, Step};

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

#[test]
fn an_editor_prompts_approves_cancels_and_loads() {
    let stall = Step::StallAfter(Step::says("so far\nmore").reply(), "so far", false);
    let bench =
        Bench::new([Step::edit("a", "one", "two"), Step::says("Edited"), stall, Step::says("Cut").cut_by_length()]);
    bench.put("a", "one\n");
    let place = json!({"cwd": bench.project, "mcpServers": []});
    let (mut client, mut child) = Client::on_stdio(bench.magi(&["acp"]).current_dir("/"));
    assert_eq!(
        client.call(request("initialize", json!({"protocolVersion": 1})))["result"]["agentCapabilities"]["loadSession"],
        true
    );
    let id = client.call(request("session/new", place.clone()))["result"]["sessionId"].take();
    client.call(request("session/set_mode", json!({"sessionId": id, "modeId": "ask"})));

    let prompt = request("session/prompt", json!({"sessionId": id, "prompt": [{"type": "text", "text": "go"}]}));
    let turn = client.start(prompt.clone());
    let asked = client.until(|message| message["method"] == "session/request_permission");
    assert_eq!(
        asked["params"]["toolCall"]["content"][1],
        json!({"type": "diff", "path": bench.path("a"), "oldText": "one\n", "newText": "two\n"})
    );
    // An editor may load the session again while the question is open.
    let load = request("session/load", json!({"sessionId": id, "cwd": place["cwd"], "mcpServers": []}));
    assert!(client.call(load.clone())["result"].is_object());
    client.write(&json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"outcome": {"outcome": "selected", "optionId": "once"}}}).to_string());
    let ended = |client: &mut Client, turn: u64| {
        client.until(|message| message["id"] == turn && message["method"].is_null())["result"]["stopReason"].take()
    };
    assert_eq!((ended(&mut client, turn), bench.text("a")), (json!("end_turn"), "two\n".to_owned()));

    let turn = client.start(prompt.clone());
    client.until(|message| message.to_string().contains("so far"));
    client.write(&request("session/cancel", json!({"sessionId": id})).to_string());
    assert_eq!(ended(&mut client, turn), "cancelled");
    let turn = client.start(prompt);
    assert_eq!(ended(&mut client, turn), "max_tokens");
    drop(client);
    child.wait().unwrap();

    let (mut client, mut child) = Client::on_stdio(&mut bench.magi(&["acp"]));
    client.call(request("initialize", json!({"protocolVersion": 1})));
    client.call(load);
    let kinds: Vec<_> =
        client.seen.iter().filter_map(|message| message["params"]["update"]["sessionUpdate"].as_str()).collect();
    assert_eq!(kinds[..4], ["user_message_chunk", "tool_call", "tool_call_update", "agent_message_chunk"]);
    drop(client);
    child.wait().unwrap();
}
