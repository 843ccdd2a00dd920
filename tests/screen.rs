//! The TUI at work, through a terminal.

use serde_json::json;

use crate::harness::{Bench, Step, Tty};

#[test]
fn a_turn_is_shown_and_its_answer_stays_after_the_exit() {
    let bench = Bench::new([
        Step::write("a.txt", "one\n"),
        Step::bash("cat a.txt; exit 3"),
        Step::says("All **这个** \x1b[2J done"),
    ]);
    let mut tty = bench.screen(&["Make a file"]);
    tty.rests_at("All 这个 ␛[2J done").shows("1 + one").shows("exit 3");
    assert!(tty.look(|seen| seen.wrote("\x1b]2;magi: Make a file\x07") && !seen.wrote("\x1b[2J")));
    tty.send("/quit\r");
    let id = bench.logs()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    assert_eq!(tty.finish(), (Some(0), format!("All **这个** ␛[2J done\n\nTo carry on: magi --resume {id}")));

    let tty = bench.screen(&[]);
    tty.shows("Say what to do").send("/resume\r").shows("just now").send("mkfl\r").shows("1 + one");
    tty.send("/new\r").shows("Say what to do").send("\x12").shows("Earlier prompts").send("\r").shows("> Make a file");
}

#[test]
fn escape_ends_a_command_and_returns_what_was_queued() {
    let bench = Bench::new([Step::bash(crate::shell::LOCK_HOLDER)]);
    let tty = bench.screen(&["go"]);
    tty.shows("          started")
        .send("first\r")
        .shows("next step: first")
        .send("second\t")
        .shows("afterwards: second");
    tty.send("\x1b").rests_at("Interrupted.").shows("> first").shows("  second");
    crate::harness::await_release(&bench.path("held"));
}

#[test]
fn a_silent_stream_is_retried_visibly_and_escape_works_throughout() {
    let stall = Step::StallAfter(Step::says("half\nof it").reply(), "half", false);
    let mut bench = Bench::new(vec![stall; 8]);
    bench.set("/stream/idle_timeout", json!(0.05));
    bench.screen(&["go"]).shows("/8 in ").shows("no progress").send("\x1b").rests_at("Interrupted.");
}

#[test]
fn a_paste_never_submits_and_arrives_whole() {
    let lines: String = (0..500).map(|n| format!("line {n} 한\r\n")).collect();
    let bench = Bench::new([]);
    for paste in [format!("\x1b[200~{lines}\x1b[201~"), lines.clone()] {
        let (tty, before) = (bench.screen(&[]), bench.server.requests().len());
        tty.shows("Say what to do").send(&paste).shows("> [500 lines pasted]");
        assert_eq!(bench.server.requests().len(), before);
        tty.send("\r").rests_at("done");
        assert!(bench.server.last_body().contains(&json!(lines.replace('\r', "").trim_end()).to_string()));
    }
}

#[test]
fn files_skills_and_the_shell_reach_the_model_as_asked() {
    let bench = Bench::new([]);
    bench.put("src/deep/notes.txt", "the content");
    bench.put(".agents/skills/tidy/SKILL.md", "---\ndescription: Tidies up\n---\nThe body");
    let tty = bench.screen(&[]);
    tty.shows("Say what to do")
        .send("!echo sha$()red\r")
        .rests_at("  shared")
        .send("!!echo pri$()vate\r")
        .rests_at("  private");
    tty.send("/tid")
        .shows("Tidies up")
        .send("\t@dpnts")
        .shows("> src/deep/notes.txt")
        .send("\r")
        .send("\r")
        .rests_at("done");
    tty.send("/init\r").rests_at("instructions of /init");
    let body = bench.server.last_body();
    assert!(
        ["shared", "The body", "the content", "Draft an AGENTS.md"].iter().all(|text| body.contains(text))
            && !body.contains("private")
    );
}

#[test]
fn the_editor_gets_the_draft_and_a_failing_one_loses_nothing() {
    let mut bench = Bench::new([]);
    bench.set("/keys", json!({"editor": ["f2"], "nonsense": ["f3"]}));
    let open = |editor: &str| Tty::start(bench.magi(&[]).env("EDITOR", editor));
    open("sed -i s/one/two/").shows("`keys.nonsense`").send("one\x1bOQ").shows("> two");
    open("false").shows("`keys.nonsense`").send("one\x1bOQ").shows("the editor failed").shows("> one");
}

