use std::assert_matches;

use insta::assert_snapshot;
use ports::*;
use proptest::prelude::*;

use crate::keys::ACTIONS;
use crate::terminal::Input;
use crate::testing::{Driver, answer, call, done, prompt, reply};
use crate::view::Gesture;

const STARTED: Event = Event::TurnStarted { at: Timestamp(0) };
fn ended() -> Event {
    Event::Entry(Entry::TurnEnded { outcome: Outcome::Done, elapsed_ms: 0, usage: Usage::default() })
}

fn at_work() -> Driver {
    let diff = "@@ -6,1 +6,1 @@\n-for i in range(len(items) - 1):\n+for i in range(len(items)):\n".to_owned();
    let change = Detail::Change { path: "cart.py".into(), added: 1, removed: 1, diff };
    let failure = format!("{}test_tax: 12.0 != 12.5\n[Exit code 1]", "passed\n".repeat(40));
    let mut driver = Driver::new();
    driver.size = (80, 30);
    driver
        .events([prompt("Fix the cart total"), STARTED])
        .events([reply(vec![Part::Reasoning {
            text: "**Finding the sum**\n\nIt is in the cart.".into(),
            native: None,
        }])])
        .events([done("read", "a.py", true, "needle", None), done("grep", "total", true, "", None)].concat())
        .events(
            [done("read", "b.py", false, "b.py: no such file.", None), done("edit", "cart.py", true, "", Some(change))]
                .concat(),
        )
        .events(done("bash", "pytest -q", false, &failure, Some(Detail::Command { exit: Exit::Code(1) })))
        .events([answer("The range stopped **one short**. 这个 is fixed."), call("bash", "pytest")])
        .events([
            Event::ToolStarted { call_id: "pytest".into(), at: Timestamp(2000) },
            Event::Output { call_id: Some("pytest".into()), lines: "collected 18\n".into(), partial: "...".into() },
            Event::Queue { pending: vec![Pending { text: "keep the rounding".into(), delivery: Delivery::Steer }] },
        ]);
    driver
}

fn numbered(lines: std::ops::Range<usize>) -> Event {
    Event::TextDelta { text: lines.map(|n| format!("line {n}\n\n")).collect() }
}

#[test]
fn at_rest_three_rows_are_not_transcript() {
    assert_snapshot!(Driver::new().screen());
}

#[test]
fn reads_fold_but_edits_and_failures_show() {
    assert_snapshot!(at_work().write("a draft").screen());
}

#[test]
fn one_key_opens_all_and_a_click_opens_one() {
    let mut driver = at_work();
    driver.size = (80, 100);
    assert!(
        ["needle", "It is in the cart"].iter().all(
            |text| driver.press("ctrl-o").screen().contains(text) != driver.press("ctrl-o").screen().contains(text)
        )
    );
    let row = driver.screen().lines().position(|line| line.contains("read 1 file")).unwrap() as u16;
    let screen =
        driver.input(Input::Point(Gesture::Press, 9, row)).input(Input::Point(Gesture::Release, 9, row)).screen();
    assert!(screen.contains("needle") && !screen.contains("It is in the cart"));
}

#[test]
fn a_retry_counts_down_in_place() {
    let retry = Event::Retrying {
        attempt: 2,
        max_attempts: 8,
        wait_ms: 4000,
        at: Timestamp(17_500),
        reason: "rate limited".into(),
    };
    let screen = Driver::new().events([STARTED, Event::TextDelta { text: "void".into() }, retry]).screen();
    assert!(screen.contains("── attempt 2/8 in 4s: rate limited ─") && !screen.contains("void"));
}

#[test]
fn a_scrolled_view_stays_put_until_asked() {
    let mut driver = Driver::new();
    let before = driver.events([STARTED, numbered(0..100)]).press("pgup").screen();
    assert!(before.contains("more below: Ctrl-End"));
    let whole: String = (0..200).map(|n| format!("line {n}\n\n")).collect();
    assert_eq!(driver.events([numbered(100..200), answer(&whole)]).screen(), before);
    assert!(driver.press("ctrl-end").screen().contains("line 199"));
}

