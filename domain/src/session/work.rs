//! Starts turns and the user's own commands.
//!
//! A prompt is read, passes the hooks, and waits in the inbox if a turn runs. Then `begin` records it and `run_turns`
//! works on it.

use std::sync::Arc;

use ports::{
    Attachment, Cancel, Delivery, EngineError, Entry, EntryKind, Event, Note, Outcome, Prompt, Reporter, StoreError,
    UserMessage,
};
use serde_json::json;

use super::Session;
use super::input::{self, Input, Wish};
use crate::hooks::{self, Moment};
use crate::models::Model;
use crate::review::comments;
use crate::turn::{Conditions, Goal, Turn};
use crate::{checkpoints, titles, tools};

fn interrupted() -> EngineError {
    EngineError::failed("interrupted")
}

impl Session {
    /// Once this returns, the prompt is in the log or waits for the running turn.
    pub async fn prompt(self: Arc<Self>, prompt: Prompt, delivery: Delivery) -> Result<(), EngineError> {
        input::check_limits(&prompt)?;
        let intake = self.inbox.intake();
        self.learn_key(&intake.cancel).await?;
        let session = self.clone();
        let mut input = match input::needs_files(&prompt) {
            true => {
                let reading = self.outside.blocking(move |_| {
                    session.learn_secrets();
                    Input::read(&session, prompt, delivery)
                });
                intake.cancel.guard(reading).await.ok_or_else(interrupted)??
            }
            false => Input::read(&session, prompt, delivery)?,
        };
        if let Wish::Answer(message) = &mut input.wish {
            self.pass_hooks(message, &intake.cancel).await?;
        }
        let Some((input, cancel)) = self.inbox.offer(input)? else { return Ok(()) };
        let turn = self.begin(input.wish, cancel).await?;
        self.outside.spawner.spawn(Box::pin(self.clone().run_turns(turn)));
        Ok(())
    }

    /// A key that a command prints can be masked only once that has run.
    async fn learn_key(&self, cancel: &Cancel) -> Result<(), EngineError> {
        if self.config().models.has_key_commands() { self.model_for_turn(cancel).await.map(drop) } else { Ok(()) }
    }

    async fn pass_hooks(&self, message: &mut UserMessage, cancel: &Cancel) -> Result<(), EngineError> {
        let start = self.preamble.awaits_start_hooks().then_some(Moment::SessionStart);
        for moment in start.into_iter().chain([Moment::Prompt]) {
            let facts = || json!({"prompt": message.text, "is_resumed": self.journal.is_stored()});
            let verdict = hooks::run(self, moment, facts, cancel).await;
            if cancel.is_cancelled() {
                return Err(interrupted());
            }
            if let Some(reason) = verdict.objection {
                return Err(EngineError::failed(format!("a hook blocked the prompt: {reason}")));
            }
            message.attachments.extend(verdict.context.map(|text| Attachment::Hook { text }));
        }
        Ok(())
    }

    pub fn note_hook_context(&self, context: Option<String>) -> Result<(), StoreError> {
        let headline = "A hook of the user's adds this.".to_owned();
        context.map_or(Ok(()), |detail| {
            self.journal.record(Entry::Note(Note::Report { from: Reporter::Hook, headline, detail }))
        })
    }

    /// Runs `turn`, and one more for each follow-up.
    async fn run_turns(self: Arc<Self>, mut turn: Turn) {
        loop {
            // What was queued took success for granted.
            if matches!(turn.run().await, Outcome::Failed { .. }) {
                self.inbox.withdraw();
            }
            let Some((Input { wish, typed, .. }, cancel)) = self.inbox.next_turn() else {
                if self.launch.flags.is_attended {
                    self.closed.guard(self.config().models.refresh_catalogue()).await;
                }
                return;
            };
            turn = match self.begin(wish, cancel).await {
                Ok(turn) => turn,
                Err(error) => {
                    self.hub.publish(Event::Returned { texts: vec![typed] });
                    return self.hub.publish(Event::Error(error));
                }
            };
        }
    }

