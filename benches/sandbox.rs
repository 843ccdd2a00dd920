use serde_json::json;

use crate::harness::{Bench, Step};
use crate::time;

/// All the commands are in one reply, so that the requests count for nothing.
pub fn run() {
    let calls = vec![("bash".to_owned(), json!({"command": "true"}).to_string()); 1000];
    let mut reply = Step::says("").reply();
    reply.calls = calls;
    for mode in ["workspace", "full"] {
        let bench = Bench::new([]);
        time(&format!("1,000 commands in mode `{mode}`"), 5, |_| {
            bench.server.play([Step::Reply(reply.clone())]);
            bench.run(&["run", "--permissions", mode, "go"]).success();
        });
    }
}
