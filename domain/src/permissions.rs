//! Decides what a call may do, once, for every frontend and every tool.
//!
//! `policy` gives the verdict, from the mode, the `rules` and the `places`. This file acts on it.

mod approvals;
mod explain;
mod harmless;
mod places;
mod policy;
mod rules;
mod script;
mod watch;

use std::path::Path;
use std::sync::Mutex;

use ports::{Answer, Approval, Confinement, Event, Level, Mode, SandboxLevel, Subject};

use crate::outside::lock;
use crate::service::Session;
use crate::tools::Job;
use approvals::Approvals;
pub use explain::{mode_text, obstacle_in};
pub use places::{Places, is_dotenv};
pub use policy::Reach;
use policy::{Policy, Verdict};
pub use rules::{Rule, Rules};
pub use watch::Watch;

/// A session's own part of its permissions.
pub struct Permissions {
    mode: Mutex<Mode>,
    pub approvals: Approvals,
}

impl Permissions {
    pub fn new(mode: Mode) -> Self {
        Self { mode: Mutex::new(mode), approvals: Approvals::default() }
    }

    pub fn mode(&self) -> Mode {
        *lock(&self.mode)
    }

    pub fn set_mode(&self, mode: Mode) {
        *lock(&self.mode) = mode;
    }
}

/// Learns which sandbox there is, and explains a weak one once.
pub async fn sandbox_level(session: &Session) -> SandboxLevel {
    if let Some(level) = session.hub.status().sandbox {
        return level;
    }
    let sandbox = session.outside.shell.sandbox(session.config().places(session).fence(Mode::Workspace)).await;
    explain::weakness(&sandbox).into_iter().for_each(|text| session.hub.warn(text));
    session.hub.update(|status| status.sandbox = Some(sandbox.level));
    sandbox.level
}

/// How a command is to be confined, if it may run at all.
pub async fn clear_command(
    job: &Job<'_>,
    script: &str,
    wanted: Reach,
    reason: Option<String>,
) -> Result<Option<Confinement>, String> {
    let (session, config, mode) = (job.session, job.session.config(), job.session.permissions.mode());
    let has_sandbox = mode != Mode::Full && sandbox_level(session).await != SandboxLevel::None;
    let wanted = if config.settings.permissions.network { wanted.max(Reach::Network) } else { wanted };
    let (verdict, reach) = judge(session, |policy| policy.command(script, wanted, has_sandbox));
    settle(job, verdict, || Subject::Command { script: script.to_owned() }, reason).await?;
    let confinement =
        || Confinement { fence: config.places(session).fence(mode), has_network: reach == Reach::Network };
    Ok((has_sandbox && reach != Reach::Outside).then(confinement))
}

/// Whether the command is known to change nothing.
pub fn only_reads(command: &str) -> bool {
    harmless::only_reads(&script::Script::parse(command), |_| true)
}

pub async fn clear_read(job: &Job<'_>, path: &Path) -> Result<(), String> {
    let verdict = judge(job.session, |policy| policy.read(path));
    settle(job, verdict, || Subject::Read { path: job.session.project.show(path) }, None).await
}

pub async fn clear_change(job: &Job<'_>, path: &Path, hunks: &str) -> Result<(), String> {
    let diff = || job.session.config().secrets.mask(hunks).into_owned();
    let verdict = judge(job.session, |policy| policy.change(path));
    settle(job, verdict, || Subject::Change { path: job.session.project.show(path), diff: diff() }, None).await
}

fn judge<T>(session: &Session, ask: impl FnOnce(&Policy<'_>) -> T) -> T {
    let config = session.config();
    let rules = lock(&config.rules);
    ask(&Policy {
        mode: session.permissions.mode(),
        rules: &rules,
        places: config.places(session),
        has_network: config.settings.permissions.network,
        project: &session.project,
        files: &*session.outside.files,
    })
}

/// The error is for the model.
async fn settle(
    job: &Job<'_>,
    verdict: Verdict,
    subject: impl FnOnce() -> Subject,
    reason: Option<String>,
) -> Result<(), String> {
    let session = job.session;
    let (cause, rules) = match verdict {
        Verdict::Allow => return Ok(()),
        Verdict::Refuse(cause) => return Err(format!("Refused: {cause}. Do not try to get round this.")),
        Verdict::Ask { cause, rules } => (cause, rules),
    };
    let written: Vec<String> = rules.iter().map(Rule::to_string).collect();
    if !session.launch.flags.is_attended {
        let text = format!("refused, since nobody can be asked: {cause}. To allow it: {}", explain::flags(&written));
        session.hub.publish(Event::Notice { level: Level::Warning, text });
        return Err(format!(
            "Refused: {cause}, and this run has no user to approve it. Do without it, or say what is needed."
        ));
    }
    let approval =
        Approval { call_id: job.call_id.to_owned(), subject: subject(), cause, reason, rules: written.clone() };
    match session.permissions.approvals.ask(&session.hub, approval, job.cancel).await {
        Some(Answer::Once) => Ok(()),
        Some(Answer::Always) => {
            lock(&session.config().rules).allow.extend(rules);
            let root = session.project.root.clone();
            if let Err(error) = session.outside.blocking(move |outside| outside.profile.allow(&root, &written)).await {
                session.hub.warn(format!("the rule holds for this session only: {error}"));
            }
            Ok(())
        }
        Some(Answer::No { comment }) if comment.trim().is_empty() => {
            Err("The user said no. Do not try to get round this.".to_owned())
        }
        Some(Answer::No { comment }) => Err(format!("The user said no: {comment}")),
        None => Err("The user interrupted the turn before this call ran.".to_owned()),
    }
}

#[cfg(test)]
mod tests;