    /// Takes over the inbox's turn, and frees it if this fails.
    pub async fn begin(self: &Arc<Self>, wish: Wish, cancel: Cancel) -> Result<Turn, EngineError> {
        let reserved = self.inbox.reserved();
        let model = self.model_for_turn(&cancel).await?;
        checkpoints::finish(self).await?;
        let goal = match wish {
            Wish::Compact(_) if !self.journal.is_stored() => {
                return Err(EngineError::usage("there is nothing to compact yet"));
            }
            Wish::Compact(focus) => self.prepare_log("").map(|()| Goal::Compact(focus))?,
            Wish::Answer(message) => {
                let conditions = Conditions::of(&message);
                self.record_opening(message).await.map(|()| Goal::Answer(conditions))?
            }
        };
        self.hub.publish(Event::TurnStarted { at: self.outside.clock.now() });
        reserved.hand_on();
        Ok(Turn::new(goal, self.clone(), model, cancel))
    }

    async fn model_for_turn(&self, cancel: &Cancel) -> Result<Model, EngineError> {
        let (config, flags) = (self.config(), &self.launch.flags);
        // A script that counts on the project's hooks or mode must not run without them unnoticed.
        if config.has_lapsed_trust && !flags.is_attended {
            return Err(EngineError::usage(
                "this project's settings have changed since you trusted them; run `magi trust`, or `magi trust --revoke` to go on without them",
            ));
        }
        let preparing = async {
            let (id, effort) = self.choose_model().await?;
            config.models.prepare(&id, effort).await
        };
        let model = cancel.guard(preparing).await.ok_or_else(interrupted)??;
        if flags.max_cost_usd.is_some() && model.facts.price.is_none() {
            return Err(EngineError::usage(format!(
                "--max-cost needs the price of {}: fetch it with `magi models`, or set its `price`",
                model.spec.id
            )));
        }
        Ok(model)
    }

    /// Records the prompt that opens a turn, after all that the model must know before it.
    async fn record_opening(self: &Arc<Self>, message: UserMessage) -> Result<(), StoreError> {
        let is_first = self.journal.past().is_none_or(|past| past.line.last(EntryKind::User).is_none());
        self.prepare_log(&message.text)?;
        self.deliver_job_news()?;
        if is_first && self.is_main() {
            let session = self.clone();
            titles::request(self.clone(), &message.text, async move { session.inbox.idle().await });
        }
        let attached = message.attachments.iter().filter_map(|attachment| match attachment {
            Attachment::File { name, .. } => Some(self.project.locate(name)),
            _ => None,
        });
        self.load_guides([self.project.folder.clone()].into_iter().chain(attached).collect()).await?;
        self.record_prompt(message)
    }

    fn deliver_job_news(&self) -> Result<(), StoreError> {
        self.jobs.news().into_iter().try_for_each(|note| self.journal.record(Entry::Note(note)))
    }

    /// Between two steps.
    pub fn deliver_news(&self) -> Result<(), StoreError> {
        self.deliver_job_news()?;
        self.inbox.deliver_steering(|message| self.record_prompt(message))
    }

    fn record_prompt(&self, message: UserMessage) -> Result<(), StoreError> {
        let message = Arc::new(message);
        self.journal.record(Entry::User(message.clone()))?;
        self.preamble.note_prompt();
        for attachment in &message.attachments {
            let Attachment::Comments { ids, .. } = attachment else { continue };
            match comments::mark_sent(&self.outside, &self.project.root, ids) {
                Ok(book) => self.hub.update(|status| status.waiting_comments = comments::waiting(&book)),
                Err(error) => self.hub.warn(error),
            }
        }
        Ok(())
    }

    pub fn shell(self: Arc<Self>, command: String, mut share: bool) -> Result<(), EngineError> {
        if !self.inbox.is_busy() {
            self.prepare_log(&format!("!{command}"))?;
        }
        let cancel =
            self.inbox.start_shell().ok_or_else(|| EngineError::usage("your last command is still running"))?;
        self.hub.publish(Event::ShellStarted { command: command.clone(), at: self.outside.clock.now() });
        self.outside.clone().spawner.spawn(Box::pin(async move {
            if share && let Err(error) = self.learn_key(&cancel).await {
                self.hub.inform(format!("The model will not see this, since its key could not be masked: {error}"));
                share = false;
            }
            let session = self.clone();
            self.outside.blocking(move |_| session.learn_secrets()).await;
            let entry = Entry::Shell(Arc::new(tools::run_for_user(&self, command, share, &cancel).await));
            if let Err(error) = self.journal.record(entry.clone()) {
                [Event::Entry(entry), Event::Error(error.into())].into_iter().for_each(|event| self.hub.publish(event));
            }
            self.refresh_branch();
            self.inbox.end_shell();
        }));
        Ok(())
    }
}
