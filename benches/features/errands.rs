//! The features that are no turn.

use std::process::Command;

use serde_json::{Value, json};

use super::Feature;
use super::task::Errand;
use crate::harness::{Client, Step, oauth, page, site};
use crate::inputs;

pub const ALL: &[Feature] = &[
    ("List N sessions", 100, 10_000, |bench, count| {
        let _ = inputs::sessions(bench, count);
        let errand = by().keys("/resume\r", "A title of").command("sessions list");
        errand.requests(|client| drop(ask(client, json!({"type": "sessions", "all": false})))).task()
    }),
    ("Search N sessions", 100, 10_000, |bench, count| {
        let _ = inputs::sessions(bench, count);
        let search = |client: &mut _| drop(ask(client, json!({"type": "search", "text": "absent", "all": false})));
        by().command("sessions search absent").requests(search).task()
    }),
    ("Measure N sessions", 10, 1000, |bench, count| {
        let _ = inputs::sessions(bench, count);
        let measure = |client: &mut _| {
            ask(client, json!({"type": "measure", "limits": {"max_files": 1000, "max_bytes": 128 << 20}}));
        };
        by().command("sessions measure --max-files 1000").requests(measure).task()
    }),
    ("Prune N sessions", 100, 10_000, |bench, count| {
        let prune = |client: &mut _| {
            let old = ask(client, json!({"type": "prunable", "days": 0, "all": false}));
            let ids: Value = old.as_array().unwrap().iter().map(|session| session["id"].clone()).collect();
            order(client, json!({"type": "remove", "sessions": ids}));
        };
        by().command("sessions prune --older-than 0").requests(prune).task().after(inputs::sessions(bench, count))
    }),
    ("Export N messages", 100, 10_000, |bench, messages| {
        let _ = inputs::session(bench, messages);
        let errand = by().keys("/export out.html\r", "Exported to").command("sessions export --html");
        let errand = errand.requests(|client| drop(ask(client, json!({"type": "stored", "session": "latest"}))));
        errand.task().resuming().after(|bench| drop(std::fs::remove_file(bench.path("out.html"))))
    }),
    ("Fork N messages", 100, 10_000, |bench, messages| {
        let errand = by().keys("/fork\r", "Fork after").keys("\r", "This is a fork").command("sessions fork");
        let errand = errand.requests(|client| order(client, json!({"type": "fork", "session": "latest"})));
        errand.task().resuming().after(inputs::session(bench, messages))
    }),
    ("Rename one of N sessions", 100, 10_000, |bench, count| {
        let _ = inputs::sessions(bench, count);
        let errand = by().keys("/rename Name\r", "renamed to").command("sessions rename copy0 Name");
        let rename = |client: &mut _| order(client, json!({"type": "rename", "session": "latest", "name": "Name"}));
        errand.requests(rename).task().resuming()
    }),
    ("A diff of N files", 5, 500, |bench, files| {
        inputs::changed_files(bench, files);
        by().keys("/diff\r", "hunk 1 of").command("review diff").requests(|client| drop(diff(client))).task()
    }),
    ("Open that, and revert a hunk", 5, 500, |bench, files| {
        inputs::changed_files(bench, files);
        let revert = |client: &mut _| {
            let version = diff(client)[0]["version"].take();
            review(client, json!({"action": "revert", "path": "f0.rs", "version": version, "hunk": 0}));
        };
        let (errand, text) = (by().keys("/diff\r", "hunk 1 of").keys("u", "is reverted"), bench.text("f0.rs"));
        errand.requests(revert).task().after(move |bench| bench.put("f0.rs", &text))
    }),
    ("Comment, beside N comments", 1, 500, |bench, count| {
        inputs::changed_files(bench, 5);
        bench
            .sh(&format!("for n in $(seq {count}); do $MAGI review add f$((n % 4 + 1)).rs:$((n % 400 + 1)) Why; done"))
            .success();
        let add = |client: &mut _| {
            review(
                client,
                json!({"action": "add", "path": "f0.rs", "side": "new", "line": 1, "end_line": 1, "text": "Why"}),
            );
            ask(client, json!({"type": "comments"}));
        };
        let errand = by().keys("/diff\r", "hunk 1 of").keys("cWhy\r", format!("{} waiting", count + 1));
        let book = bench.sh("echo ../.magi/comments/*.json").stdout.trim().to_owned();
        let text = bench.text(&book);
        errand.command("review add f0.rs:1 Why").requests(add).task().after(move |bench| bench.put(&book, &text))
    }),
    ("Rewind a change to N files", 10, 5000, |bench, files| {
        inputs::repository(bench, files);
        let rewind = |client: &mut _| {
            let rewind = json!({"kind": "turns", "turns": 1, "files": true, "conversation": true});
            order(client, json!({"type": "rewind", "rewind": rewind, "force": false}));
        };
        by().keys("/undo\r", "Rewound to here").command("rewind").requests(rewind).task().resuming().after(|bench| {
            bench.server.play([Step::bash("for f in src/*/*; do echo >>$f; done")]);
            bench.run(&["run", "go"]).success();
        })
    }),
    ("Complete a name among N files", 500, 50_000, |bench, files| {
        inputs::repository(bench, files);
        let complete = |client: &mut _| drop(ask(client, json!({"type": "files", "pattern": "f49.rs"})));
        by().keys("@f49.rs", "src/m0/f49.rs").requests(complete).task()
    }),
    ("The user's command, of N lines", 10, 1_000_000, |bench, lines| {
        bench.put("lines", format!("{}the end", "a line\n".repeat(lines)));
        let run = |client: &mut Client| {
            order(client, json!({"type": "shell", "command": "cat lines", "share": true}));
            client.event("shell");
        };
        by().keys("!cat lines\r", "the end").requests(run).task()
    }),
    ("List N skills", 1, 500, |bench, count| {
        inputs::skills(bench, count);
        let errand = by().keys("/skills\r", "SKILL.md").command("skills");
        errand.requests(|client| drop(ask(client, json!({"type": "skills"})))).task()
    }),
    ("Show the context, with N skills", 1, 500, |bench, count| {
        inputs::skills(bench, count);
        let errand = by().keys("/context\r", "the built-in prompt").command("context");
        errand.requests(|client| drop(ask(client, json!({"type": "context"})))).task()
    }),
    ("List N models", 10, 1000, |bench, count| {
        let list =
            json!({"data": (0..count).map(|n| json!({"id": format!("listed{n}")})).collect::<Value>()}).to_string();
        bench.set(
            "/providers/test/base_url",
            json!(site(move |_, _| page(200, "content-type: application/json", &list))),
        );
        let errand = by().keys("/login\r", "Where does").keys("test\r", "API key for").keys("\r", "listed0");
        let list = |client: &mut _| drop(ask(client, json!({"type": "models", "provider": "test"})));
        errand.command("models test").requests(list).task()
    }),
    ("List N MCP servers", 1, 20, |bench, count| {
        inputs::mcp_servers(bench, count);
        let errand = by().keys("/mcp\r", "server.sh").command("mcp list");
        errand.requests(|client| drop(ask(client, json!({"type": "mcp"})))).task()
    }),
    ("Log in to one that has N scopes", 1, 200, |bench, count| {
        bench.set("/mcpServers/s/url", json!(oauth::guarded_server(count)));
        let log_in = |client: &mut Client| {
            let id = client.start(json!({"type": "send", "command": {"type": "mcp_login", "name": "s"}}));
            Command::new(oauth::BROWSER).arg(client.event("browse")["url"].as_str().unwrap()).status().unwrap();
            assert_eq!(client.until(|seen| seen["id"] == id)["type"], "result");
        };
        let errand = by().command("mcp login s").requests(log_in);
        errand.task().after(|bench| drop(std::fs::remove_dir_all(bench.path("../.magi/mcp"))))
    }),
    ("Look for an update among N releases", 10, 1000, |bench, count| {
        let needs =
            vec![json!({"name": "a-crate", "req": "^1", "features": [], "optional": false, "kind": "normal"}); 20];
        let index: String =
            (0..count).map(|n| format!("{}\n", json!({"vers": format!("0.0.{n}"), "deps": needs}))).collect();
        bench.install_from(&format!("sparse+{}/", site(move |_, _| page(200, "x: y", &index))));
        let look = |client: &mut _| assert_eq!(ask(client, json!({"type": "update"}))["state"], "current");
        by().keys("/update\r", "up to date").command("update --check").requests(look).task()
    }),
    ("Update, while cargo prints N lines", 10, 10_000, |bench, lines| {
        bench.install_from_git();
        bench.put("../build-log", "   Compiling a-crate v1.0.0\n".repeat(lines / 2));
        let update = |client: &mut Client| {
            order(client, json!({"type": "update"}));
            client.until(|seen| seen["event"]["state"] == "installed");
        };
        let errand = by().keys("/update\r", "restarted as magi").command("update").requests(update);
        errand.task().after(|bench| drop(bench.sh("rm ~/root/bin/magi; ln $MAGI ~/root/bin/magi").success()))
    }),
    ("Trust settings of N rules", 3, 1000, |bench, count| {
        let rules: Value = (0..count).map(|n| format!("make target{n}")).collect();
        bench.put(".magi/settings.json", format!("{:#}", json!({"permissions": {"allow": rules}})));
        bench.run(&["trust"]).success();
        let trust = |client: &mut _| {
            let text = ask(client, json!({"type": "trust"}))["text"].take();
            order(client, json!({"type": "trust", "text": text}));
        };
        by().keys("/trust\r", "until they change").keys("y\r", "They apply").command("trust").requests(trust).task()
    }),
    ("Set the mode, after N messages", 100, 10_000, |bench, messages| {
        let _ = inputs::session(bench, messages);
        let errand = Errand { editor: Some(("session/set_mode", json!({"modeId": "read-only"}))), ..by() };
        let set = |client: &mut _| order(client, json!({"type": "set_mode", "mode": "read-only"}));
        errand.keys("\x1b[Z", "read-only").requests(set).task().resuming()
    }),
    ("`doctor`, with N sessions", 100, 10_000, |bench, count| {
        let _ = inputs::sessions(bench, count);
        by().command("doctor").requests(|client| drop(ask(client, json!({"type": "doctor"})))).task()
    }),
];

fn by() -> Errand {
    Errand::default()
}

fn ask(client: &mut Client, query: Value) -> Value {
    let mut answer = client.call(json!({"type": "query", "query": query}));
    assert_eq!(answer["type"], "result", "{answer}");
    answer["reply"]["value"].take()
}

fn order(client: &mut Client, command: Value) {
    let answer = client.send(command);
    assert_eq!(answer["type"], "result", "{answer}");
}

fn diff(client: &mut Client) -> Value {
    ask(client, json!({"type": "diff", "scope": "uncommitted"}))
}

fn review(client: &mut Client, mut action: Value) {
    action["scope"] = "uncommitted".into();
    order(client, json!({"type": "review", "action": action}));
}
