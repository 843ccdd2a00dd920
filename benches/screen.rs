//! Each time runs from the input to a whole frame in the emulator, so it includes the emulator's own work.

use serde_json::json;

use crate::harness::Bench;
use crate::{inputs, time};

pub fn run() {
    let mut bench = Bench::new([]);
    time("The first frame", 31, |_| _ = bench.screen(&[]).shows("test/model"));
    inputs::mcp_servers(&mut bench, 2);
    bench.set("/mcpServers/silent", json!({"command": "sh", "args": ["-c", "cat >/dev/null"]}));
    time("With three MCP servers, one silent", 31, |_| _ = bench.screen(&[]).shows("test/model"));

    let bench = Bench::new([]);
    time("The demo's first words", 5, |_| _ = bench.screen(&["demo"]).shows("I'll"));
    time("The whole demo, with no screen", 5, |_| drop(bench.run(&["demo"]).success()));
    let _ = inputs::session(&bench, 10_000);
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
}
