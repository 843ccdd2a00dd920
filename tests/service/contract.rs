//! One set of promises, kept in process, over stdio and over the socket.

use std::cell::RefCell;
use std::rc::Rc;

use magi_agent::PersistentService;
use magi_agent::engine::{Flags, Launch};
use magi_agent::wire::Capabilities;
use serde_json::json;

use crate::harness::{Bench, Client, Daemon, Step};

fn in_process(bench: &Bench) -> (Client, PersistentService) {
    let command = bench.program("any");
    let environment = command.get_envs().filter_map(|(name, value)| Some((name, value?))).collect();
    let service = PersistentService::start(Launch {
        folder: bench.user.clone(),
        home: bench.user.join(".magi"),
        environment,
        flags: Flags::default(),
    })
    .unwrap();
    let reading = Rc::new(RefCell::new(service.connect(Capabilities { can_reconnect: false })));
    let writing = reading.clone();
    let write = move |line: &str| assert!(writing.borrow().send(serde_json::from_str(line).unwrap()));
    (Client::new(write, move || json!(reading.borrow_mut().receive().unwrap())), service)
}

fn over_lines(script: &[Step], test: impl Fn(&Bench, Client)) {
    let bench = Bench::new(script.to_vec());
    let (client, mut child) = Client::on_stdio(&mut bench.magi(&["serve", "--stdio"]));
    test(&bench, client);
    assert!(child.wait().unwrap().success());

    let bench = Bench::new(script.to_vec());
    let _daemon = Daemon::start(&bench);
    test(&bench, Client::on_socket(&bench));
}

fn everywhere(script: &[Step], test: impl Fn(&Bench, Client)) {
    let bench = Bench::new(script.to_vec());
    let (client, _service) = in_process(&bench);
    test(&bench, client);
    over_lines(script, test);
}

#[test]
fn a_turn_with_an_approval_has_no_gap_and_no_repeat() {
    everywhere(&[Step::write("../outside", "x")], |bench, mut client| {
        client.open(bench, json!("new"));
        client.prompt("go");
        let answer =
            json!({"type": "answer", "call_id": client.event("approval")["call_id"], "answer": {"kind": "once"}});
        assert_eq!(
            [client.send(answer.clone()), client.send(answer)].map(|reply| reply["type"].clone()),
            ["result", "error"]
        );
        assert!(client.event("turn_ended")["outcome"] == "done" && bench.text("../outside") == "x");
        let numbers: Vec<_> = client.seen.iter().filter_map(|message| message["event"]["seq"].as_u64()).collect();
        assert!(numbers.iter().copied().eq(1..=numbers.len() as u64), "{numbers:?}");
        assert_eq!(
            client.call(json!({"type": "query", "query": {"type": "live"}}))["reply"]["value"][0]["title"],
            "go"
        );
    });
}

#[test]
fn the_handshake_comes_first_and_errors_have_kinds() {
    everywhere(&[], |bench, mut client| {
        assert_eq!(client.call(json!({"type": "subscribe"}))["error"]["kind"], "protocol");
        assert!(
            client.call(json!({"type": "hello", "protocol": 99}))["error"]["message"]
                .as_str()
                .unwrap()
                .contains("magi daemon stop")
        );
        client.open(bench, json!("new"));
        assert_eq!(client.send(json!({"type": "open", "session": {"id": "nope"}}))["error"]["kind"], "usage");
    });
}

#[test]
fn an_interrupt_ends_a_turn() {
    everywhere(&[Step::StallAfter(Step::says("so far\nmore").reply(), "so far", false)], |bench, mut client| {
        client.open(bench, json!("new"));
        client.prompt("go");
        client.event("text_delta");
        client.send(json!({"type": "interrupt"}));
        assert_eq!(client.event("turn_ended")["outcome"], "interrupted");
    });
}

#[test]
fn a_malformed_or_oversized_line_gets_an_error_and_no_more() {
    over_lines(&[], |bench, mut client| {
        [r#"{"id": 70, "type": "nonsense"}"#, "{oops", "", &"x".repeat((64 << 20) + 1)]
            .iter()
            .for_each(|line| client.write(line));
        client.open(bench, json!("new"));
        assert_eq!(
            client
                .seen
                .iter()
                .filter(|message| message["error"]["kind"] == "protocol")
                .map(|error| error["id"].as_u64())
                .collect::<Vec<_>>(),
            [Some(70), None, None]
        );
    });
}

#[test]
fn the_committed_schema_is_current() {
    let printed = Bench::new([]).run(&["serve", "--schema"]).success().stdout;
    assert!(
        printed == include_str!("../../docs/protocol.schema.json"),
        "run `cargo run -- serve --schema > docs/protocol.schema.json`"
    );
}