#[test]
fn prompts_and_search_reach_history_that_is_not_loaded_yet() {
    fn page(start: usize) -> Page {
        let events = (start..start + 50).flat_map(|n| [prompt(&format!("prompt {n}.")), answer("a\n\nb")]);
        Page {
            start,
            entries: events
                .filter_map(|event| if let Event::Entry(entry) = event { Some(entry) } else { None })
                .collect(),
        }
    }
    let opened = || {
        let mut driver = Driver::new();
        driver.answer =
            |query| if let Query::History { before } = query { Reply::History(page(before - 50)) } else { panic!() };
        driver.events([Event::Opened { session: SessionId::default(), history: page(200) }]);
        driver
    };
    assert!(opened().press("ctrl-s").write("PROMPT 7.").screen().contains("you  prompt 7."));
    assert!(opened().press("ctrl-home ctrl-down ctrl-down ctrl-up").screen().starts_with("\nyou  prompt 1."));
    assert!(opened().press("ctrl-s").write("absent").screen().contains("no match"));
}

#[test]
fn search_opens_folded_output() {
    assert!(at_work().press("ctrl-s").write("needle").screen().contains("          needle"));
}

#[test]
fn copies_have_no_gutter_and_no_wrapping() {
    let mut driver = Driver::new();
    driver.size = (20, 24);
    driver.events([answer("one two three four five six\n\n```\n\tlet a = 这;\n```")]);
    driver.input(Input::Point(Gesture::Press, 4, 1)).input(Input::Point(Gesture::Drag, 19, 4)).input(Input::Point(
        Gesture::Release,
        19,
        4,
    ));
    driver.write("/copy").press("enter down enter");
    assert_eq!(driver.told, ["two three four five six\n\n\tlet a = 这;", "\tlet a = 这;\n"]);
}

#[test]
fn enter_steers_tab_queues_and_a_bang_runs() {
    let mut driver = at_work();
    driver
        .write("a")
        .press("enter")
        .write("b")
        .press("tab")
        .write("!ls")
        .press("enter")
        .write("!! pwd")
        .press("enter esc");
    let expected = [
        Command::Prompt { prompt: "a".into(), delivery: Delivery::Steer },
        Command::Prompt { prompt: "b".into(), delivery: Delivery::FollowUp },
        Command::Shell { command: "ls".into(), share: true },
        Command::Shell { command: "pwd".into(), share: false },
        Command::Interrupt,
    ];
    assert_eq!(driver.sent, expected);
}

#[test]
fn a_draft_is_never_lost() {
    let mut driver = Driver::new();
    assert_eq!(driver.write("one").press("ctrl-c up").draft(), "one");
    assert_eq!(driver.press("f1 esc ctrl-r esc").draft(), "one");
    driver.refusal = Some(EngineError::failed("no space left"));
    assert!(driver.press("enter").screen().contains("error no space left"));
    assert_eq!(driver.events([Event::Returned { texts: vec!["queued".into()] }]).draft(), "queued\n\none");
    assert_eq!(driver.press("up up up").draft(), "one");
    assert_eq!(driver.press("down").draft(), "queued\n\none");
    assert_eq!(driver.press("ctrl-c").write("/zzz").press("enter").draft(), "/zzz");
    assert!(!driver.sent.contains(&Command::Close));
}

#[test]
fn files_complete_after_any_text_and_are_attached() {
    let mut driver = Driver::new();
    driver.answer = |_| Reply::Files(vec!["a.rs".into(), "my notes.md".into()]);
    assert!(driver.write("看@n").screen().contains("> a.rs"));
    driver.press("down enter").input(Input::Paste("/tmp/a.png".into())).press("enter");
    let prompt = Prompt {
        mentions: vec!["my notes.md".into(), "/tmp/a.png".into()],
        ..r#"看@"my notes.md" @/tmp/a.png"#.into()
    };
    assert_eq!(driver.sent, [Command::Prompt { prompt, delivery: Delivery::Steer }]);
}

#[test]
fn a_question_waits_for_a_pause_and_takes_no_stray_key() {
    let subject = Subject::Command { script: "git commit -m 'Fix\nit'".into() };
    let (cause, rules) = ("it would run outside the sandbox".into(), vec!["outside:git commit".into()]);
    let approval = Approval { call_id: "c".into(), subject, cause, reason: Some("To save the work".into()), rules };
    let mut driver = Driver::new();
    driver.size = (80, 12);
    driver.write("s").events([STARTED, Event::Approval(approval)]).write("ay");
    driver.now = Timestamp(15_000);
    assert_snapshot!(driver.screen());
    assert_eq!(driver.app.next_tick(driver.now), None);
    driver.now = Timestamp(16_000);
    driver.press("enter").write("c").press("esc").write("cnot yet").press("enter");
    assert_eq!(
        driver.sent,
        [Command::Answer { call_id: "c".into(), answer: Answer::No { comment: "not yet".into() } }]
    );
    assert_eq!(driver.draft(), "say");
}

