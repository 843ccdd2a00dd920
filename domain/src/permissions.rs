//! Decides what a call may do, once, for every frontend and every tool.
//!
//! `policy` gives the verdict, from the mode, the `rules` and the `places`. This file acts on it.

mod addresses;
mod approvals;
mod explain;
mod harmless;
mod places;
mod policy;
mod rules;
mod script;
mod watch;

use std::cell::LazyCell;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Mutex;

use ports::{Answer, Approval, Confinement, Environment, Event, Files, Level, Mode, SandboxLevel, Subject};
use serde_json::{Map, Value, json};

use crate::mcp::Tool;
use crate::outside::lock;
use crate::project::Project;
use crate::session::Session;
use crate::settings::Settings;
use crate::tools::Call;
use approvals::Approvals;
pub use explain::{mode_text, obstacle_in, weakness};
pub use places::{Places, is_dotenv};
pub use policy::Reach;
use policy::{Policy, Verdict};
pub use rules::{Rule, Rules, name_fits};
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
    let session = session.top();
    if let Some(level) = session.hub.status().sandbox {
        return level;
    }
    let sandbox = session.outside.shell.sandbox(session.config().places.fence(Mode::Workspace)).await;
    weakness(&sandbox).into_iter().for_each(|text| session.hub.warn(text));
    session.hub.update(|status| status.sandbox = Some(sandbox.level));
    sandbox.level
}

/// How a command is to be confined, if it may run at all.
pub async fn clear_command(
    call: &Call<'_>,
    script: &str,
    wanted: Reach,
    reason: Option<String>,
) -> Result<Option<Confinement>, String> {
    let (verdict, confinement) = judge_command(call.session, script, wanted).await;
    settle(call, verdict, || Subject::Command { script: script.to_owned() }, reason).await.map(|()| confinement)
}

/// How a command that the user set up is to be confined. Nobody is asked, so with no sandbox it takes a rule.
pub async fn confine_own(session: &Session, script: &str, wanted: Reach) -> Result<Option<Confinement>, String> {
    match judge_command(session, script, wanted).await {
        (Verdict::Allow, confinement) | (_, confinement @ Some(_)) => Ok(confinement),
        _ if wanted == Reach::Outside => Ok(None),
        (Verdict::Ask { rules, .. }, None) => {
            let written: Vec<_> = rules.iter().map(Rule::to_string).collect();
            Err(format!("there is no sandbox to run it in. To run it unconfined: {}", explain::flags(&written)))
        }
        (Verdict::Refuse(cause), None) => Err(cause),
    }
}

async fn judge_command(session: &Session, script: &str, wanted: Reach) -> (Verdict, Option<Confinement>) {
    let (config, mode) = (session.config(), session.family.permissions.mode());
    let has_sandbox = mode != Mode::Full && sandbox_level(session).await != SandboxLevel::None;
    let wanted = if config.settings.permissions.network { wanted.max(Reach::Network) } else { wanted };
    let (verdict, reach) = judge(session, |policy| policy.command(script, wanted, has_sandbox));
    let confinement = || Confinement { fence: config.places.fence(mode), has_network: reach == Reach::Network };
    (verdict, (has_sandbox && reach != Reach::Outside).then(confinement))
}

pub async fn clear_tool(call: &Call<'_>, tool: &Tool, arguments: &Map<String, Value>) -> Result<(), String> {
    let verdict = judge(call.session, |policy| policy.tool(&tool.spec.name, tool.only_reads));
    let subject = || Subject::Tool { name: tool.spec.name.clone(), arguments: format!("{:#}", json!(arguments)) };
    settle(call, verdict, subject, None).await
}

pub async fn clear_fetch(call: &Call<'_>, url: &str, host: &str) -> Result<(), String> {
    let verdict = judge(call.session, |policy| policy.fetch(host));
    settle(call, verdict, || Subject::Fetch { url: url.to_owned() }, None).await
}

/// A private address is never asked about: the question would look like any other.
pub fn check_addresses(session: &Session, host: &str, addresses: &[IpAddr]) -> Result<(), String> {
    match addresses.iter().find(|address| addresses::is_private(**address)) {
        Some(address) if !judge(session, |policy| policy.allows_private(host)) => Err(format!(
            "Refused: {host} is at the private address {address}. Only the user can allow that, with the rule `private:{host}`."
        )),
        _ => Ok(()),
    }
}

/// Whether the command is known to change nothing.
pub fn writes_nothing(command: &str) -> bool {
    harmless::writes_nothing(&script::Script::parse(command))
}

/// Tells whether a file may be sent to the model with no call and no question, as a guide is. It needs no session.
pub fn open_to_read<'a>(
    files: &'a dyn Files,
    project: &'a Project,
    settings: &'a Settings,
    environment: &'a Environment,
) -> impl Fn(&Path) -> bool + 'a {
    let places = LazyCell::new(move || Places::find(files, project, settings, environment, None));
    let rules = Rules { allow: Vec::new(), deny: settings.permissions.deny.clone() };
    move |path| {
        let policy =
            Policy { mode: Mode::Workspace, rules: &rules, places: &places, has_network: false, project, files };
        policy.read(path) == Verdict::Allow
    }
}

pub async fn clear_read(call: &Call<'_>, path: &Path) -> Result<(), String> {
    let verdict = judge(call.session, |policy| policy.read(path));
    settle(call, verdict, || Subject::Read { path: call.session.project.show(path) }, None).await
}

pub async fn clear_change(call: &Call<'_>, path: &Path, hunks: &str) -> Result<(), String> {
    let diff = || call.session.config().secrets.mask(hunks).into_owned();
    let verdict = judge(call.session, |policy| policy.change(path));
    settle(call, verdict, || Subject::Change { path: call.session.project.show(path), diff: diff() }, None).await
}

fn judge<T>(session: &Session, ask: impl FnOnce(&Policy<'_>) -> T) -> T {
    let config = session.config();
    let rules = lock(&config.rules);
    ask(&Policy {
        mode: session.family.permissions.mode(),
        rules: &rules,
        places: &config.places,
        has_network: config.settings.permissions.network,
        project: &session.project,
        files: &*session.outside.files,
    })
}

/// The error is for the model.
async fn settle(
    call: &Call<'_>,
    verdict: Verdict,
    subject: impl FnOnce() -> Subject,
    reason: Option<String>,
) -> Result<(), String> {
    let (session, call_id) = (call.session.top(), call.session.full_call_id(call.id));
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
    let reason =
        if call.session.is_main() { reason } else { Some(format!("(a subagent) {}", reason.unwrap_or_default())) };
    let approval = Approval { call_id, subject: subject(), cause, reason, rules: written.clone() };
    match session.family.permissions.approvals.ask(&session.hub, approval, call.cancel).await {
        Some(Answer::Once) => Ok(()),
        Some(Answer::Always) => {
            lock(&session.config().rules).allow.extend(rules);
            let root = session.project.origin.clone();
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
