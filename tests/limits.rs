//! Input past a stated limit is refused in plain words, and the program carries on.

use serde_json::json;

use crate::harness::{Bench, Client, Tty, page, site};

#[test]
fn an_overlong_key_or_name_is_refused_and_not_cut() {
    let bench = Bench::new([]);
    bench.sh("printf %020000d 1 | $MAGI login test").failure(1, "over the limit of 16 KiB");
    assert!(!bench.path("../.magi/keys.json").exists());
    bench
        .sh("$MAGI run go; $MAGI sessions rename $(basename ~/.magi/sessions/*.jsonl .jsonl) $(printf %0201d 1)")
        .failure(2, "over the limit of 200 characters");
}

#[test]
fn a_list_of_models_with_no_end_is_refused() {
    let vast = site(|_, _| page(200, "content-type: application/json", vec![b'x'; 33 << 20]));
    let paged = site(|_, _| page(200, "content-type: application/json", r#"{"nextPageToken": "again"}"#));
    for (address, limit) in [(vast, "32 MiB"), (paged, "100 pages")] {
        let mut bench = Bench::new([]);
        bench.set("/providers/test/base_url", json!(address));
        bench.run(&["models", "test"]).failure(1, &format!("over the limit of {limit}"));
    }
}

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
