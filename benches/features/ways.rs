//! Carries a task out through each way in, as its user would.

use std::io::Write;
use std::process::Stdio;
use std::time::Instant;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::task::{Span, Task, Work};
use crate::harness::{Bench, Client, Daemon, Ran, signal};
use crate::peak_kib;

/// Gives nothing if it lacks the feature.
type Way = fn(&Bench, &Task) -> Option<Cost>;

pub const WAYS: [Way; 4] = [tui, cli, daemon, acp];

#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    /// Of magi's own process, if that is still running.
    pub peak_mib: f64,
}

fn cost(since: Instant, process: Option<u32>) -> Option<Cost> {
    let ms = since.elapsed().as_secs_f64() * 1000.0;
    Some(Cost { ms, peak_mib: process.and_then(peak_kib).unwrap_or(0.0) / 1024.0 })
}

fn flags(task: &Task) -> Vec<&'static str> {
    let is_in_worktree = matches!(&task.work, Work::Turn(turn) if turn.is_in_worktree);
    task.resumes.then_some("--continue").into_iter().chain(is_in_worktree.then_some("--worktree=")).collect()
}

/// When the time starts to count, for a turn whose prompt has just been sent.
fn start(bench: &Bench, span: Span, launched: Instant, prompted: Instant, interrupt: impl FnOnce()) -> Instant {
    match span {
        Span::LaunchToEnd | Span::LaunchToQuestion => launched,
        Span::PromptToEnd => prompted,
        Span::InterruptToEnd => {
            bench.text("started");
            (Instant::now(), interrupt()).0
        }
    }
}

fn tui(bench: &Bench, task: &Task) -> Option<Cost> {
    let open = || {
        let tty = bench.screen(&flags(task));
        tty.shows("test/model");
        (tty, Instant::now())
    };
    let launched = Instant::now();
    let turn = match &task.work {
        Work::Turn(turn) => turn.schema.is_none().then_some(turn)?,
        Work::Errand(errand) => {
            let (tty, started) = (!errand.keys.is_empty()).then(open)?;
            errand.keys.iter().for_each(|(keys, shown)| _ = tty.send(keys).shows(shown));
            return cost(started, Some(tty.child.id()));
        }
    };
    let (tty, prompted) = match turn.span {
        Span::LaunchToEnd | Span::LaunchToQuestion => {
            (bench.screen(&[flags(task), vec![&turn.prompt]].concat()), launched)
        }
        Span::PromptToEnd | Span::InterruptToEnd => {
            let (tty, prompted) = open();
            tty.send(&format!("\x1b[200~{}\x1b[201~\r", turn.prompt));
            (tty, prompted)
        }
    };
    let started = start(bench, turn.span, launched, prompted, || _ = tty.send("\x03"));
    if turn.span == Span::LaunchToQuestion {
        tty.shows("Yes, once")
    } else {
        tty.rests_at(turn.last_words)
    };
    cost(started, Some(tty.child.id()))
}

fn cli(bench: &Bench, task: &Task) -> Option<Cost> {
    let launched = Instant::now();
    let turn = match &task.work {
        Work::Turn(turn) => Some(turn).filter(|turn| turn.span != Span::LaunchToQuestion)?,
        Work::Errand(errand) => {
            (!errand.arguments.is_empty()).then(|| bench.run(&errand.arguments))?.success();
            return cost(launched, None);
        }
    };
    let schema = turn.schema.as_ref().inspect(|schema| bench.put("../schema.json", schema.to_string()));
    let mut command = bench.magi(&["run", "-"]);
    let mut child = command
        .args(flags(task))
        .args(schema.map(|_| "--schema=../schema.json"))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(turn.prompt.as_bytes()).unwrap();
    let started = start(bench, turn.span, launched, launched, || signal(&child, Signal::INT));
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!(ran.code, Some(if turn.span == Span::InterruptToEnd { 130 } else { 0 }), "{}", ran.stderr);
    cost(started, None)
}

fn daemon(bench: &Bench, task: &Task) -> Option<Cost> {
    let daemon = Daemon::start(bench);
    let (launched, mut client) = (Instant::now(), Client::on_socket(bench));
    let worktree = matches!(&task.work, Work::Turn(turn) if turn.is_in_worktree).then_some("");
    let session = json!(if task.resumes { "latest" } else { "new" });
    client.open_with(bench, session, json!({"is_attended": true, "worktree": worktree}));
    let mut started = Instant::now();
    match &task.work {
        Work::Errand(errand) => errand.requests?(&mut client),
        Work::Turn(turn) => {
            let sent = client.send(json!({"type": "prompt", "prompt": {"text": turn.prompt, "schema": turn.schema}}));
            assert_eq!(sent["type"], "result");
            started = start(bench, turn.span, launched, started, || drop(client.send(json!({"type": "interrupt"}))));
            client.event(if turn.span == Span::LaunchToQuestion { "approval" } else { "turn_ended" });
        }
    }
    cost(started, Some(daemon.0.id()))
}

fn acp(bench: &Bench, task: &Task) -> Option<Cost> {
    let (method, mut parameters, span) = match &task.work {
        Work::Turn(turn) if turn.is_in_worktree || turn.schema.is_some() => return None,
        Work::Turn(turn) => ("session/prompt", json!({"prompt": [{"type": "text", "text": turn.prompt}]}), turn.span),
        Work::Errand(errand) => errand.editor.clone().map(|(method, rest)| (method, rest, Span::PromptToEnd))?,
    };
    let message = |method: &str, params: &Value| json!({"jsonrpc": "2.0", "method": method, "params": params});
    let stored = bench.logs().pop().filter(|_| task.resumes).map(|log| json!(log.file_stem().unwrap().to_str()));
    let (launched, (mut client, mut child)) = (Instant::now(), Client::on_stdio(&mut bench.magi(&["acp"])));
    client.call(message("initialize", &json!({"protocolVersion": 1})));
    let place = json!({"cwd": bench.project, "mcpServers": [], "sessionId": stored});
    let mut opened = client.call(message(if task.resumes { "session/load" } else { "session/new" }, &place));
    parameters["sessionId"] = stored.unwrap_or_else(|| opened["result"]["sessionId"].take());
    let (prompted, id) = (Instant::now(), client.start(message(method, &parameters)));
    let cancel = message("session/cancel", &json!({"sessionId": parameters["sessionId"]}));
    let started = start(bench, span, launched, prompted, || client.write(&cancel.to_string()));
    let end = client.until(|seen| seen["method"] == "session/request_permission" || seen["id"] == id);
    assert_eq!(end["error"], Value::Null);
    let cost = cost(started, Some(child.id()));
    drop(client);
    child.wait().unwrap();
    cost
}
