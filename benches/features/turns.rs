//! The features that are a part of a turn.

use serde_json::{Value, json};

use super::Feature;
use super::task::{Span, Task, Turn};
use crate::harness::{Bench, Step, page, site};
use crate::inputs::{self, calls, code, prose};

pub const ALL: &[Feature] = &[
    ("Launch with N skills, and load one", 1, 500, |bench, count| {
        inputs::skills(bench, count);
        from_launch(Turn::of([Step::calls("skill", json!({"name": "s0"}))]))
    }),
    ("Launch with a guide of N KB", 2, 250, |bench, size| {
        bench.put("AGENTS.md", prose(size));
        from_launch(Turn::of([]))
    }),
    ("Launch in a new worktree of N files", 100, 10_000, |bench, files| {
        inputs::repository(bench, files);
        from_launch(Turn { is_in_worktree: true, ..Turn::of([]) })
    }),
    ("Launch, and ask approval for N KB", 1, 1000, |bench, size| {
        bench.set("/permissions/mode", json!("ask"));
        Turn { span: Span::LaunchToQuestion, ..Turn::of([Step::write("a.rs", &code(size))]) }.task()
    }),
    ("Resume N messages, and ask", 100, 10_000, |bench, messages| {
        let turn = Turn { last_words: "Resumed", ..Turn::of([Step::says("Resumed")]) };
        from_launch(turn).resuming().after(inputs::session(bench, messages))
    }),
    ("Compact N messages", 100, 10_000, |bench, messages| {
        let turn = Turn { prompt: "/compact all".into(), last_words: "Compacted a", ..Turn::of([]) };
        turn.task().resuming().after(inputs::session(bench, messages))
    }),
    ("A prompt of N KB", 1, 5000, |_, size| Turn { prompt: code(size), ..Turn::of([]) }.task()),
    ("A reply of N KB in one code block", 1, 1000, |_, size| {
        one(Step::says(&format!("```rust\n{}```\ndone", code(size))).rendered("chat"))
    }),
    ("Reasoning and prose of N KB each", 1, 1000, |bench, size| reply_on("chat", bench, size)),
    ("The same on the Responses API", 1, 1000, |bench, size| reply_on("responses", bench, size)),
    ("The same on Messages", 1, 1000, |bench, size| reply_on("messages", bench, size)),
    ("The same on Gemini", 1, 1000, |bench, size| reply_on("gemini", bench, size)),
    ("An answer of N KB that must fit a schema", 1, 1000, |_, size| {
        let fields = json!({"line": {"type": "integer"}, "cause": {"type": "string", "pattern": "^[A-Z]"}});
        let schema = json!({"type": "array", "items": {"properties": fields, "required": ["line", "cause"]}});
        let findings: Value = (0..size * 16).map(|n| json!({"line": n, "cause": "It may be too long"})).collect();
        Turn { schema: Some(schema), ..Turn::of([Step::says(&format!("{findings:#}")).rendered("chat")]) }.task()
    }),
    ("N steps", 5, 2000, |bench, count| {
        bench.server.skim();
        steps(count)
    }),
    ("N steps with a title and a summary", 5, 200, |bench, count| {
        ["/titles/enabled", "/summaries/enabled"].into_iter().for_each(|key| bench.set(key, json!(true)));
        steps(count)
    }),
    ("`read` the end of N KB", 100, 100_000, |bench, size| {
        bench.put("big.rs", code(size));
        one(Step::calls("read", json!({"path": "big.rs", "offset": size * 20})))
    }),
    ("`read` a photo of N megapixels", 1, 48, |bench, size| {
        bench.put("a.jpg", inputs::photo(size));
        one(Step::read("a.jpg"))
    }),
    ("`read` in N folders with guides", 1, 200, |bench, count| {
        (0..count).for_each(|n| bench.put(&format!("d{n}/AGENTS.md"), prose(1)));
        one(calls(count, "read", |n| json!({"path": format!("d{n}")})))
    }),
    ("`write` N KB", 10, 5000, |_, size| {
        one(Step::write("a.rs", &code(size))).after(|bench| drop(std::fs::remove_file(bench.path("a.rs"))))
    }),
    ("`edit` N KB", 100, 100_000, |_, size| edit(size)),
    ("`edit` N KB, with a language server", 10, 1000, |bench, size| {
        let command = concat!("bash '", env!("CARGO_MANIFEST_DIR"), "/benches/features/language_server.sh'");
        bench.set("/language_servers/own", json!({"command": command, "extensions": ["rs"]}));
        edit(size)
    }),
    ("`grep` and `find` in N files", 500, 50_000, |bench, files| {
        inputs::repository(bench, files);
        let search = |tool, pattern| Step::calls(tool, json!({"pattern": pattern}));
        Turn::of([search("grep", r"fn \w+77_7\("), search("find", "*7.rs")]).task()
    }),
    ("A command that writes, among N files", 500, 50_000, |bench, files| {
        inputs::repository(bench, files);
        one(Step::bash("date +%N >stamp"))
    }),
    ("A command that prints N KB", 4, 100_000, |bench, size| {
        bench.put("../big.rs", code(size));
        one(Step::bash("cat ~/big.rs"))
    }),
    ("N commands in one reply", 10, 1000, |_, count| {
        one(calls(count, "bash", |n| json!({"command": format!("echo {n}")})))
    }),
    ("Interrupt a command of N processes", 1, 100, |bench, count| {
        bench.sh("mkfifo started").success();
        let command = format!("for n in $(seq {count}); do sleep 60 & done; echo >started; wait");
        Turn { span: Span::InterruptToEnd, last_words: "Interrupted", ..Turn::of([Step::bash(&command)]) }.task()
    }),
    ("N background jobs, each awaited", 1, 16, |_, count| {
        let start = calls(count, "bash", |n| json!({"command": format!("seq {n} 9999"), "background": true}));
        Turn::of([start, calls(count, "job", |n| json!({"id": n + 1, "action": "wait"}))]).task()
    }),
    ("A plan of N steps", 3, 40, |_, count| one(Step::calls("plan", json!({"steps": "[ ] Do this\n".repeat(count)})))),
    ("`/until`, with a check that prints N lines", 10, 1_000_000, |_, lines| {
        Turn { prompt: format!("/until seq {lines}\ngo"), ..Turn::of([]) }.task()
    }),
    ("N subagents", 1, 100, |_, count| one(calls(count, "subagent", |n| json!({"task": format!("task {n}")})))),
    ("Fetch a page of N KB", 40, 4000, |bench, size| {
        bench.set("/permissions/allow", json!(["fetch:127.0.0.1"]));
        let section = "<h2>Title</h2><p>Some <b>words</b> and <a href=/x>a link</a>, as a manual has them.</p><ul><li>one<li>two</ul>";
        let url = site(move |_, _| page(200, "content-type: text/html", section.repeat(size * 1000 / section.len())));
        one(Step::calls("web_fetch", json!({"url": url})))
    }),
    ("N MCP calls", 10, 1000, mcp_calls),
    ("N MCP calls, each behind a hook", 10, 1000, |bench, count| {
        bench.set("/hooks/before_tool", json!([{"command": "true"}]));
        mcp_calls(bench, count)
    }),
];

fn one(step: Step) -> Task {
    Turn::of([step]).task()
}

fn from_launch(turn: Turn) -> Task {
    Turn { span: Span::LaunchToEnd, ..turn }.task()
}

fn reply_on(api: &str, bench: &mut Bench, kilobytes: usize) -> Task {
    bench.set("/providers/test/api", json!(api));
    one(Step::says(&(prose(kilobytes) + "done")).thinking(&prose(kilobytes)).rendered(api))
}

fn steps(count: usize) -> Task {
    Turn::of((0..count).map(|n| Step::bash(&format!("echo {n}")))).task()
}

/// The text differs in each round, so that no copy of it is stored already.
fn edit(kilobytes: usize) -> Task {
    let (text, round) = (code(kilobytes), std::cell::Cell::new(0));
    let reset = move |bench: &Bench| bench.put("big.rs", format!("{text}old end {}", round.replace(round.get() + 1)));
    one(Step::edit("big.rs", "old end", "new end")).after(reset)
}

fn mcp_calls(bench: &mut Bench, count: usize) -> Task {
    inputs::mcp_servers(bench, 1);
    one(calls(count, "mcp__s0__token", |n| json!({"n": n})))
}
