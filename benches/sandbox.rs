use serde_json::json;

use crate::harness::Bench;
use crate::{inputs, time};

/// All the commands are in one reply, so that the requests count for nothing.
pub fn run() {
    for mode in ["workspace", "full"] {
        let bench = Bench::new([]);
        time(&format!("1,000 commands in mode `{mode}`"), 5, |_| {
            bench.server.play([inputs::calls(1000, "bash", |_| json!({"command": "true"}))]);
            bench.run(&["run", "--permissions", mode, "go"]).success();
        });
    }
}
