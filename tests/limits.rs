//! Input past a stated limit is refused in plain words, and the program carries on.

use serde_json::json;

use crate::harness::{Bench, Client, Tty};

#[test]
fn a_flood_from_the_clipboard_is_refused() {
    let bench = Bench::new([]);
    bench.put("../bin/wl-paste", "#!/bin/sh\nprintf '\\211PNG'; exec cat /dev/zero");
    let tty = Tty::start(bench.program("sh").args(["-c", "chmod +x ~/bin/*; PATH=~/bin:$PATH exec $MAGI"]));
    tty.shows("Say what to do").send("\x16").shows("over the limit of 64 MiB").send("go\r").rests_at("done");
}

#[test]
fn an_editors_overlong_line_is_refused() {
    let bench = Bench::new([]);
    let (mut client, mut child) = Client::on_stdio(&mut bench.magi(&["acp"]));
    client.write(&"x".repeat(64 << 20));
    let hello = client.call(json!({"jsonrpc": "2.0", "method": "initialize", "params": {"protocolVersion": 1}}));
    assert_eq!(client.seen[0]["error"]["message"], "the line is over the limit of 64 MiB");
    assert_eq!(hello["result"]["protocolVersion"], 1);
    drop(client);
    child.wait().unwrap();
}