#[test]
fn typing_that_begins_under_a_question_goes_to_the_draft() {
    for (delay, text, draft) in [(100, "you add", "ou add"), (5000, "then add", "then add"), (5000, "add", "dd")] {
        let (subject, call_id) = (Subject::Read { path: ".env".into() }, "c".into());
        let approval = Approval { call_id, subject, cause: String::new(), reason: None, rules: Vec::new() };
        let mut driver = Driver::new();
        driver.events([STARTED, Event::Approval(approval)]).now.0 += delay;
        assert_eq!(driver.write(text).draft(), draft);
        assert_eq!(driver.sent, []);
    }
}

#[test]
fn a_list_of_completions_does_not_outlive_its_draft() {
    let mut driver = Driver::new();
    driver.answer = |_| Reply::Files(vec!["src.rs".into()]);
    driver.write("no @sr").events([Event::Returned { texts: vec!["привет мир".into()] }]).press("enter");
    assert_matches!(&driver.sent[..], [Command::Prompt { prompt, .. }] if prompt.text == "привет мир\n\nno @sr");
}

#[test]
fn words_after_a_command_that_takes_none_do_not_run_it() {
    let mut driver = Driver::new();
    assert!(driver.write("/undo only the rename").press("enter").screen().contains("/undo takes no words"));
    assert_matches!(&driver.press("enter").sent[..], [Command::Prompt { .. }]);
}

#[test]
fn an_image_that_is_pasted_into_a_shell_command_stays_a_name() {
    assert_eq!(Driver::new().write("!file ").input(Input::Paste("/a/logo.png".into())).draft(), "!file /a/logo.png");
}

#[test]
fn a_folded_paste_is_only_text_and_comes_back_folded() {
    let (mut driver, paste) = (Driver::new(), "! error in @secret.txt\n".repeat(20));
    assert!(driver.input(Input::Paste(paste.clone())).press("enter up").screen().contains("[20 lines pasted]"));
    let prompt = format!(" {}", paste.trim_end()).as_str().into();
    assert_eq!(driver.sent, [Command::Prompt { prompt, delivery: Delivery::Steer }]);
}

#[test]
fn a_mistyped_command_is_sent_only_on_a_second_enter() {
    let mut driver = Driver::new();
    assert!(
        driver.write("/modle gpt").press("enter").screen().contains("the nearest is /model") && driver.sent.is_empty()
    );
    assert_eq!(driver.press("enter").sent.len(), 1);
}

#[test]
fn commands_complete() {
    assert_snapshot!(Driver::new().write("/co").screen());
}

#[test]
fn help_is_built_from_the_tables() {
    let mut driver = Driver::new();
    driver.size = (80, 90);
    assert_snapshot!(driver.write("?").screen().trim_start());
}

#[test]
fn the_terminal_is_notified_only_when_the_user_is_away() {
    let mut driver = Driver::new();
    driver.events([STARTED, ended()]).input(Input::Focus(false)).events([STARTED, ended()]);
    assert_eq!(driver.told, ["magi: p: the turn is done"]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_keys_at_any_size_do_not_panic(steps in prop::collection::vec((0..ACTIONS.len(), "[/这 ?a]{0,2}", 1..30u16, 1..9u16), 0..25)) {
        let mut driver = at_work();
        driver.answer = |_| Reply::Trust(None);
        for (action, text, width, height) in steps {
            driver.size = (width, height);
            driver.write(&text).press(ACTIONS[action].keys.split(' ').next().unwrap());
            driver.input(Input::Point([Gesture::Press, Gesture::Drag, Gesture::Release][action % 3], width / 2, height));
            prop_assert_eq!(driver.screen().split('\n').count(), usize::from(height));
        }
    }
}

#[test]
fn at_rest_no_clock_runs_and_a_countdown_ticks_once_a_second() {
    let mut driver = Driver::new();
    assert_eq!(driver.app.next_tick(driver.now), None);
    let retry =
        Event::Retrying { attempt: 2, max_attempts: 8, wait_ms: 60_000, at: Timestamp(60_000), reason: "busy".into() };
    driver.events([STARTED, retry]).now = Timestamp(58_000);
    assert!(
        driver.screen().contains("in 2s")
            && driver.app.next_tick(driver.now) == Some(std::time::Duration::from_secs(1))
    );
}
