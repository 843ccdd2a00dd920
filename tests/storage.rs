//! The session log through crashes and full disks.

use std::io::Write;

use serde_json::Value;

use crate::harness::{APIS, Bench, Step, await_event};

#[test]
fn a_session_resumes_after_a_kill_in_mid_call_and_a_torn_line() {
    for api in APIS {
        let bench = Bench::on(api, [Step::bash("echo started; tail --pid=$PPID -f /dev/null")]);
        let mut child = bench.magi(&["run", "--json", "first"]).spawn().unwrap();
        await_event(&mut child, "output");
        bench.run(&["run", "--continue", "meanwhile"]).failure(1, "using this session");
        assert_eq!(bench.server.requests().len(), 1);
        child.kill().and_then(|()| child.wait()).unwrap();
        let log = bench.logs().remove(0);
        std::fs::File::options().append(true).open(&log).unwrap().write_all(b"{\"type\":\"tool_res").unwrap();

        let id = log.file_stem().unwrap().to_str().unwrap();
        assert_eq!(bench.run(&["run", "--resume", &id[id.len() - 8..], "on"]).success().stdout, "done\n");
        assert!(bench.server.results()[0].contains("interrupted"));
        let records: Vec<Value> =
            std::fs::read_to_string(log).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(records[0]["version"], 1);
        assert_eq!(
            records.iter().filter(|record| record["type"] == "tool_result" && record["success"] == false).count(),
            1
        );
    }
}

#[test]
fn a_full_disk_is_one_clear_error_and_damages_nothing() {
    let bench = Bench::new([Step::bash("seq 5000")]);
    // A limit on file size fails a write just as a full disk does, and needs no privileges.
    let ran = bench.sh("ulimit -f 12; $MAGI run go").failure(1, "no space left to write");
    assert_eq!(ran.stderr.matches("no space").count(), 1);
    bench.run(&["run", "--continue", "on"]).success();

    let settings = bench.text("../.magi/settings.json");
    bench.sh("ulimit -f 0; $MAGI login new --base-url http://a").failure(1, "no space left");
    assert_eq!(bench.text("../.magi/settings.json"), settings);
    bench.run(&["login", "new", "--base-url", "http://a"]).success();
}

#[test]
fn what_is_stored_is_private_and_belongs_to_its_project() {
    let bench = Bench::new([]);
    let modes = bench.sh("mv ../.magi ../old; mkdir .magi; cp ../old/settings.json .magi; $MAGI trust >&2; $MAGI run go >&2
                          stat -c %a ../.magi ../.magi/sessions ../.magi/sessions/*.jsonl; cp ../old/settings.json ../.magi");
    assert_eq!(modes.success().stdout, "700\n700\n600\n");
    let id = bench.logs()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    bench.sh(&format!("mkdir ../other; cd ../other; $MAGI run --resume {id} on")).failure(2, "belongs to");
}
