//! The TUI never leaves a mess.

use rustix::process::Signal;

use crate::harness::{Bench, Step, Tty, await_release, signal};
use crate::shell::LOCK_HOLDER;

#[test]
fn every_way_out_restores_the_terminal() {
    let bench = Bench::new([]);
    let ways: [fn(&Tty); 4] = [
        |tty| _ = tty.send("/quit\r"),
        |tty| _ = tty.send("\x03"),
        |tty| _ = tty.send("\x04"),
        |tty| signal(&tty.send("old\x03a draft\x1b[A").shows("> old").child, Signal::TERM),
    ];
    for leave in ways {
        let mut tty = bench.screen(&[]);
        leave(tty.shows("Say what to do"));
        assert_eq!(tty.finish(), (Some(0), String::new()));
        assert!(tty.look(|seen| seen.wrote("\x1b[<u") && seen.wrote("\x1b[?1004l")));
    }
    assert!(bench.text("../.magi/history.jsonl").contains("a draft") && bench.logs().is_empty());
    let (code, text) = bench.screen(&["--resume", "nope"]).finish();
    assert!(code == Some(2) && text.contains("no session `nope`"));
}

#[test]
fn suspending_gives_the_terminal_back_to_the_shell() {
    for start in ["$MAGI", "sh -c '$MAGI; true'"] {
        let bench = Bench::new([]);
        let tty = Tty::start(bench.program("bash").args(["--norc", "-i"]));
        tty.send(&format!("echo ear$()lier; {start}\r")).shows("Say what to do");
        tty.send("draft\x1a").shows("Stopped").shows("earlier");
        assert!(tty.look(|seen| seen.screen().mouse_protocol_mode() == vt100::MouseProtocolMode::None));
        tty.send("fg\r").shows("> draft").send("\x03\x03").shows("earlier");
    }
}

#[test]
fn a_hang_up_saves_the_turn_and_ends_its_commands() {
    // In a session of its own, the program gets no SIGHUP and sees only its input end.
    for script in ["exec $MAGI go", "exec setsid --fork --wait $MAGI go"] {
        let bench = Bench::new([Step::bash(LOCK_HOLDER)]);
        let mut tty = Tty::start(bench.program("bash").args(["-c", script]));
        tty.shows("          started");
        tty.hang_up();
        await_release(&bench.path("held"));
        await_release(&bench.logs()[0]);
        tty.child.wait().unwrap();
        assert!(std::fs::read_to_string(&bench.logs()[0]).unwrap().contains(r#""outcome":"interrupted""#));
    }
}

#[test]
fn a_streaming_reply_reflows_and_survives_any_size() {
    let words: Vec<_> = (0..60).map(|n| format!("w{n:02}")).collect();
    let bench = Bench::new([Step::StallAfter(Step::says(&format!("{}\nmore", words.join(" "))).reply(), "w59", false)]);
    let tty = Tty::start(bench.program("bash").args(["-c", "echo earlier; exec $MAGI go"]));
    tty.shows("w59");
    for (columns, rows) in [(40, 24), (40, 14), (200, 50)] {
        let rule_row = |screen: &vt100::Screen| screen.rows(0, columns).nth(usize::from(rows) - 3).unwrap();
        let text = tty.resize(columns, rows).until(|seen| rule_row(seen.screen()).ends_with("Esc stops ──"));
        assert!(words.iter().all(|word| text.matches(word).count() == 1), "{text}");
    }
    tty.resize(1, 1).until(|seen| seen.screen().contents() == ">");
    tty.resize(80, 24).shows("w59");

    let mut tty = Tty::start(bench.program("bash").args(["-c", "echo earlier; exec $MAGI"]));
    tty.shows("Say what to do").resize(40, 12).shows("commands, @ for \n").send("\x04");
    assert_eq!(tty.finish().1, "earlier");
}

#[test]
fn a_key_press_draws_one_row_and_no_color_draws_no_colour() {
    let bench = Bench::new([]);
    let tty = Tty::start(bench.magi(&["go"]).env("NO_COLOR", "1"));
    let before = tty.rests_at("done").look(|seen| seen.bytes.len());
    let frame = tty.send("x").shows("> x").look(|seen| String::from_utf8_lossy(&seen.bytes[before..]).into_owned());
    assert_eq!(frame.matches("\x1b[K").count(), 1, "{frame:?}");
    assert!(tty.look(|seen| !seen.wrote(";36m") && seen.wrote("\x1b[0;1m")));
}

#[test]
fn a_long_reply_never_clears_the_screen_or_redraws_what_stands_still() {
    let text: String = (0..200).map(|n| format!("- line {n}\n")).collect();
    let bench = Bench::new([Step::Trickle(Step::says(&text).reply())]);
    let tty = bench.screen(&[]);
    let before = tty.shows("test/model").look(|seen| seen.bytes.len());
    let drawn =
        tty.send("go\r").rests_at("line 199").look(|seen| String::from_utf8_lossy(&seen.bytes[before..]).into_owned());
    assert!(!drawn.contains("\x1b[2J") && drawn.matches("test/model").count() <= 2);
}
