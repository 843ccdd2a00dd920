//! The `bash` tool, and the user's own commands.

mod capture;
mod clean;

use std::pin::pin;
use std::time::Duration;

use futures::future::{Fuse, FusedFuture};
use futures::{FutureExt, StreamExt, select_biased};
use ports::{Cancel, Detail, Environment, Event, Exit, Level, ShellCommand, ShellEvent, ShellRun};
use serde::Deserialize;

use super::{Job, Output};
use crate::checkpoints;
use crate::permissions::{self, Reach, Watch, obstacle_in};
use crate::secrets::MASK;
use crate::service::Session;
use crate::text::tail;
use capture::Capture;

const DEFAULT_TIMEOUT: f64 = 120.0;
const MAX_TIMEOUT: f64 = 24.0 * 3600.0;
/// The kernel's limit on one argument, less a margin.
const MAX_COMMAND_BYTES: usize = 120 << 10;
/// Output is gathered for this long before the frontends hear of it. Most commands are over by then.
const REPORT_DELAY: Duration = Duration::from_millis(50);

/// Nobody is there to page, edit or answer.
const UNATTENDED: &[(&str, &str)] = &[
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
    // git takes an editor that changes nothing to mean "keep the message".
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    command: String,
    timeout: Option<f64>,
    background: Option<bool>,
    access: Option<Reach>,
    reason: Option<String>,
}

pub async fn run(job: &Job<'_>, arguments: Arguments) -> Result<Output, String> {
    if arguments.background == Some(true) {
        return Err("Leave `background` out. To keep a command running, end it with `> FILE 2>&1 &`.".to_owned());
    }
    let seconds = arguments.timeout.filter(|seconds| *seconds > 0.0).unwrap_or(DEFAULT_TIMEOUT).min(MAX_TIMEOUT);
    let session = job.session;
    if arguments.command.contains(MASK) {
        return Err(format!("`{MASK}` stands for a secret, and is not its value. The command did not run."));
    }
    let mut command = command(session, arguments.command, session.config().command_environment.clone())?;
    command.confinement =
        permissions::clear_command(job, &command.script, arguments.access.unwrap_or_default(), arguments.reason)
            .await?;
    let is_held_still = command.confinement.as_ref().is_some_and(|confinement| confinement.fence.writable.is_empty());
    if !is_held_still && !permissions::only_reads(&command.script) {
        checkpoints::before_change(job, None).await?;
    }
    let (mut content, exit) = match command.confinement.is_some() {
        true => execute_confined(job, command, seconds).await?,
        false => execute(session, command, Some(job.call_id), seconds, job.cancel).await?,
    };
    let ending = match exit {
        Exit::Code(0) if content.is_empty() => "[No output]".to_owned(),
        Exit::Code(0) => String::new(),
        Exit::TimedOut => {
            format!("[Timed out after {seconds} s and was killed. Set `timeout` higher if it needs longer.]")
        }
        exit => describe_exit(exit),
    };
    content.extend([if content.is_empty() || ending.is_empty() { "" } else { "\n" }, &ending]);
    Ok(Output { is_failure: exit != Exit::Code(0), detail: Some(Detail::Command { exit }), ..Output::text(content) })
}

async fn execute_confined(job: &Job<'_>, mut command: ShellCommand, seconds: f64) -> Result<(String, Exit), String> {
    let Session { outside, project, hub, .. } = &**job.session;
    let temp = outside.shell.temp_folder().map_err(|error| format!("The temp folder could not be made: {error}"))?;
    // Go refuses to work without a cache that it can write.
    command.environment.set("GOCACHE", temp.join("go-build"));
    command.environment.set("TMPDIR", temp);
    let has_network = command.confinement.as_ref().is_some_and(|confinement| confinement.has_network);

    let level = permissions::sandbox_level(job.session).await;
    let before = Watch::take(&*outside.files, project, level);
    let (output, exit) = execute(job.session, command, Some(job.call_id), seconds, job.cancel).await?;
    if let Some(text) = before.compare(&Watch::take(&*outside.files, project, level), project) {
        hub.publish(Event::Notice { level: Level::Warning, text });
    }
    // After `| tail`, the exit code says nothing, but the last words do.
    let telling = if exit == Exit::Code(0) { tail(&output, 300) } else { &output };
    let hint = obstacle_in(telling, job.session.permissions.mode(), has_network);
    Ok((hint.map_or(output.clone(), |hint| format!("{output}\n{hint}")), exit))
}

/// Runs what the user typed after `!`, with all of the user's environment.
pub async fn run_for_user(session: &Session, script: String, shared: bool, cancel: &Cancel) -> ShellRun {
    let started = session.outside.clock.uptime();
    let running = async {
        let command = command(session, script.clone(), session.launch.environment.clone())?;
        execute(session, command, None, MAX_TIMEOUT, cancel).await
    };
    let (output, exit) = running.await.unwrap_or_else(|cause| (cause, Exit::Code(127)));
    ShellRun { command: script, output, exit, elapsed_ms: session.outside.millis_since(started), shared }
}

pub fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("[Exit code {code}]"),
        Exit::Signal(signal) => format!("[Killed by signal {signal}]"),
        Exit::TimedOut => "[Timed out]".to_owned(),
        Exit::Interrupted => "[The user interrupted it]".to_owned(),
    }
}

fn command(session: &Session, script: String, mut environment: Environment) -> Result<ShellCommand, String> {
    if script.trim().is_empty() || script.contains('\0') {
        return Err("The command is empty or holds a NUL character.".to_owned());
    }
    if script.len() > MAX_COMMAND_BYTES {
        return Err("The command is over the limit of 120 KiB. Write it to a file, and run that.".to_owned());
    }
    UNATTENDED.iter().for_each(|(name, value)| environment.set(name, value));
    environment.set("PWD", &session.project.folder);
    Ok(ShellCommand { script, folder: session.project.folder.clone(), environment, confinement: None })
}

async fn execute(
    session: &Session,
    command: ShellCommand,
    call_id: Option<&str>,
    seconds: f64,
    cancel: &Cancel,
) -> Result<(String, Exit), String> {
    let (outside, config) = (&session.outside, session.config());
    let mut events =
        outside.shell.start(command).await.map_err(|error| format!("The command could not start: {error}"))?;
    let mut capture = Capture::new(&*outside.shell, &config.secrets);
    let mut deadline = outside.clock.sleep(Duration::from_secs_f64(seconds)).fuse();
    let (mut cancelled, mut report) = (pin!(cancel.cancelled().fuse()), Fuse::terminated());
    let exit = loop {
        select_biased! {
            () = cancelled => break Exit::Interrupted,
            () = deadline => break Exit::TimedOut,
            () = report => {
                let (lines, partial) = capture.news();
                session.hub.publish(Event::Output { call_id: call_id.map(str::to_owned), lines, partial });
            }
            event = events.next().fuse() => match event {
                Some(ShellEvent::Output(bytes)) => {
                    capture.push(&bytes);
                    if report.is_terminated() {
                        report = outside.clock.sleep(REPORT_DELAY).fuse();
                    }
                }
                Some(ShellEvent::Exited(exit)) => break exit,
                None => break Exit::Interrupted,
            },
        }
    };
    drop(events);
    Ok((capture.finish(), exit))
}
