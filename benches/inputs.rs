//! Files, replies and stored sessions of a given size.

use serde_json::{Value, json};

use crate::harness::{Bench, Step};

const COMMIT: &str = "git init -q; git add -A; git -c gc.auto=0 commit -qm start; git status >/dev/null";
const ANSWER: &str = "## Findings\n\nThe **parser** reads each record once, checks its length and hands it on, which is why it is \
quick on large inputs. 这个不会.\n\n- one\n- two\n\n```rust\nfn parse(input: &str) -> u32 { 1 }\n```\n";

pub fn code(kilobytes: usize) -> String {
    (0..kilobytes * 20).map(|n| format!("let total = parse(\"fifty bytes\") + 100_{n:09};\n")).collect()
}

pub fn prose(kilobytes: usize) -> String {
    ANSWER.repeat(kilobytes * 1000 / ANSWER.len())
}

/// With a camera's grain, so that it is as heavy as a real one.
pub fn photo(megapixels: usize) -> Vec<u8> {
    let (side, mut grain, mut bytes) =
        ((megapixels * 1_000_000).isqrt() as u32, fastrand::Rng::with_seed(1), Vec::new());
    let picture =
        image::RgbImage::from_fn(side, side, |x, y| [x, y, x + y].map(|at| (at / 64) as u8 ^ grain.u8(..32)).into());
    picture.write_to(&mut std::io::Cursor::new(&mut bytes), image::ImageFormat::Jpeg).unwrap();
    bytes
}

/// One reply with this many calls.
pub fn calls(count: usize, tool: &str, arguments: impl Fn(usize) -> Value) -> Step {
    let mut reply = Step::says("").reply();
    reply.calls = (0..count).map(|n| (tool.to_owned(), arguments(n).to_string())).collect();
    Step::Reply(reply)
}

pub fn repository(bench: &Bench, files: usize) {
    let source = |n: usize| (0..40).map(|k| format!("pub fn f{n}_{k}() -> u32 {{ {k} }}\n")).collect::<String>();
    (0..files).for_each(|n| bench.put(&format!("src/m{}/f{n}.rs", n / 50), source(n)));
    bench.sh(COMMIT).success();
}

/// Each has 400 lines, of which every eighth differs from the commit.
pub fn changed_files(bench: &Bench, files: usize) {
    let line = |n, k, changed| format!("let value_{n}_{k} = compute({k}, {});\n", if k % 8 == 0 { changed } else { 0 });
    let write = |changed: usize| {
        (0..files)
            .for_each(|n| bench.put(&format!("f{n}.rs"), (0..400).map(|k| line(n, k, changed)).collect::<String>()))
    };
    write(0);
    bench.sh(COMMIT).success();
    write(1);
}

pub fn skills(bench: &Bench, count: usize) {
    let text = format!("---\ndescription: {}\n---\n{}", "Does a thing. ".repeat(20), prose(10));
    (0..count).for_each(|n| bench.put(&format!(".agents/skills/s{n}/SKILL.md"), &text));
}

/// Stores a session, and gives what makes it the only one again.
pub fn session(bench: &Bench, messages: usize) -> impl Fn(&Bench) + use<> {
    bench.run(&["run", "go"]).success();
    let path = bench.logs().remove(0);
    let mut log = std::fs::read_to_string(&path).unwrap();
    for n in 0..messages / 2 {
        let usage = json!({"input": 1, "output": 1, "cache_read": 0, "cache_write": 0, "reasoning": 0});
        let parts = [json!({"kind": "text", "text": format!("{ANSWER}answer {n}.")})];
        let reply = json!({"type": "assistant", "model": "test/model", "api": "chat", "parts": parts, "stop": "finished", "usage": usage});
        let end = json!({"type": "turn_ended", "outcome": "done", "elapsed_ms": 0});
        log += &format!("{}\n{reply}\n{end}\n", json!({"type": "user", "text": format!("prompt {n}.")}));
    }
    std::fs::write(&path, &log).unwrap();
    move |bench| {
        bench.logs().iter().for_each(|other| std::fs::remove_file(other).unwrap());
        std::fs::write(&path, &log).unwrap();
    }
}

/// Stores sessions of 33 KB, and gives what puts them back.
pub fn sessions(bench: &Bench, count: usize) -> impl Fn(&Bench) + use<> {
    bench.server.play([Step::bash("seq 5000")]);
    bench.run(&["run", "go"]).success();
    let log = std::fs::read_to_string(&bench.logs()[0]).unwrap();
    let title = |n| json!({"session": format!("copy{n}"), "title": "A title of a few words", "by_user": false});
    let store = move |bench: &Bench| {
        (0..count).for_each(|n| bench.put(&format!("../.magi/sessions/copy{n}.jsonl"), &log));
        bench.put("../.magi/titles.jsonl", (0..count).map(|n| format!("{}\n", title(n))).collect::<String>());
    };
    store(bench);
    store
}

pub fn mcp_servers(bench: &mut Bench, count: usize) {
    let server = json!({"command": "bash", "args": [concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/server.sh")]});
    bench.set("/mcpServers", (0..count).map(|n| (format!("s{n}"), server.clone())).collect());
    bench.set("/permissions/allow", json!(["mcp__*"]));
}
