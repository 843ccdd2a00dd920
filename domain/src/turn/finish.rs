//! What a turn must satisfy before it may end: the user's command, the user's schema, and the hooks.

use ports::{Attachment, Event, Exit, Note, Reporter, UserMessage};
use serde_json::{Value, json};

use super::{Halt, Turn};
use crate::hooks::{self, Moment};
use crate::permissions::Reach;
use crate::text::{ends, one_line};
use crate::tools::{self, Audience};

const CHECK_SECONDS: f64 = 3600.0;

#[derive(Clone, Default)]
pub struct Conditions {
    until: Option<String>,
    schema: Option<Value>,
}

impl Conditions {
    pub fn of(message: &UserMessage) -> Self {
        let mut conditions = Self::default();
        for attachment in &message.attachments {
            match attachment {
                Attachment::Until { command } => conditions.until = Some(command.clone()),
                Attachment::Schema { schema } => conditions.schema = Some(schema.clone()),
                _ => {}
            }
        }
        conditions
    }

    pub fn is_any(&self) -> bool {
        self.until.is_some() || self.schema.is_some()
    }
}

/// Why the turn is not over, and what the model needs to know to mend that.
pub struct Objection {
    from: Reporter,
    pub headline: String,
    detail: String,
}

impl From<Objection> for Note {
    fn from(Objection { from, headline, detail }: Objection) -> Self {
        Self::Report { from, headline, detail }
    }
}

impl Turn {
    /// The model has given this answer, and has nothing more to do.
    pub(super) async fn objection(&self, conditions: &Conditions, answer: &str) -> Result<Option<Objection>, Halt> {
        if let Some(objection) = self.failing_check(conditions).await? {
            return Ok(Some(objection));
        }
        let value = match conditions.schema.as_ref().map(|schema| self.validated(schema, answer)).transpose() {
            Ok(value) => value,
            Err(detail) => {
                let headline = "The answer does not fit the schema. Give it again, as JSON alone.".to_owned();
                return Ok(Some(Objection { from: Reporter::Check, headline, detail }));
            }
        };
        if let Some(objection) = self.objecting_hook(answer).await? {
            return Ok(Some(objection));
        }
        value.into_iter().for_each(|value| self.session.hub.publish(Event::Result { value }));
        Ok(None)
    }

    /// At a limit, the last call may have done the job.
    pub(super) async fn passes_as_it_is(&self, conditions: &Conditions) -> Result<bool, Halt> {
        Ok(conditions.until.is_some() && conditions.schema.is_none() && self.objection(conditions, "").await?.is_none())
    }

    /// A command that could never be run must not cost a turn's work first.
    pub(super) async fn check_conditions(&self, conditions: &Conditions) -> Result<(), Halt> {
        let Some(script) = &conditions.until else { return Ok(()) };
        let prepared = tools::configured(&self.session, script, Reach::Sandbox).await;
        prepared.map(drop).map_err(|cause| Halt::Failed(format!("`{}` cannot be run: {cause}", one_line(script, 80))))
    }

    async fn objecting_hook(&self, answer: &str) -> Result<Option<Objection>, Halt> {
        if !self.session.is_main() {
            return Ok(None);
        }
        let verdict =
            hooks::run(&self.session, Moment::TurnEnd, || json!({"outcome": "done", "answer": answer}), &self.cancel)
                .await;
        if self.cancel.is_cancelled() {
            return Err(Halt::Interrupted);
        }
        self.session.note_hook_context(verdict.context)?;
        let headline = "A hook of the user's does not let the turn end yet.".to_owned();
        Ok(verdict.objection.map(|detail| Objection { from: Reporter::Hook, headline, detail }))
    }

    async fn failing_check(&self, conditions: &Conditions) -> Result<Option<Objection>, Halt> {
        let (Some(script), session) = (&conditions.until, &self.session) else { return Ok(None) };
        let name = one_line(script, 80);
        session.hub.inform(format!("Running `{name}`."));
        let running = async {
            let command = tools::configured(session, script, Reach::Sandbox).await?;
            tools::make_undoable(session, &command, &self.cancel).await?;
            tools::output_of(session, command, Audience::Nobody, Some(CHECK_SECONDS), &self.cancel).await
        };
        match running.await {
            _ if self.cancel.is_cancelled() => Err(Halt::Interrupted),
            Err(cause) => Err(Halt::Failed(cause)),
            Ok((_, Exit::Code(0))) => {
                session.hub.inform(format!("`{name}` passes."));
                Ok(None)
            }
            Ok((output, exit)) => Ok(Some(Objection {
                from: Reporter::Check,
                headline: format!("`{name}` does not pass yet."),
                detail: format!("{output}\n{}", tools::describe_exit(exit)).trim_start().to_owned(),
            })),
        }
    }

    fn validated(&self, schema: &Value, answer: &str) -> Result<Value, String> {
        // Models fence their JSON, however they are asked.
        let fenced =
            || answer.split_once("```")?.1.trim_start_matches("json").rsplit_once("```").map(|(inside, _)| inside);
        let value = serde_json::from_str(answer).or_else(|error| fenced().map_or(Err(error), serde_json::from_str));
        let value = value.map_err(|error| format!("It is not JSON: {error}"))?;
        self.session
            .outside
            .validator
            .violations(schema, &value)?
            .map_or(Ok(value), |violations| Err(ends(&violations, 4000).into_owned()))
    }
}

#[cfg(test)]
mod tests;
