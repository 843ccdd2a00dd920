//! The user's commands that run at points of a session, and may object or add what the model should know.

use ports::{Cancel, Exit};
use serde_json::{Value, json};

use crate::permissions::{Reach, name_fits, obstacle_in};
use crate::session::Session;
use crate::settings::{Hook, HookSettings};
use crate::text::{ends, one_line};
use crate::tools;

const OBJECTION: Exit = Exit::Code(2);
const MAX_TEXT_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Moment<'a> {
    SessionStart,
    Prompt,
    BeforeTool(&'a str),
    AfterTool(&'a str),
    TurnEnd,
}

#[derive(Default)]
pub struct Verdict {
    /// What the hooks that passed printed.
    pub context: Option<String>,
    pub objection: Option<String>,
}

impl Moment<'_> {
    fn hooks(self, settings: &HookSettings) -> (&'static str, &[Hook]) {
        match self {
            Self::SessionStart => ("session_start", &settings.session_start),
            Self::Prompt => ("prompt", &settings.prompt),
            Self::BeforeTool(_) => ("before_tool", &settings.before_tool),
            Self::AfterTool(_) => ("after_tool", &settings.after_tool),
            Self::TurnEnd => ("turn_end", &settings.turn_end),
        }
    }

    fn concerns(self, hook: &Hook) -> bool {
        let (Self::BeforeTool(tool) | Self::AfterTool(tool)) = self else { return true };
        hook.tools.is_empty() || hook.tools.iter().any(|pattern| name_fits(pattern, tool))
    }

    /// What it guards must not go ahead just because the guard is broken.
    fn is_guard(self) -> bool {
        matches!(self, Self::Prompt | Self::BeforeTool(_))
    }
}

/// Runs them in order, up to the first that objects. `facts` are added to what each reads.
pub async fn run(session: &Session, moment: Moment<'_>, facts: impl Fn() -> Value, cancel: &Cancel) -> Verdict {
    let (config, mut verdict) = (session.config(), Verdict::default());
    let (event, hooks) = moment.hooks(&config.settings.hooks);
    for hook in hooks.iter().filter(|hook| moment.concerns(hook)) {
        let mut input = facts();
        let place = [("root", &session.project.root), ("folder", &session.project.folder)];
        place.into_iter().for_each(|(key, path)| input[key] = path.to_string_lossy().into());
        (input["event"], input["session"]) = (event.into(), json!(session.top().journal.id));
        let ran = cancel.guard(run_one(session, hook, &input)).await;
        let clean = |text: String| ends(&config.secrets.mask(text), MAX_TEXT_BYTES).trim().to_owned();
        match ran.unwrap_or_else(|| Err("it was interrupted".to_owned())) {
            Ok(Said::Context(text)) if text.trim().is_empty() => {}
            Ok(Said::Context(text)) => {
                verdict.context = Some(verdict.context.map_or_default(|earlier| earlier + "\n") + &clean(text));
            }
            Ok(Said::Objection(reason)) => return Verdict { objection: Some(clean(reason)), ..verdict },
            Err(cause) => {
                let problem = format!("the {event} hook `{}` failed: {}", one_line(&hook.command, 60), clean(cause));
                if moment.is_guard() {
                    return Verdict { objection: Some(problem), ..verdict };
                } else if !cancel.is_cancelled() {
                    session.hub.warn(problem);
                }
            }
        }
    }
    verdict
}

enum Said {
    Context(String),
    Objection(String),
}

async fn run_one(session: &Session, hook: &Hook, input: &Value) -> Result<Said, String> {
    let (outside, limit) = (&session.outside, hook.timeout.duration());
    let command = tools::configured(session, &hook.command, hook.access).await?;
    let is_confined = command.confinement.is_some();
    let ended = outside.within(limit, outside.run_to_end(command, format!("{input}\n"))).await;
    let ended = ended.ok_or_else(|| format!("it took more than {limit:?}"))??;
    let said = [&ended.complaints, &ended.output].into_iter().find(|text| !text.trim().is_empty()).cloned();
    match ended.exit {
        Exit::Code(0) => Ok(Said::Context(ended.output)),
        OBJECTION => Ok(Said::Objection(said.unwrap_or_else(|| format!("`{}` gave no reason", hook.command)))),
        exit => {
            let said = said.unwrap_or_default();
            let is_hindered = is_confined
                && obstacle_in(&said, session.family.permissions.mode(), hook.access > Reach::Sandbox).is_some();
            let hint = if is_hindered { r#" It runs in the sandbox, unless it has "access": "outside"."# } else { "" };
            Err(format!("{} {}{hint}", tools::describe_exit(exit), said.trim()))
        }
    }
}

#[cfg(test)]
mod tests;
