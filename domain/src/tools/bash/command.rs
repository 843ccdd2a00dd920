//! Sets a command up, and follows it to its end.

use std::pin::pin;
use std::sync::Mutex;
use std::time::Duration;

use futures::future::{Fuse, FusedFuture};
use futures::{FutureExt, StreamExt, select_biased};
use ports::{Cancel, Confinement, Environment, Event, Exit, Level, ShellCommand, ShellEvent};

use super::Capture;
use crate::outside::lock;
use crate::permissions::{self, Watch};
use crate::session::Session;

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

/// Who sees a command's output as it comes.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    OfUser,
    OfCall(&'a str),
    Nobody,
}

pub fn check(script: &str) -> Result<(), String> {
    if script.trim().is_empty() || script.contains('\0') {
        return Err("The command is empty or holds a NUL character.".to_owned());
    }
    if script.len() > MAX_COMMAND_BYTES {
        return Err("The command is over the limit of 120 KiB. Write it to a file, and run that.".to_owned());
    }
    Ok(())
}

pub fn command(
    session: &Session,
    script: String,
    mut environment: Environment,
    confinement: Option<Confinement>,
) -> Result<ShellCommand, String> {
    check(&script)?;
    UNATTENDED.iter().for_each(|(name, value)| environment.set(name, value));
    environment.set("PWD", &session.project.folder);
    if confinement.is_some() {
        let temp = session.outside.shell.temp_folder();
        let temp = temp.map_err(|error| format!("The temp folder could not be made: {error}"))?;
        // Go refuses to work without a cache that it can write.
        environment.set("GOCACHE", temp.join("go-build"));
        environment.set("TMPDIR", temp);
    }
    Ok(ShellCommand { script, folder: session.project.folder.clone(), environment, confinement })
}

/// Afterwards the user hears of it if the command changed what the sandbox could not protect.
pub async fn execute(
    session: &Session,
    command: ShellCommand,
    capture: &Mutex<Capture>,
    audience: Audience<'_>,
    seconds: Option<f64>,
    cancel: &Cancel,
) -> Result<Exit, String> {
    let Session { outside, project, hub, .. } = session;
    let level = if command.confinement.is_some() { Some(permissions::sandbox_level(session).await) } else { None };
    let look = || level.map(|level| Watch::take(&*outside.files, project, level));
    let before = look();
    if cancel.is_cancelled() {
        return Ok(Exit::Interrupted);
    }
    let mut events =
        outside.shell.start(command).await.map_err(|error| format!("The command could not start: {error}"))?;
    let mut deadline =
        seconds.map_or(Fuse::terminated(), |seconds| outside.clock.sleep(Duration::from_secs_f64(seconds)).fuse());
    let (mut cancelled, mut report) = (pin!(cancel.cancelled().fuse()), Fuse::terminated());
    let exit = loop {
        select_biased! {
            () = cancelled => break Exit::Interrupted,
            () = deadline => break Exit::TimedOut,
            () = report => {
                let (lines, partial) = lock(capture).news();
                let call_id = if let Audience::OfCall(id) = audience { Some(id.to_owned()) } else { None };
                hub.publish(Event::Output { call_id, lines, partial });
            }
            event = events.next().fuse() => match event {
                Some(ShellEvent::Output(bytes) | ShellEvent::Complaint(bytes)) => {
                    lock(capture).push(&bytes);
                    if report.is_terminated() && !matches!(audience, Audience::Nobody) {
                        report = outside.clock.sleep(REPORT_DELAY).fuse();
                    }
                }
                Some(ShellEvent::Exited(exit)) => break exit,
                None => break Exit::Interrupted,
            },
        }
    };
    drop(events);
    lock(capture).end();
    if let Some(text) = before.zip(look()).and_then(|(before, after)| before.compare(&after, project)) {
        hub.publish(Event::Notice { level: Level::Warning, text });
    }
    Ok(exit)
}
