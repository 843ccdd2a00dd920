//! The `bash` tool, and the commands that the user types or configures.

mod capture;
mod clean;
mod command;

use std::sync::{Arc, Mutex};

use ports::{Cancel, Detail, Exit, ShellCommand, ShellRun};
use serde::Deserialize;

use super::{Call, Output, jobs};
use crate::checkpoints;
use crate::outside::lock;
use crate::permissions::{self, Reach, obstacle_in};
use crate::secrets::MASK;
use crate::session::Session;
use crate::text::tail;
pub use capture::Capture;
use command::command;
pub use command::{Audience, check as check_command, execute};

const DEFAULT_TIMEOUT: f64 = 120.0;
pub const MAX_TIMEOUT: f64 = 24.0 * 3600.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    command: String,
    timeout: Option<f64>,
    background: Option<bool>,
    access: Option<Reach>,
    reason: Option<String>,
}

pub async fn run(call: &Call<'_>, arguments: Arguments) -> Result<Output, String> {
    let Arguments { command: script, timeout, background, access, reason } = arguments;
    let (session, timeout) =
        (call.session, timeout.filter(|seconds| *seconds > 0.0).map(|seconds| seconds.min(MAX_TIMEOUT)));
    if script.contains(MASK) {
        return Err(format!("`{MASK}` stands for a secret, and is not its value. The command did not run."));
    }
    check_command(&script)?;
    let confinement = permissions::clear_command(call, &script, access.unwrap_or_default(), reason).await?;
    let command = command(session, script, session.config().command_environment.clone(), confinement)?;
    make_undoable(session, &command, call.cancel).await?;
    if background == Some(true) {
        return jobs::start(session, command, timeout);
    }
    let seconds = timeout.unwrap_or(DEFAULT_TIMEOUT);
    let (mut content, exit) =
        output_of(session, command, Audience::OfCall(call.id), Some(seconds), call.cancel).await?;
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

pub async fn make_undoable(session: &Arc<Session>, command: &ShellCommand, cancel: &Cancel) -> Result<(), String> {
    let is_held_still = command.confinement.as_ref().is_some_and(|confinement| confinement.fence.writable.is_empty());
    if is_held_still || permissions::writes_nothing(&command.script) {
        Ok(())
    } else {
        checkpoints::before_change(session, None, cancel).await
    }
}

/// With a hint if the sandbox seems to have been in its way.
pub async fn output_of(
    session: &Session,
    command: ShellCommand,
    audience: Audience<'_>,
    seconds: Option<f64>,
    cancel: &Cancel,
) -> Result<(String, Exit), String> {
    let has_network = command.confinement.as_ref().map(|confinement| confinement.has_network);
    let capture = Mutex::new(Capture::new(session));
    let exit = execute(session, command, &capture, audience, seconds, cancel).await?;
    let output = lock(&capture).take();
    // After `| tail`, the exit code says nothing, but the last words do.
    let telling = if exit == Exit::Code(0) { tail(&output, 300) } else { &output };
    let hint = has_network.and_then(|has_network| obstacle_in(telling, session.family.permissions.mode(), has_network));
    Ok((hint.map_or(output.clone(), |hint| format!("{output}\n{hint}")), exit))
}

/// A command of the user's that runs unasked. It may run code that the model wrote, so it is confined like the model's.
pub async fn configured(session: &Session, script: &str, wanted: Reach) -> Result<ShellCommand, String> {
    let confinement = permissions::confine_own(session, script, wanted).await?;
    checkpoints::note_command(session);
    let environment = match wanted {
        Reach::Outside => session.launch.environment.clone(),
        Reach::Sandbox | Reach::Network => session.config().command_environment.clone(),
    };
    command(session, script.to_owned(), environment, confinement)
}

/// Runs what the user typed after `!`, with all of the user's environment.
pub async fn run_for_user(session: &Session, script: String, shared: bool, cancel: &Cancel) -> ShellRun {
    let started = session.outside.clock.uptime();
    let running = async {
        let command = command(session, script.clone(), session.launch.environment.clone(), None)?;
        output_of(session, command, Audience::OfUser, None, cancel).await
    };
    let (output, exit) = running.await.unwrap_or_else(|cause| (cause, Exit::Code(127)));
    ShellRun { command: script, output, exit, elapsed_ms: session.outside.millis_since(started), shared }
}

/// Text of any length, cut and saved as a command's output is.
pub fn bounded(session: &Session, text: &str) -> String {
    let mut capture = Capture::new(session);
    capture.keep(text.to_owned());
    capture.take()
}

pub fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("[Exit code {code}]"),
        Exit::Signal(signal) => format!("[Killed by signal {signal}]"),
        Exit::TimedOut => "[Timed out]".to_owned(),
        Exit::Interrupted => "[The user interrupted it]".to_owned(),
    }
}
