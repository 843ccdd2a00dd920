//! Commands that run on in the background, until they end or their session does.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use ports::{Cancel, EngineError, Exit, JobReport, Note, Reporter, ShellCommand, Timestamp};
use serde::Deserialize;

use super::bash::{Audience, Capture, MAX_TIMEOUT, execute};
use super::{Call, INTERRUPTED, Output};
use crate::outside::lock;
use crate::session::Session;
use crate::text::one_line;

const MAX_RUNNING: usize = 16;
const DEFAULT_WAIT: f64 = 120.0;

/// A job's id is its place here, from 1.
#[derive(Default)]
pub struct Jobs(Mutex<Vec<Arc<Background>>>);

struct Background {
    id: usize,
    script: String,
    started: Timestamp,
    capture: Mutex<Capture>,
    stop: Cancel,
    ended: Cancel,
    exit: OnceLock<Exit>,
    /// The model knows that it has ended.
    is_told: AtomicBool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    id: usize,
    action: Option<Action>,
    timeout: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Read,
    Wait,
    Stop,
}

pub fn start(session: &Arc<Session>, command: ShellCommand, seconds: Option<f64>) -> Result<Output, String> {
    if session.jobs.running() >= MAX_RUNNING {
        return Err(format!("{MAX_RUNNING} jobs are running. Stop one first."));
    }
    let (stop, ended, exit, is_told) = Default::default();
    let (script, started, capture) =
        (command.script.clone(), session.outside.clock.now(), Capture::new(session).into());
    let id = lock(&session.jobs.0).len() + 1;
    let job = lock(&session.jobs.0)
        .push_mut(Arc::new(Background { id, script, started, capture, stop, ended, exit, is_told }))
        .clone();
    session.hub.update(|status| status.jobs = session.jobs.running());
    let session = session.clone();
    session.outside.clone().spawner.spawn(Box::pin(async move {
        let ended = execute(&session, command, &job.capture, Audience::Nobody, seconds, &job.stop).await;
        let exit = ended.map_err(|cause| lock(&job.capture).keep(cause)).unwrap_or(Exit::Code(127));
        job.exit.get_or_init(|| exit);
        job.ended.cancel();
        if !session.closed.is_cancelled() {
            session.hub.update(|status| status.jobs = session.jobs.running());
            if exit != Exit::Interrupted {
                session.hub.inform(job.headline());
            }
        }
    }));
    Ok(Output::text(format!("Job {id} has started. You will hear when it ends.")))
}

pub async fn run(call: &Call<'_>, Arguments { id, action, timeout }: Arguments) -> Result<Output, String> {
    let job = call.session.jobs.get(id).ok_or_else(|| format!("There is no job {id}. Jobs end when magi does."))?;
    match action.unwrap_or(Action::Read) {
        Action::Read => {}
        Action::Wait => {
            let limit = Duration::from_secs_f64(timeout.unwrap_or(DEFAULT_WAIT).clamp(0.0, MAX_TIMEOUT));
            call.cancel.guard(call.session.outside.within(limit, job.ended.cancelled())).await.ok_or(INTERRUPTED)?;
        }
        Action::Stop => {
            job.stop.cancel();
            job.ended.cancelled().await;
        }
    }
    job.is_told.store(job.exit.get().is_some(), Relaxed);
    Ok(Output::text(format!("{}\n{}", job.headline(), job.unread())))
}

impl Jobs {
    /// The ends that the model has not heard of.
    pub fn news(&self) -> Vec<Note> {
        let is_new = |job: &&Arc<Background>| job.exit.get().is_some() && !job.is_told.swap(true, Relaxed);
        let note = |job: &Arc<Background>| Note::Report {
            from: Reporter::Job,
            headline: job.headline(),
            detail: job.unread(),
        };
        lock(&self.0).iter().filter(is_new).map(note).collect()
    }

    pub fn has_news(&self) -> bool {
        lock(&self.0).iter().any(|job| job.exit.get().is_some() && !job.is_told.load(Relaxed))
    }

    pub fn report(&self) -> Vec<JobReport> {
        let report = |job: &Arc<Background>| JobReport {
            id: job.id,
            command: job.script.clone(),
            started: job.started,
            exit: job.exit.get().copied(),
            output: lock(&job.capture).latest(),
        };
        lock(&self.0).iter().map(report).collect()
    }

    pub fn stop(&self, id: usize) -> Result<(), EngineError> {
        self.get(id).map(|job| job.stop.cancel()).ok_or_else(|| EngineError::usage(format!("there is no job {id}")))
    }

    pub fn stop_all(&self) {
        lock(&self.0).iter().for_each(|job| job.stop.cancel());
    }

    fn get(&self, id: usize) -> Option<Arc<Background>> {
        lock(&self.0).get(id.checked_sub(1)?).cloned()
    }

    pub fn running(&self) -> usize {
        lock(&self.0).iter().filter(|job| job.exit.get().is_none()).count()
    }
}

impl Background {
    fn headline(&self) -> String {
        let state = match self.exit.get() {
            None => "is running".to_owned(),
            Some(Exit::Code(code)) => format!("ended with exit code {code}"),
            Some(Exit::Signal(signal)) => format!("was killed by signal {signal}"),
            Some(Exit::TimedOut) => "timed out and was killed".to_owned(),
            Some(Exit::Interrupted) => "was stopped".to_owned(),
        };
        format!("Job {} ({}) {state}.", self.id, one_line(&self.script, 60))
    }

    fn unread(&self) -> String {
        let mut capture = lock(&self.capture);
        let lines: Vec<_> =
            [capture.take(), capture.unfinished()].into_iter().filter(|text| !text.is_empty()).collect();
        if lines.is_empty() { "[No new output]".to_owned() } else { lines.join("\n") }
    }
}

#[cfg(test)]
mod tests;