#[test]
fn a_server_is_set_up_in_a_few_steps_and_the_settings_stay_a_link() {
    let bench = Bench::new([]);
    // A provider with no key leads to the set-up too, and makes no search for local servers.
    bench.put("../dotfiles.json", "// mine\n{\"model\": \"openai/gpt\"}");
    bench.sh("ln -sf ../dotfiles.json ../.magi/settings.json").success();
    let tty = bench.screen(&["hello"]);
    tty.shows("Where does your model run?")
        .send("another\r")
        .shows("address")
        .send("ftp://a\r")
        .shows("must start with http");
    tty.send(&bench.server.url())
        .send("\r")
        .shows("API key for custom")
        .send("sk-typed-key")
        .shows("************")
        .send("\r");
    tty.shows("custom/other").send("other\r").shows("Using custom/other").shows("> hello").send("\r").rests_at("done");
    assert!(bench.server.requests()[0].head.contains("sk-typed-key") && !tty.look(|seen| seen.wrote("sk-typed")));
    assert!(bench.path("../.magi/settings.json").is_symlink());
    let saved = bench.text("../dotfiles.json");
    assert!(saved.starts_with("// mine\n") && saved.contains(r#""model": "custom/other""#), "{saved}");
}

#[test]
fn a_full_disk_is_one_error_and_keeps_the_draft() {
    let bench = Bench::new([]);
    let tty = Tty::start(bench.program("bash").args(["-c", "ulimit -f 0; exec $MAGI"]));
    tty.shows("Say what to do")
        .send("/model test/other\r")
        .shows("settings.json; free some")
        .send("hello\r")
        .shows("sessions/")
        .shows("> hello");
    assert!(bench.text("../.magi/settings.json").contains("test/model"));
}

#[test]
fn a_command_is_approved_once_for_all_and_the_mode_can_change() {
    let commit = |name: &str| {
        Step::calls("bash", json!({"command": format!("git commit --allow-empty -qm {name}"), "access": "outside"}))
    };
    let bench = Bench::new([commit("one"), commit("two")]);
    bench.sh("git init -q").success();
    bench
        .screen(&["go"])
        .shows("Always in this project: outside:git commit")
        .confirm("a")
        .rests_at("done")
        .send("\x1b[Z")
        .shows("read-only");
    bench.server.play([commit("three")]);
    bench.run(&["run", "go"]).success();
    assert_eq!(bench.sh("git log --format=%s").stdout, "three\ntwo\none\n");
}

#[test]
fn a_projects_settings_apply_once_seen_and_again_after_a_change() {
    let bench = Bench::new([]);
    for mode in ["ask", "read-only"] {
        bench.put(".magi/settings.json", json!({"permissions": {"mode": mode}}).to_string());
        bench
            .screen(&[])
            .shows("Trust this project's settings?")
            .shows(mode)
            .confirm("y")
            .shows(&format!("test/model · {mode}"));
    }
}

#[test]
fn a_turn_is_reviewed_commented_on_and_rewound() {
    let bench = Bench::new([Step::bash("sed -i s/two/TWO/ a; echo new >b")]);
    bench.sh(&format!("printf 'one\\ntwo\\n' >a; {}", crate::review::COMMIT)).success();
    let tty = Tty::start(bench.magi(&["first"]).env("EDITOR", "echo >../opened"));
    tty.rests_at("2 files changed: a +1 -1, b +1")
        .send("/diff\r")
        .shows("2 + TWO")
        .send("jcQuieter\r")
        .shows("#1 waiting");
    tty.send("eu")
        .shows("the hunk is reverted")
        .send("z")
        .shows("the revert is undone")
        .send("S")
        .rests_at("with 1 review comment");
    assert!(bench.server.last_body().contains("Quieter") && bench.text("../opened").starts_with("+2 /"));

    tty.send("\x1b\x1b").shows("Go back to before").send("first\r").shows("delete     b").send("y").shows("> first");
    assert!(bench.text("a") == "one\ntwo\n" && !bench.path("b").exists());
    tty.send("/redo\r").shows("with 1 review comment");
    assert_eq!(bench.text("b"), "new\n");
}

#[test]
fn a_session_is_named_summarised_exported_and_forked_when_it_is_in_use() {
    let mut bench = Bench::new([Step::says("The answer")]);
    bench.set("/titles/enabled", json!(true));
    bench.server.play_aside([Step::says("\"A fine name\""), Step::says("Done: all of it")]);
    let tty = bench.screen(&["go"]);
    tty.until(|seen| seen.wrote("magi: A fine name"));
    tty.resize(140, 24).send("/summary start\r").shows("│ Done: all of it").shows("The answer");
    tty.send("/rename Mine\r").shows("renamed").send("/export a.html\r").shows("Exported");
    assert!(bench.text("a.html").contains("<h1>Mine</h1>"));

    bench.screen(&[]).shows("Say what to do").send("/resume\r").shows("> Mine").shows("│ The answer");
    let second = bench.screen(&["--continue"]);
    second
        .shows(&format!("(process {})", tty.child.id()))
        .send("f")
        .shows("The answer")
        .send("/compact\r")
        .rests_at("Compacted");
    assert_eq!(bench.logs().len(), 2);
}
