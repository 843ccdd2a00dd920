//! Each API against a strict server, on good days and bad.

use serde_json::json;

use crate::harness::{APIS, Bench, KEY, Step};

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\0\0\0;";

#[test]
fn each_api_does_real_work_and_carries_on() {
    for api in APIS {
        let script =
            [Step::write("a.txt", "one\n").thinking("hm"), Step::edit("a.txt", "one", "two"), Step::bash("cat a.txt")];
        let bench = Bench::on(api, script);
        assert_eq!(bench.results()[2], "two", "{api}");
        let events = bench.run(&["run", "--json", "--continue", "on"]).success().events();

        let requests = bench.server.requests();
        assert!(requests[0].head.contains(KEY));
        let history = |n: usize| {
            ["input", "messages", "contents"].iter().find_map(|key| requests[n].body[key].as_array()).unwrap()
        };
        assert!((1..requests.len()).all(|n| history(n).starts_with(history(n - 1))), "{api} broke the cached prefix");
        assert_eq!(bench.server.last_body().contains("SIGNATURE"), api != "chat");
        let usage = &events.iter().rfind(|event| event["type"] == "status").unwrap()["usage"];
        assert_eq!(
            (&usage["input"], &usage["cache_read"], &usage["output"]),
            (&json!(500), &json!(300), &json!(50)),
            "{api}"
        );
    }
}

#[test]
fn text_survives_one_byte_to_a_packet() {
    let text = "这个 🦀👩‍👩‍👧 é";
    for api in APIS {
        let bench = Bench::on(api, [Step::write("a", text), Step::says(text)].map(|step| Step::Trickle(step.reply())));
        assert_eq!(bench.run(&["run", "go"]).success().stdout.trim_end(), text);
        assert_eq!(bench.text("a"), text);
        let log = std::fs::read_to_string(&bench.logs()[0]).unwrap();
        assert!(log.contains(&format!("\"text\":\"{text}\"")) && !log.contains(char::REPLACEMENT_CHARACTER));
    }
}

#[test]
fn a_call_that_stops_mid_string_writes_nothing() {
    // Gemini sends each call whole.
    for api in APIS.into_iter().filter(|api| *api != "gemini") {
        let cut = || Step::calls("write", r#"{"path": "a", "content": "hal"#);
        let bench = Bench::on(api, [cut().cut_by_length(), cut()]);
        let results = bench.results();
        assert!(results.len() == 2 && results.iter().all(|result| result.contains("cut off")), "{api}: {results:?}");
        assert!(!bench.path("a").exists());
    }
}

#[test]
fn the_idle_limit_ends_a_silent_stream_and_one_that_only_pings() {
    let check = |has_pings| {
        let mut bench = Bench::on("messages", [Step::StallAfter(Step::says("one\ntwo").reply(), "one", has_pings)]);
        bench.set("/stream/idle_timeout", json!(0.2));
        let ran = bench.run(&["run", "go"]).success();
        assert!(
            ran.stderr.contains("no progress") && ran.stderr.contains("retrying") && ran.stdout == "done\n",
            "{ran:?}"
        );
    };
    std::thread::scope(|scope| {
        [false, true].map(|has_pings| scope.spawn(move || check(has_pings))).map(|run| run.join().unwrap())
    });
}

#[test]
fn an_empty_account_stops_at_once_and_a_per_minute_quota_is_retried() {
    let bench = Bench::new([Step::error(429, "insufficient_quota", "You exceeded your current quota")]);
    bench.run(&["run", "go"]).failure(1, "exceeded your current quota");
    assert_eq!(bench.server.requests().len(), 1);
    bench.server.play([Step::error(429, "rate_limit_exceeded", "Quota of requests per minute exceeded")]);
    assert!(bench.run(&["run", "go"]).success().stderr.contains("retrying in"));
}

#[test]
fn foreign_and_unsigned_thinking_is_not_replayed() {
    let unsigned = Step::CutAfter(Step::says("lost").thinking("unsigned").reply(), "unsigned");
    let mut bench = Bench::on("responses", [Step::says("a").thinking("foreign"), unsigned]);
    bench.run(&["run", "go"]).success();
    bench.set("/providers/b", json!({"api": "messages", "base_url": bench.server.url()}));
    bench.run(&["run", "--continue", "--model", "b/model", "on"]).success();
    bench.run(&["run", "--continue", "on"]).success();
    let last = bench.server.requests().pop().unwrap();
    assert!(last.head.starts_with("post /v1/messages") && !last.body["messages"].to_string().contains("thinking"));
}

#[test]
fn images_reach_each_api_and_a_rejected_one_does_not_end_the_session() {
    for api in APIS {
        let bench =
            Bench::on(api, [Step::read("a.gif"), Step::error(400, "invalid_request_error", "Could not process image")]);
        bench.put("a.gif", GIF);
        bench.run(&["run", "--attach", "a.gif", "go"]).success();
        bench.run(&["run", "--continue", "on"]).success();
        let images: Vec<_> = bench
            .server
            .requests()
            .iter()
            .map(|request| request.body.to_string().matches("R0lGODlh").count())
            .collect();
        assert_eq!(images, [1, 2, 0, 0], "{api}");
    }
}

#[test]
fn an_account_that_may_not_have_reasoning_summaries_does_without() {
    let refusal =
        Step::error(400, "unsupported_value", "Your organization must be verified to generate reasoning summaries.");
    let bench = Bench::on("responses", [refusal, Step::bash("true")]);
    bench.run(&["run", "--effort", "low", "go"]).success();
    let asked: Vec<_> =
        bench.server.requests().iter().map(|request| request.body["reasoning"]["summary"].is_string()).collect();
    assert_eq!(asked, [true, false, false]);
}
