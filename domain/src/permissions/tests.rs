use ports::mock::MockShell;
use ports::*;
use serde_json::json;

use crate::testing::{Running, Step, World};

fn bash_with(access: &str, command: &str) -> Step {
    Step::calls("bash", json!({"command": command, "access": access, "reason": "why"}))
}

fn read(path: &str) -> Step {
    Step::calls("read", json!({"path": path}))
}

fn world(permissions: serde_json::Value, steps: impl IntoIterator<Item = Step>) -> World {
    let world = World::new(steps.into_iter().chain([Step::says("ok")]));
    world.set(&format!(r#""permissions": {permissions}"#));
    world
}

/// For each call of a run that nobody attends: `ran`, `asks` or `refused`.
fn fates(world: &World) -> String {
    world.run();
    let fate = |result: &std::sync::Arc<ToolResult>| match &result.content {
        content if content.contains("no user to approve") => "asks",
        content if content.starts_with("Refused") => "refused",
        _ => "ran",
    };
    world.results().iter().map(fate).collect::<Vec<_>>().join(" ")
}

/// How each command was confined.
fn reaches(world: &World) -> Vec<&'static str> {
    let reach = |command: &ShellCommand| match &command.confinement {
        Some(confinement) if confinement.has_network => "network",
        Some(_) => "sandbox",
        None => "outside",
    };
    world.record().commands.iter().map(reach).collect()
}

fn attended(world: &mut World) -> Running {
    world.launch.flags.is_attended = true;
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    running
}

#[test]
fn each_mode_has_its_own_verdicts() {
    for (mode, expected) in [
        ("workspace", "ran ran asks asks asks asks refused"),
        ("read-only", "ran refused refused refused asks refused refused"),
        ("ask", "asks asks asks asks asks asks refused"),
        ("full", "ran ran ran ran ran ran ran"),
    ] {
        let steps = [
            Step::bash("make"),
            Step::write("a"),
            Step::write(".git/hooks/x"),
            Step::write("../b"),
            bash_with("network", "c"),
            bash_with("outside", "d"),
            read("~/.ssh/id"),
        ];
        assert_eq!(fates(&world(json!({"mode": mode}), steps)), expected, "{mode}");
    }
}

#[test]
fn each_part_of_a_command_is_judged_and_deny_wins() {
    let cases = [
        ("git log | head", "ran"),
        ("git log && touch x", "asks"),
        ("git log $(touch x)", "asks"),
        ("git log > x", "asks"),
        ("PAGER=x git log", "asks"),
        ("git log `touch x`", "asks"),
        ("(A=1 rm x)", "refused"),
        ("ls | xargs /bin/rm", "refused"),
        ("bash -c 'cd a; rm x'", "refused"),
        ("echo 'rm x' | sh", "refused"),
        ("echo `rm x`", "refused"),
        ("git -C a push", "refused"),
        ("git commit -m 'rm and push'", "ran"),
    ];
    let world = world(
        json!({"mode": "ask", "allow": ["git", "head", "rm"], "deny": ["rm", "git push *"]}),
        cases.map(|(text, _)| Step::bash(text)),
    );
    assert_eq!(fates(&world), cases.map(|(_, fate)| fate).join(" "));
}

#[test]
fn a_rule_widens_only_a_command_that_it_wholly_covers() {
    let steps =
        ["git commit -m x | tail -3", "cargo fetch", "cd a && git commit", "git commit; cat ~/.ssh/id", "echo hi"]
            .map(Step::bash);
    let rules = json!(["outside:git commit", "network:cargo fetch", "make"]);
    let wide = world(json!({"allow": rules}), steps.into_iter().chain([bash_with("outside", "make")]));
    assert!(fates(&wide).ends_with("ran asks"));
    assert_eq!(reaches(&wide), ["outside", "network", "sandbox", "sandbox", "sandbox"]);

    let read_only = world(json!({"allow": rules, "mode": "read-only"}), [Step::bash("git commit")]);
    fates(&read_only);
    assert!(read_only.record().commands[0].confinement.as_ref().unwrap().fence.writable.is_empty());
}

#[test]
fn always_saves_the_rule_that_was_shown() {
    let commands = [
        "grep foo a.txt",
        "grep bar b.txt",
        "'/my tools/lint' a",
        "/my\\ tools/lint b",
        "rm a",
        "edit:x > y",
        "edit:x > y",
    ];
    let mut world = world(json!({"mode": "ask"}), commands.map(Step::bash));
    let mut running = attended(&mut world);
    let shown: Vec<_> = (0..4).flat_map(|_| running.answer(Answer::Always).rules).collect();
    assert_eq!(shown, ["grep", "'/my tools/lint'", "rm a;", "run:edit:x > y"]);
    assert_eq!((running.outcome(), world.record().allowed.clone()), (Outcome::Done, shown));
    assert_eq!(reaches(&world), ["sandbox"; 7]);
}

#[test]
fn always_on_a_powerful_command_covers_no_further_word() {
    let commands = ["rm -rf build", "rm -f *", "cd a; rm -rf build", "rm -f *", "rm -rf build ../v1", "rm -f ../v2"];
    let mut world = world(json!({"allow": ["outside:cd"]}), commands.map(|command| bash_with("outside", command)));
    let mut running = attended(&mut world);
    let shown: Vec<_> = (0..4).flat_map(|_| running.answer(Answer::Always).rules).collect();
    assert_eq!(
        shown,
        ["rm -rf build;", "rm -f *;", "rm -rf build ../v1;", "rm -f ../v2;"].map(|rule| format!("outside:{rule}"))
    );
}

#[test]
fn a_deny_rule_either_denies_or_is_refused() {
    assert_eq!(
        fates(&world(json!({"deny": ["touch*", "git push;"]}), ["touch a", "git push -f"].map(Step::bash))),
        "refused refused"
    );
    for rule in ["read:**/secrets/**", "edit:*.lock", "Read(./secrets/**)", "Bash(rm:*)"] {
        assert!(rule.parse::<super::Rule>().is_err(), "{rule}");
    }
}

#[test]
fn credentials_are_hidden_where_a_variable_has_moved_them() {
    let mut world = world(json!({}), ["/conf/gh/hosts.yml", "/k/config", "/conf/other", "own"].map(read));
    for (name, value) in [("XDG_CONFIG_HOME", "/conf"), ("KUBECONFIG", "/k/a:/k/config"), ("GNUPGHOME", "/p/own")] {
        world.launch.environment.set(name, value);
    }
    assert_eq!(fates(&world), "refused refused ran ran");
}

#[test]
fn passwords_in_addresses_and_the_values_of_dotenv_files_are_masked_but_a_login_page_is_not() {
    let secrets = "proxy-pass-1 mysql-pass-2 sk_live_12345 quoted-pass-3";
    let mut world = world(json!({}), [Step::bash(&format!("{secrets} http://localhost:3000 port-8080-x"))]);
    for (name, value) in [
        ("HTTPS_PROXY", "http://me:proxy-pass-1@host"),
        ("MYSQL_PWD", "mysql-pass-2"),
        ("AUTH_URL", "http://localhost:3000"),
    ] {
        world.launch.environment.set(name, value);
    }
    world.disk.put("/p/.env", "\u{feff}STRIPE_KEY=sk_live_12345 # live\r\nPORT=port-8080-x\r\n");
    world.disk.put("/p/.env.local", "export DB_PASSWORD='quoted-pass-3'");
    world.run();
    assert_eq!(world.contents()[0], format!("{0} {0} {0} {0} http://localhost:3000 port-8080-x", crate::secrets::MASK));
    assert!(["HTTPS_PROXY", "AUTH_URL"].iter().all(|name| world.record().commands[0].environment.get(name).is_some()));
}

#[test]
fn a_key_that_the_user_adds_to_a_dotenv_file_meanwhile_is_masked_too() {
    let world = world(json!({}), [Step::bash("ls"), Step::Stall(""), Step::bash("sk_live_12345")]);
    let mut running = world.open(SessionChoice::New);
    running.prompt("go", Delivery::Steer).unwrap();
    world.disk.put("/p/.env", "KEY=sk_live_12345");
    while running.runtime.advance() {}
    assert_eq!(world.contents()[1], crate::secrets::MASK);
}

#[test]
fn a_secret_is_masked_where_a_long_line_is_cut_through_it() {
    let key = "sk-0123456789abcdefghij";
    let edit = Step::calls("edit", json!({"path": "b", "old_text": "x".repeat(280) + "y", "new_text": ""}));
    let mut world = world(json!({}), [read("a"), edit]);
    world.launch.environment.set("A_TOKEN", key);
    world.disk.put("/p/a", "x".repeat(1985) + key + "and more");
    world.disk.put("/p/b", "x".repeat(285) + key);
    world.run();
    assert!(world.contents().iter().all(|text| text.contains("hidden by magi] [line cut]")), "{:?}", world.contents());
    assert_eq!(crate::secrets::Secrets::new([key]).mask_start("9abcdefghij, 1"), "[secret hidden by magi], 1");
}

#[test]
fn a_question_shows_the_exact_change_and_takes_no_for_an_answer() {
    let mut world = world(
        json!({}),
        [Step::write("/etc/a"), bash_with("outside", "git add . && git commit -m x"), bash_with("network", "curl a")],
    );
    let mut running = attended(&mut world);
    let change = running.answer(Answer::No { comment: "not there".into() });
    assert_eq!(change.subject, Subject::Change { path: "/etc/a".into(), diff: "@@ -0,0 +1,1 @@\n+new\n".into() });
    assert!(running.send(Command::Answer { call_id: change.call_id, answer: Answer::Once }).is_err());

    let command = running.answer(Answer::Once);
    assert_eq!(
        (command.reason.as_deref(), command.rules),
        (Some("why"), vec!["outside:git add".into(), "outside:git commit".into()])
    );
    running.question();
    running.send(Command::Interrupt).unwrap();
    assert_eq!((running.outcome(), running.snapshot().live), (Outcome::Interrupted, vec![]));
    assert_eq!((world.disk.text("/etc/a"), reaches(&world)), (None, vec!["outside"]));
    assert!(world.results()[0].content.ends_with("not there") && world.record().allowed.is_empty());
}

#[test]
fn a_run_with_nobody_to_ask_names_the_flag() {
    let world = world(json!({}), [bash_with("network", "npm install left-pad")]);
    assert!(world.run().notices()[0].ends_with("--allow 'network:npm install'"));
}

#[test]
fn file_tools_go_by_where_a_path_leads() {
    let cases = [
        (read("key"), "refused"),
        (read("/u/.magi/settings.json"), "refused"),
        (read("/proc/1/environ"), "refused"),
        (read("/u/.magi/output/1.log"), "ran"),
        (read("~/.npmrc"), "ran"),
        (read("sub/.env"), "asks"),
        (Step::calls("edit", json!({"path": "sub/.env", "old_text": "A", "new_text": "B"})), "asks"),
        (read(".env.example"), "ran"),
        (read("private/a"), "refused"),
        (Step::write("out/a"), "asks"),
        (Step::write("conf/mcp.json"), "asks"),
        (Step::write("sub/.GIT/config"), "asks"),
        (Step::write(".magi/settings.json"), "asks"),
        (Step::write(".agents/a"), "ran"),
        (Step::write("/data/a"), "ran"),
        (Step::write("Cargo.lock"), "refused"),
    ];
    let expected = cases.each_ref().map(|(_, fate)| *fate).join(" ");
    let rules = json!({"allow": ["edit:.", "edit:.agents"], "deny": ["read:private", "edit:Cargo.lock"], "writable": ["/data"], "unmask": ["~/.npmrc"]});
    let world = world(rules, cases.map(|(step, _)| step));
    [("/p/key", "/u/.ssh/id"), ("/p/out", "/u"), ("/p/.mcp.json", "conf/mcp.json")]
        .into_iter()
        .for_each(|(path, target)| world.disk.link(path, target));
    world.disk.put("/p/sub/.env", "A=1");
    assert_eq!(fates(&world), expected);
}

#[test]
fn a_repository_cannot_point_the_fence_at_a_secret() {
    let world = world(json!({}), [Step::bash("true")]);
    world.disk.put("/u/.ssh/id", "key");
    world.disk.put("/p/.git", "gitdir: /u/.ssh");
    world.disk.link("/p/.agents", "/u/.aws");
    fates(&world);
    let fence = world.record().commands[0].confinement.clone().unwrap().fence;
    assert!(
        fence
            .shown
            .iter()
            .chain(&fence.protected)
            .all(|path| !path.starts_with("/u/.ssh") && !path.starts_with("/u/.aws"))
    );
}

#[test]
fn file_tools_share_the_commands_tmp() {
    let world = world(json!({}), [Step::write("/tmp/a"), read("/tmp/a"), read("/tmp/users")]);
    world.disk.put("/tmp/users", "theirs");
    assert_eq!(fates(&world), "ran ran ran");
    assert!(world.disk.text("/tmp/private/a").is_some() && world.results().iter().all(|result| result.success));
}

#[test]
fn without_a_sandbox_only_known_readers_run_and_that_is_said_once() {
    let cases = [
        ("pwd", "ran"),
        ("git diff -- a | grep b", "ran"),
        ("cat key", "asks"),
        ("git diff --outp=a", "asks"),
        ("ls *", "asks"),
        ("make", "asks"),
    ];
    let world = world(json!({}), cases.map(|(text, _)| Step::bash(text)));
    world.disk.link("/p/key", "/u/.ssh/id");
    world.record().level = Some(SandboxLevel::None);
    assert_eq!(fates(&world), cases.map(|(_, fate)| fate).join(" "));

    let mut running = world.open(SessionChoice::New);
    (0..2).for_each(|_| running.send(Command::CheckSandbox).unwrap());
    assert_eq!((running.notices().len(), running.snapshot().status.sandbox), (1, Some(SandboxLevel::None)));
}

#[test]
fn a_protected_name_that_a_command_creates_is_reported() {
    let world = world(json!({}), [Step::bash("true")]);
    let (mut shell, disk) = (MockShell::new(), world.disk.clone());
    shell.expect_temp_folder().returning(|| Ok("/tmp/private".into()));
    shell.expect_sandbox().returning(|_| Sandbox { level: SandboxLevel::Namespaces, obstacle: String::new() });
    shell.expect_start().returning(move |_| {
        disk.put("/p/.magi/settings.json", "{}");
        Ok(Box::pin(futures::stream::iter([ShellEvent::Exited(Exit::Code(0))])))
    });
    let mut running = world.engine(|outside| outside.shell = std::sync::Arc::new(shell));
    running.send(Command::Open { session: SessionChoice::New }).unwrap();
    running.turn("go");
    assert!(running.notices()[0].starts_with("a command created or changed .magi."));
}

#[test]
fn a_change_of_mode_is_appended_and_breaks_no_prefix() {
    let world = World::new([Step::says("a"), Step::write("a"), Step::says("b")]);
    let mut running = world.run();
    running.send(Command::SetMode { mode: Mode::ReadOnly }).unwrap();
    running.turn("on");
    let requests = world.record().requests.clone();
    assert!(requests[0].0 == requests[1].0 && requests[1].1.starts_with(&requests[0].1));
    assert!(world.told()[2].contains("read-only") && world.disk.text("/p/a").is_none());
}

#[test]
fn a_home_folder_is_too_wide_to_write_unasked() {
    let mut world = World::new([Step::write(".bashrc"), Step::says("ok")]);
    world.launch.folder = "/u".into();
    assert_eq!(fates(&world), "asks");
}

#[test]
fn secret_variables_are_removed_or_passed_on_and_masked() {
    let mut world = world(
        json!({"pass_env": ["NPM_TOKEN"]}),
        [Step::bash("npm-0123456789 gh-0123456789 postgres"), Step::bash("echo [secret hidden by magi] > a")],
    );
    let secret =
        [("GH_TOKEN", "gh-0123456789"), ("PGPASSWORD", "postgres"), ("DB", "pg://me:pw@host"), ("OPENAI_API_KEY", "k")];
    let open = [
        ("NPM_TOKEN", "npm-0123456789"),
        ("GIT_AUTHOR_NAME", "A"),
        ("SSH_AUTH_SOCK", "/s"),
        ("GIT_CONFIG_KEY_0", "a.b"),
        ("KEYMAP", "us"),
    ];
    secret.iter().chain(&open).for_each(|(name, value)| world.launch.environment.set(name, value));
    world.run();
    let commands = world.record().commands.clone();
    assert!(secret.iter().all(|(name, _)| commands[0].environment.get(name).is_none()));
    assert!(open.iter().all(|(name, _)| commands[0].environment.get(name).is_some()));
    assert_eq!(world.results()[0].content, "[secret hidden by magi] [secret hidden by magi] postgres");
    assert_eq!(commands.len(), 1);
}
