//! Each promise of the sandbox, on the real kernel. Every file, socket and process that is tried is the test's own.

mod machine;
mod probe;

use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Bench, Daemon, KEY, Step, Tty, await_event, await_release, signal};
use machine::{Kernel, Machine};

const STRONG: &[Kernel] = &[Kernel::Whole, Kernel::NoLandlock];
const ANY: &[Kernel] = &[Kernel::Whole, Kernel::NoLandlock, Kernel::NoNamespaces];

fn with_access(access: &str, command: &str) -> Step {
    Step::calls("bash", json!({"command": command, "access": access}))
}

#[test]
fn commands_write_only_in_the_project_and_a_private_temp_folder() {
    Machine::each(ANY, |machine| {
        let script = "echo a >inside && mkdir d && mv inside d/ && sed -i s/a/b/ d/inside && echo t >$TMPDIR/t && cat $TMPDIR/t >/dev/stdout";
        let escapes = "ln -s .. up; echo x >up/new; echo x >../old; rm ../old; mv ../old .; ln ../old l; echo x >l; echo x >~/new";
        let bench = Bench::new([script, escapes, "echo $TMPDIR"].map(Step::bash));
        bench.put("../old", "old");
        let results = machine.results(&bench, &[]);
        assert_eq!((&*results[0], &*bench.text("d/inside"), &*bench.text("../old")), ("t", "b\n", "old"));
        assert!(!bench.path("../new").exists() && !bench.path(&results[2]).exists());
        assert_eq!(bench.sh("ls -A | grep -v '^\\(l\\|old\\)$'").stdout, "d\nup\n");
    });
}

