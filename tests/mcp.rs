//! MCP servers as real processes and sockets. `counterparts` tries the official ones.

use serde_json::json;

use crate::harness::oauth::{BESIDE_TOKEN, TOKEN, guarded_server, mcp_answer};
use crate::harness::{Bench, Client, Step, await_release, page, site};

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/server.sh");

fn calls(names: &[&str]) -> Bench {
    let mut bench = Bench::new(names.iter().map(|name| Step::calls(name, "{}")));
    bench.set("/permissions/allow", json!(["mcp__*"]));
    bench
}

#[test]
fn a_noisy_server_of_either_era_works_and_starts_again_after_a_crash() {
    for era in ["old", "current"] {
        let bench = calls(&["mcp__s__token", "mcp__s__crash", "mcp__s__token"]);
        let added = bench.run(&["mcp", "add", "s", "--env", "TOKEN=abcdefg1", "--", "bash", SERVER, era]).success();
        assert!(added.stdout.contains("ready, 2 tools"), "{added:?}");
        let results = bench.results();
        assert!(results[1].ends_with("it exited with code 3: out of luck"), "{results:?}");
        assert_eq!([&results[0], &results[2]], ["has 8 0"; 2]);
        assert!(bench.server.requests()[0].body["tools"].to_string().contains("mcp__s__token"));
        assert!(bench.text("../.magi/logs/magi.log").contains("starting up with [secret hidden by magi]"));
    }
}

#[test]
fn servers_are_added_listed_and_removed_and_bad_ones_say_why() {
    let bench = Bench::new([]);
    bench.run(&["mcp", "add", "gone", "no-such-program"]).success();
    bench.run(&["mcp", "add", "gone", "other"]).failure(2, "already");
    let listed = bench.run(&["mcp", "list", "--json"]).failure(1, "not every server").json();
    assert!(listed[0]["cause"].as_str().unwrap().contains("no-such-program: not found"), "{listed}");
    bench.run(&["mcp", "login", "gone"]).failure(1, "only a server with a `url`");
    bench.run(&["mcp", "remove", "gone"]).success();
    bench.run(&["mcp", "remove", "gone"]).failure(2, "no MCP server");
    assert_eq!(bench.run(&["mcp", "list", "--json"]).success().json(), json!([]));
}

#[test]
fn a_server_that_never_answers_holds_up_nothing_and_ends_with_the_session() {
    let mut bench = calls(&["mcp__s__token"]);
    let silent = json!({"command": "flock", "args": ["../held", "sh", "-c", "cat >/dev/null"]});
    bench.set("/mcpServers", json!({"s": {"command": "bash", "args": [SERVER]}, "silent": silent}));
    let mut screen = bench.screen(&[]);
    screen.shows("test/model").send("go\r").rests_at("done");
    screen
        .send("/mcp\r")
        .shows("has not answered yet")
        .shows("ready, 2 tools")
        .send("q")
        .shows("? keys")
        .send("/quit\r");
    assert_eq!(screen.finish().0, Some(0));
    bench.put("../held", "");
    await_release(&bench.path("../held"));
}

#[test]
fn a_header_token_reaches_an_http_server_and_no_log() {
    let url =
        site(|path, request| if path == "/mcp/" { mcp_answer(request) } else { page(307, "location: /mcp/", "") });
    let bench = calls(&["mcp__with__who", "mcp__without__who"]);
    bench.run(&["mcp", "add", "with", &url, "--header", &format!("Authorization: Bearer {TOKEN}")]).success();
    bench.run(&["mcp", "add", "without", &url]).success();
    let results = bench.results();
    assert!(
        results[0] == "you are [secret hidden by magi]" && results[1].contains("`magi mcp login without`"),
        "{results:?}"
    );
}

#[test]
fn a_login_in_the_browser_lasts_and_its_token_stays_private() {
    let bench = calls(&["mcp__s__who"]);
    assert!(bench.run(&["mcp", "add", "s", &guarded_server(2)]).success().stdout.contains("magi mcp login s"));
    assert!(bench.run(&["mcp", "login", "s"]).success().stderr.contains("scope=scope0+scope1"));
    assert_eq!(bench.results(), ["you are [secret hidden by magi]"]);
    bench.server.play([Step::bash("cat ~/.magi/mcp/*.json")]);
    bench.run(&["run", "--permissions", "full", "go"]).success();
    let printed = bench.server.results().remove(0);
    assert!(printed.contains(r#""access_token":"[secret hidden by magi]""#));
    assert!(BESIDE_TOKEN.iter().all(|secret| !printed.contains(secret)), "{printed}");
    let holders = bench.sh(&format!("cd; grep -rl {TOKEN} . | xargs ls -l")).success().stdout;
    assert!(holders.starts_with("-rw-------") && holders.lines().count() == 1, "{holders}");
}

#[test]
fn a_token_that_needs_no_browser_is_masked_and_never_stored() {
    let mut bench = calls(&["mcp__s__who"]);
    let oauth = json!({"client_id": "id", "client_secret": "agreed", "client_credentials": true});
    bench.set("/mcpServers/s", json!({"url": guarded_server(0), "oauth": oauth}));
    assert_eq!(bench.results(), ["you are [secret hidden by magi]"]);
    assert_eq!(bench.sh(&format!("cd; grep -rl {TOKEN} .")).stdout, "");
}

#[test]
fn an_editor_brings_its_own_servers() {
    let bench = calls(&["mcp__own__token"]);
    let (mut client, mut child) = Client::on_stdio(&mut bench.magi(&["acp"]));
    let mut call = |method: &str, params| client.call(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    call("initialize", json!({"protocolVersion": 1}));
    let server =
        json!({"name": "own", "command": "/bin/bash", "args": [SERVER], "env": [{"name": "TOKEN", "value": "ab"}]});
    let id = call("session/new", json!({"cwd": bench.project, "mcpServers": [server]}))["result"]["sessionId"].take();
    call("session/prompt", json!({"sessionId": id, "prompt": [{"type": "text", "text": "go"}]}));
    assert_eq!(bench.server.results(), ["has 2 0"]);
    drop(client);
    child.wait().unwrap();
}
