//! Each time runs from the input to a whole frame in the emulator, so it includes the emulator's own work.

use std::io::Write;

use serde_json::json;

use crate::harness::{Bench, Step};
use crate::time;

const ANSWER: &str = "## Findings\n\nThe **parser** reads each record once, checks its length and hands it on, which is why it is \
                      quick on large inputs. 这个不会.\n\n- one\n- two\n\n```rust\nfn parse(input: &str) -> u32 { 1 }\n```\n";

pub fn run() {
    let bench = Bench::new([]);
    bench.run(&["run", "go"]).success();
    let mut log = std::fs::File::options().append(true).open(&bench.logs()[0]).unwrap();
    for n in 0..5000 {
        let usage = json!({"input": 1, "output": 1, "cache_read": 0, "cache_write": 0, "reasoning": 0});
        let parts = [json!({"kind": "text", "text": format!("{ANSWER}answer {n}.")})];
        let reply = json!({"type": "assistant", "model": "test/model", "api": "chat", "parts": parts, "stop": "finished", "usage": usage});
        writeln!(log, "{}\n{reply}", json!({"type": "user", "text": format!("prompt {n}.")})).unwrap();
    }
    time("Open a session of 10,000 messages", 5, |_| _ = bench.screen(&["--continue"]).shows("answer 4999."));
    let tty = bench.screen(&["--continue"]);
    tty.shows("answer 4999.").resize(120, 40);
    time("Load all of it, and search to its start", 1, |_| _ = tty.send("\x13prompt 1.").shows("you  prompt 1."));
    tty.send("\x03\x1b[1;5F").shows("answer 4999.");
    time("A key press", 100, |round| _ = tty.send("x").shows(&format!("> {}", "x".repeat(round + 1))));
    time("A resize", 40, |round| {
        let columns = 121 + round as u16;
        tty.resize(columns, 40)
            .until(|seen| seen.screen().cell(39, columns - 1).is_some_and(|cell| cell.contents() == "s"));
    });
    let paste = format!("\x1b[200~{}\x1b[201~", "Fifty bytes of a log, which someone pastes whole.\n".repeat(100_000));
    time("A paste of 5 MB", 1, |_| _ = tty.send("\x03").send(&paste).shows("100000 lines pasted"));

    let code =
        format!("```rust\n{}```\nThe end", "let total = parse(\"a line of fifty bytes\") + 100;\n".repeat(20_000));
    let bench = Bench::new([Step::says(&code)]);
    time("A reply of 1 MB in one code block", 1, |_| _ = bench.screen(&["go"]).rests_at("The end"));
}
