//! Opt-in tests against other people's programs, which must be on the `PATH`. See docs/development.md.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::harness::{Bench, Step};

#[test]
#[ignore = "needs the official MCP servers, and a network namespace of its own"]
fn the_official_mcp_servers_work() {
    let mut bench = Bench::new([]);
    let mut http = bench.program("mcp-server-everything").arg("streamableHttp").env("PORT", "18081").spawn().unwrap();
    BufReader::new(http.stderr.as_mut().unwrap()).lines().find(|line| line.as_ref().unwrap().contains("listening"));
    let servers = json!({
        "piped": {"command": "mcp-server-everything", "args": ["stdio"]},
        "remote": {"url": "http://127.0.0.1:18081/mcp"},
        "files": {"command": "mcp-server-filesystem", "args": ["."]},
    });
    bench.set("/mcpServers", servers);
    let of = |server: &str| {
        [("get-sum", json!({"a": 2, "b": 3})), ("get-tiny-image", json!({}))]
            .map(|(tool, arguments)| Step::calls(&format!("mcp__{server}__{tool}"), arguments))
    };
    let write = Step::calls("mcp__files__write_file", json!({"path": bench.path("a"), "content": "by MCP"}));
    bench.server.play(of("piped").into_iter().chain(of("remote")).chain([write]));
    let ran = bench.run(&["run", "--allow", "mcp__*", "go"]);
    http.kill().and_then(|()| http.wait()).unwrap();
    ran.success();
    let results = bench.server.results();
    assert!(
        results[..4].chunks(2).all(|pair| pair[0].contains("is 5") && pair[1].contains("[An image: image/png]")),
        "{results:#?}"
    );
    assert_eq!(bench.text("a"), "by MCP");
    bench.run(&["rewind"]).success();
    assert!(!bench.path("a").exists());
}

#[test]
#[ignore = "needs ty, pyright, ruff, rust-analyzer, tsc and gopls"]
fn real_language_servers_report_only_the_error_that_an_edit_caused() {
    let python = ("a.py", "old = missing_before\nx = 1\n", "x = 1", "x = missing_now");
    let typescript = ("a.ts", "export const old = missing_before;\nexport const x = 1;\n", "x = 1", "x = missing_now");
    let go = ("a.go", "package a\n\nvar Old = missing_before\nvar X = 1\n", "X = 1", "X = missing_now");
    let rust = (
        "src/lib.rs",
        "pub fn old() { let _: u8 = \"missing_before\"; }\npub fn x() { }\n",
        "x() { }",
        "x() { missing_now!(); }",
    );
    for (language, command, (path, text, old, new)) in [
        ("python", None, python),
        ("python", Some("pyright-langserver --stdio"), python),
        ("python", Some("ruff server"), python),
        ("typescript", None, typescript),
        ("go", None, go),
        ("rust", None, rust),
    ] {
        let mut bench = Bench::new([Step::edit(path, old, new), Step::edit(path, new, old)]);
        bench.set("/language_servers", json!({language: {"command": command, "timeout": 60}}));
        bench.put(path, text);
        bench.put("go.mod", "module a\n\ngo 1.22\n");
        bench.put("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n[workspace]\n");
        let ran = bench.run(&["run", "go"]).success();
        let results = bench.server.results();
        eprintln!("{language} {command:?}: {}{results:?}", ran.stderr);
        assert!(
            results[0].contains("caused 1 error")
                && results[0].contains("missing_now")
                && results[1].lines().count() == 1
        );
    }
}

/// The suite starts this as its client, with the server's address in `MAGI_MCP_URL`.
#[test]
#[ignore = "is run by the MCP conformance suite"]
fn conformance_client() {
    let context = std::env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or("{}".into());
    let context: serde_json::Value = serde_json::from_str(&context).unwrap();
    let oauth = json!({
        "client_id": context["client_id"],
        "client_secret": context["client_secret"],
        "client_metadata_url": "https://conformance-test.local/client-metadata.json",
        "client_credentials": std::env::var("MCP_CONFORMANCE_SCENARIO").unwrap().contains("client-credentials"),
    });
    let mut bench = Bench::new([]);
    bench.set("/mcpServers/s", json!({"url": std::env::var("MAGI_MCP_URL").unwrap(), "oauth": oauth}));
    bench.put("browser", "#!/bin/sh\nexec curl -sL \"$1\"\n");
    // As a user would: log in whenever magi says to, and try again.
    for _ in 0..3 {
        let report = bench.run(&["mcp", "list", "--json"]).json()[0].take();
        let tools = report["tools"].as_array().unwrap().iter();
        bench.server.play(tools.map(|tool| Step::calls(tool.as_str().unwrap(), json!({"a": 2, "b": 3}))));
        bench.run(&["run", "--allow", "mcp__s", "go"]).success();
        let said = format!("{report} {:?}", bench.server.results());
        eprintln!("{said}");
        if !said.contains("magi mcp login") {
            return;
        }
        bench.sh("chmod +x browser; BROWSER=./browser $MAGI mcp login s").success();
    }
}
