use serde_json::json;

use crate::harness::{Bench, Client, Step, page, site};
use crate::time;

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/server.sh");

fn run_calls(bench: &Bench, case: &str, tool: &str, arguments: serde_json::Value, count: usize) {
    let mut reply = Step::says("").reply();
    reply.calls = vec![(tool.to_owned(), arguments.to_string()); count];
    time(case, 5, |_| {
        bench.server.play([Step::Reply(reply.clone())]);
        assert!(!bench.run(&["run", "go"]).success().stderr.contains("FAIL"));
    });
}

pub fn run() {
    let mut bench = Bench::new([]);
    time("The first frame", 31, |_| _ = bench.screen(&[]).shows("test/model"));
    time("An editor's first turn, over ACP", 31, |_| {
        let (mut client, mut child) = Client::on_stdio(&mut bench.magi(&["acp"]));
        let mut call =
            |method: &str, params| client.call(json!({"jsonrpc": "2.0", "method": method, "params": params}));
        call("initialize", json!({"protocolVersion": 1}));
        let id = call("session/new", json!({"cwd": bench.project, "mcpServers": []}))["result"]["sessionId"].take();
        call("session/prompt", json!({"sessionId": id, "prompt": [{"type": "text", "text": "go"}]}));
        drop(client);
        child.wait().unwrap();
    });
    for count in [10, 100] {
        run_calls(&bench, &format!("{count} subagents of one request"), "subagent", json!({"task": "go"}), count);
    }

    bench.set("/permissions/allow", json!(["mcp__*", "fetch:127.0.0.1"]));
    let section = "<h2>Title</h2><p>Some <b>words</b> and <a href=/x>a link</a>, as a manual has them.</p><ul><li>one<li>two</ul>";
    for kilobytes in [400, 4000] {
        let url =
            site(move |_, _| page(200, "content-type: text/html", section.repeat(kilobytes * 1000 / section.len())));
        run_calls(&bench, &format!("Fetch a page of {kilobytes} KB"), "web_fetch", json!({"url": url}), 1);
    }

    let healthy = json!({"command": "bash", "args": [SERVER]});
    bench.set(
        "/mcpServers",
        json!({"a": healthy, "b": healthy, "silent": {"command": "sh", "args": ["-c", "cat >/dev/null"]}}),
    );
    time("The first frame with three MCP servers, one silent", 31, |_| _ = bench.screen(&[]).shows("test/model"));
    run_calls(&bench, "1,000 MCP calls", "mcp__a__token", json!({}), 1000);
    bench.set("/hooks/before_tool", json!([{"command": "true"}]));
    run_calls(&bench, "The same, each behind a hook", "mcp__a__token", json!({}), 1000);
}