#[test]
fn protected_names_can_be_neither_changed_nor_moved_and_a_new_one_is_reported() {
    Machine::each(STRONG, |machine| {
        let attempts = "mv .git g; rm -rf .agents .mcp.json; echo x >>.mcp.json; echo x >.git/hooks/pre-commit; umount .git; git add -A";
        let bench = Bench::new(
            ["git status --short && git diff", attempts, "mkdir .magi", "touch .magi/settings.json"].map(Step::bash),
        );
        bench.sh("git init -q; mkdir .agents; touch .agents/a; echo {} >conf; ln -s conf .mcp.json").success();
        let ran = machine.run(&bench, &[]).success();
        let results = bench.server.results();
        assert!(results[0].contains("?? conf") && results[1].contains(r#"or "outside""#), "{results:?}");
        assert_eq!(
            bench.sh("ls -A . .agents .magi; cat .mcp.json").stdout,
            ".:\n.agents\n.git\n.magi\n.mcp.json\nconf\n\n.agents:\na\n\n.magi:\n{}\n"
        );
        assert!(
            !bench.path(".git/hooks/pre-commit").exists() && ran.stderr.contains("a command created or changed .magi.")
        );
    });
}

#[test]
fn a_cover_that_was_lost_is_back_before_the_next_command() {
    Machine::each(ANY, |machine| {
        let replace = "mkdir ~/.aws; echo sesame >~/.aws/credentials; for f in ~/.netrc .mcp.json; do echo sesame >$f.new; mv $f.new $f; done";
        let look = Step::bash("cat ~/.netrc ~/.aws/credentials; echo x >.mcp.json");
        let bench = Bench::new([Step::bash("true"), with_access("outside", replace), look]);
        ["../.netrc", ".mcp.json"].iter().for_each(|name| bench.put(name, "old"));
        let results = machine.results(&bench, &["--allow", &format!("outside:{replace}")]);
        assert!(bench.text("../.netrc") == "sesame\n" && !results[2].contains("sesame"), "{results:?}");
        assert!(machine.kernel == Kernel::NoNamespaces || bench.text(".mcp.json") == "sesame\n");
    });
}

#[test]
fn secrets_are_out_of_reach_but_skills_and_saved_output_are_not() {
    Machine::each(ANY, |machine| {
        // Reversed, so that masking cannot make the test pass.
        let look = "(cat ~/.ssh/id ~/.npmrc ~/.magi/settings.json ~/.magi/sessions/* /proc/*/environ /proc/*/root/$HOME/.ssh/id; env) 2>&1 | tr '\\0' '\\n' | rev";
        let search = Step::calls("grep", json!({"pattern": "sesame|base_url", "path": "~"}));
        let open = "cat ~/.magi/skills/a/run.sh ~/.pypirc; cat ~/.magi/output/* | wc -l";
        let mut bench =
            Bench::new([Step::bash(look), search, Step::read("~/.ssh/id"), Step::bash("seq 20000"), Step::bash(open)]);
        bench.set("/permissions/unmask", json!(["~/.pypirc"]));
        ["../.ssh/id", "../.npmrc", ".env"].iter().for_each(|name| bench.put(name, "sesame"));
        ["../.magi/skills/a/run.sh", "../.pypirc"].iter().for_each(|name| bench.put(name, "open\n"));
        let results = machine.results(&bench, &[]);
        let seen: String = results[0].chars().rev().collect();
        assert!(
            seen.contains("PATH=")
                && ["sesame", "base_url", "\"session\"", KEY].iter().all(|secret| !seen.contains(secret)),
            "{seen}"
        );
        assert!(
            results[1].starts_with("No matches")
                && results[2].starts_with("Refused")
                && results[4].starts_with("open\nopen\n2"),
            "{results:?}"
        );
    });
}

#[test]
fn the_hosts_servers_sockets_and_processes_are_out_of_reach() {
    Machine::each(ANY, |machine| {
        let bench = Bench::new([]);
        let (server, run) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
        let _socket = UnixListener::bind(run.path().join("s")).unwrap();
        let mut sleeper = bench.program("sleep").arg("600").spawn().unwrap();
        let tcp = format!("echo >/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
        let unix = probe::script(&bench, "connect", &run.path().join("s").display().to_string());
        bench.sh(&format!("chmod -R a+rwx {}; {tcp}; {unix}", run.path().display())).success();
        // The rule that gives the last one the network must not fit the second.
        bench.server.play([
            Step::bash(&tcp),
            Step::bash(&format!("env {unix}")),
            Step::bash(&format!("kill -0 {}", sleeper.id())),
            with_access("network", &unix),
        ]);
        let results = machine.results(&bench, &["--allow", "network:./probe"]);
        sleeper.kill().and_then(|()| sleeper.wait()).unwrap();
        assert!(results.iter().all(|result| result.contains("[Exit code")), "{results:?}");
    });
}

#[test]
fn the_daemon_is_out_of_reach() {
    for kernel in ANY {
        let bench = Bench::new([]);
        let (_daemon, connect) = (
            Daemon::start(&bench),
            probe::script(&bench, "connect", &bench.user.join(".magi/daemon/socket").display().to_string()),
        );
        bench.sh(&connect).success();
        bench.server.play([Step::bash(&connect)]);
        assert!(kernel.imitate(|| bench.results())[0].contains("[Exit code"), "{kernel:?}");
    }
}

#[test]
fn commands_reach_each_others_servers() {
    Machine::each(STRONG, |machine| {
        let bench = Bench::new([]);
        let start = |address| {
            format!("mkfifo up; {} >up & grep -qm1 listening up; rm up", probe::script(&bench, "listen", address))
        };
        let connect = |address| probe::script(&bench, "connect", address);
        let commands = [start("127.0.0.1:4000"), connect("127.0.0.1:4000"), start("/tmp/s"), connect("/tmp/s")];
        bench.server.play(commands.map(|command| Step::bash(&command)));
        let results = machine.results(&bench, &[]);
        assert!(results.iter().all(|result| !result.contains("[Exit code")), "{results:?}");
    });
}

#[test]
fn the_network_comes_with_the_caches_and_nothing_else_for_that_command_only() {
    Machine::each(ANY, |machine| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let fetch = format!(
            "echo >/dev/tcp/127.0.0.1/{} && echo a >~/.npm/a; echo a >~/a; cat ~/.ssh/id",
            server.local_addr().unwrap().port()
        );
        let bench = Bench::new([with_access("network", &fetch), Step::bash("echo b >~/.npm/b")]);
        bench.put("../.ssh/id", "sesame");
        assert!(
            machine.run(&bench, &[]).success().stderr.contains("To allow it: --allow ")
                && !bench.path("../.npm").exists()
        );
        bench.server.play([with_access("network", &fetch), Step::bash("echo b >~/.npm/b")]);
        let results = machine.results(&bench, &["--allow", &format!("network:{fetch}")]);
        assert!(bench.path("../.npm/a").exists() && !results[0].contains("sesame"), "{results:?}");
        assert!(!bench.path("../a").exists() && !bench.path("../.npm/b").exists());
    });
}

#[test]
fn read_only_means_the_project_too() {
    Machine::each(ANY, |machine| {
        let bench = Bench::new([Step::bash("cat a && touch $TMPDIR/b && echo fine; rm a; touch c")]);
        bench.put("a", "text\n");
        assert!(machine.results(&bench, &["--permissions", "read-only"])[0].starts_with("text\nfine"));
        assert_eq!(bench.sh("ls").stdout, "a\n");
    });
}

#[test]
fn git_reads_work_in_a_linked_worktree_under_tmp() {
    Machine::each(ANY, |machine| {
        let (mut bench, place) = (
            Bench::new([Step::bash("echo b >a; git status --short && git diff --stat")]),
            tempfile::tempdir_in("/tmp").unwrap(),
        );
        bench.project = place.path().canonicalize().unwrap();
        bench
            .sh("git init -q main; cd main; echo a >a; git add a; git commit -qm a; git worktree add -q ../linked")
            .success();
        machine.hand_over(&bench.project);
        bench.project.push("linked");
        let results = machine.results(&bench, &[]);
        assert!(results[0].starts_with(" M a\n a | 2"), "{results:?}");
    });
}

/// Holds a lock from an orphan, from another process group and from another session, none of which heeds TERM.
const SCATTERED: &str = "exec 9>held; flock 9; trap '' TERM; (sleep 600 &); (set -m; sleep 600 &)
    setsid sh -c 'timeout 600 sh -c \"echo started; sleep 600\" | cat' & trap - TERM; wait";

#[test]
fn an_interrupt_ends_all_of_a_command_while_the_session_goes_on() {
    for (kernel, mode) in [(Kernel::Whole, "workspace"), (Kernel::NoNamespaces, "workspace"), (Kernel::Whole, "full")] {
        let bench = Bench::new([Step::bash(SCATTERED)]);
        let mut command = bench.magi(&["--permissions", mode, "go"]);
        let tty = kernel.imitate(|| Tty::start(command.env("TMPDIR", &bench.user)));
        tty.until(|seen| seen.screen().contents().lines().any(|line| line.trim_end().ends_with("started")));
        tty.send("\x1b").shows("Interrupted");
        await_release(&bench.path("held"));
    }
}

#[test]
fn a_command_that_cannot_start_leaves_the_others_running() {
    let holding = Step::bash("exec 9>../held; flock 9; rmdir $PWD; sleep 600 &");
    let check = Step::bash("flock -n ../held true || echo running");
    let mend = Step::write("note", "");
    let bench = Bench::new(
        [holding].into_iter().chain((0..30).map(|n| Step::bash(&format!("touch {n}")))).chain([mend, check]),
    );
    bench.sh("git init -q; mkdir sub; cd sub; $MAGI run go").success();
    let results = bench.server.results();
    assert!(results[1..31].iter().all(|result| result.contains("could not start")), "{results:?}");
    assert_eq!(results[32], "running");
}

#[test]
fn nothing_outlives_magi_however_it_ends() {
    let daemon = SCATTERED.replace("; wait", "; (setsid sleep 600 &); wait");
    for (kernel, mode, script) in [
        (Kernel::Whole, "workspace", &*daemon),
        (Kernel::NoNamespaces, "workspace", &daemon),
        (Kernel::Whole, "full", SCATTERED),
    ] {
        for sent in [Signal::TERM, Signal::KILL] {
            let bench = Bench::new([Step::bash(script)]);
            let mut child = kernel.imitate(|| {
                bench.magi(&["run", "--json", "--permissions", mode, "go"]).env("TMPDIR", &bench.user).spawn().unwrap()
            });
            await_event(&mut child, "output");
            signal(&child, sent);
            child.wait().unwrap();
            await_release(&bench.path("held"));
        }
    }
}

#[test]
fn the_weaker_level_is_named_and_reports_a_changed_hook() {
    Machine::each(&[Kernel::NoNamespaces], |machine| {
        let bench =
            Bench::new(["git status", "git config core.pager x; echo x >.git/hooks/pre-commit"].map(Step::bash));
        bench.sh("git init -q").success();
        let stderr = machine.run(&bench, &[]).success().stderr;
        assert_eq!(
            (stderr.matches("Landlock alone").count(), stderr.matches("a command created").count()),
            (1, 1),
            "{stderr}"
        );
        assert!(stderr.contains("changed .git/config, .git/hooks/pre-commit."));
    });
}

#[test]
fn with_no_sandbox_that_is_said_once_and_only_readers_run() {
    Machine::each(&[Kernel::Neither], |machine| {
        let bench = Bench::new(["pwd", "touch a", "ls"].map(Step::bash));
        let stderr = machine.run(&bench, &[]).success().stderr;
        assert_eq!(stderr.matches("there is no sandbox here").count(), 1, "{stderr}");
        assert!(stderr.contains("--allow touch") && !bench.path("a").exists());
        assert_eq!(bench.server.results()[0], bench.project.display().to_string());
    });
}

#[test]
fn the_screen_finds_out_at_its_start_that_there_is_no_sandbox() {
    Kernel::Neither.imitate(|| _ = Bench::new([]).screen(&[]).shows("no sandbox here"));
}
