//! Starts turns and the user's own commands.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ports::{
    Attachment, Cancel, Delivery, EngineError, Entry, EntryKind, Event, Note, Outcome, Prompt, Reporter, StoreError,
    UserMessage,
};

use serde_json::json;

use super::{Session, input};
use crate::hooks::{self, Moment};
use crate::review::comments;
use crate::titles;
use crate::turn::{Conditions, Goal, Turn};
use crate::{checkpoints, tools};

impl Session {
    /// Once this returns, the prompt is in the log or waits for the running turn.
    pub(super) async fn prompt(self: Arc<Self>, prompt: Prompt, delivery: Delivery) -> Result<(), EngineError> {
        let session = self.clone();
        let mut message = match input::needs_files(&prompt) {
            true => self.outside.blocking(move |_| input::read(&session, prompt)).await?,
            false => input::read(&session, prompt)?,
        };
        let compacts = compaction_focus(&message.text).is_some();
        if !compacts {
            self.pass_hooks(&mut message).await?;
        }
        let delivery = if compacts || Conditions::of(&message).is_any() { Delivery::FollowUp } else { delivery };
        let Some((message, cancel)) = self.inbox.offer(message, delivery) else { return Ok(()) };
        let turn = self.begin(message, cancel).await?;
        self.outside.spawner.spawn(Box::pin(self.clone().work(turn)));
        Ok(())
    }

    async fn pass_hooks(&self, message: &mut UserMessage) -> Result<(), EngineError> {
        let has_started = &self.extensions.has_started;
        for moment in (!has_started.load(Relaxed)).then_some(Moment::SessionStart).into_iter().chain([Moment::Prompt]) {
            let facts = || json!({"prompt": message.text, "is_resumed": self.journal.is_stored()});
            let verdict = hooks::run(self, moment, facts, &self.closed).await;
            if let Some(reason) = verdict.objection {
                return Err(EngineError::failed(format!("a hook blocked the prompt: {reason}")));
            }
            message.attachments.extend(verdict.context.map(|text| Attachment::Hook { text }));
        }
        has_started.store(true, Relaxed);
        Ok(())
    }

    pub fn note_hook_context(&self, context: Option<String>) -> Result<(), StoreError> {
        let headline = "A hook of the user's adds this.".to_owned();
        context.map_or(Ok(()), |detail| {
            self.journal.record(Entry::Note(Note::Report { from: Reporter::Hook, headline, detail }))
        })
    }

    /// Runs `turn`, and one more for each follow-up.
    async fn work(self: Arc<Self>, mut turn: Turn) {
        loop {
            // What was queued took success for granted.
            if matches!(turn.run().await, Outcome::Failed { .. }) {
                self.inbox.withdraw();
            }
            let Some((message, cancel)) = self.inbox.next_turn() else {
                if self.launch.flags.is_attended {
                    self.closed.guard(self.config().models.refresh_catalogue()).await;
                }
                return;
            };
            let texts = vec![message.text.clone()];
            turn = match self.begin(message, cancel).await {
                Ok(turn) => turn,
                Err(error) => {
                    return [Event::Returned { texts }, Event::Error(error)]
                        .into_iter()
                        .for_each(|event| self.hub.publish(event));
                }
            };
        }
    }

    pub async fn begin(self: &Arc<Self>, message: UserMessage, cancel: Cancel) -> Result<Turn, EngineError> {
        let beginning = async {
            let choosing = async {
                let (id, effort) = self.model_id().await?;
                self.config().models.prepare(&id, effort).await
            };
            let model = cancel.guard(choosing).await.unwrap_or_else(|| Err(EngineError::failed("interrupted")))?;
            if self.launch.flags.max_cost_usd.is_some() && model.facts.price.is_none() {
                return Err(EngineError::usage(format!(
                    "--max-cost needs the price of {}: fetch it with `magi models`, or set its `price`",
                    model.spec.id
                )));
            }
            checkpoints::finish(self).await?;
            let goal = match compaction_focus(&message.text) {
                Some(_) if !self.journal.is_stored() => {
                    return Err(EngineError::usage("there is nothing to compact yet"));
                }
                Some(focus) => self.catch_up("").map(|()| Goal::Compact(focus.to_owned()))?,
                None => {
                    let conditions = Conditions::of(&message);
                    self.take_prompt(message).await.map(|()| Goal::Answer(conditions))?
                }
            };
            self.hub.publish(Event::TurnStarted { at: self.outside.clock.now() });
            Ok(Turn::new(goal, self.clone(), model, cancel.clone()))
        };
        beginning.await.inspect_err(|_| {
            self.inbox.withdraw();
            self.inbox.next_turn();
        })
    }

    async fn take_prompt(self: &Arc<Self>, message: UserMessage) -> Result<(), StoreError> {
        let is_first = self.journal.past().is_none_or(|past| past.line.last(EntryKind::User).is_none());
        self.catch_up(&message.text)?;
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
        for attachment in &message.attachments {
            let Attachment::Comments { ids, .. } = attachment else { continue };
            let marked = comments::update(&self.outside, &self.project.root, |book| {
                book.comments.iter_mut().for_each(|comment| comment.is_sent |= ids.contains(&comment.id));
                Ok(())
            });
            match marked {
                Ok(book) => self.hub.update(|status| status.waiting_comments = comments::waiting(&book)),
                Err(error) => self.hub.warn(error),
            }
        }
        Ok(())
    }

    pub(super) fn shell(self: Arc<Self>, command: String, share: bool) -> Result<(), EngineError> {
        if !self.inbox.is_busy() {
            self.catch_up(&format!("!{command}"))?;
        }
        let cancel =
            self.inbox.start_shell().ok_or_else(|| EngineError::usage("your last command is still running"))?;
        self.hub.publish(Event::ShellStarted { command: command.clone(), at: self.outside.clock.now() });
        self.outside.clone().spawner.spawn(Box::pin(async move {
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

fn compaction_focus(prompt: &str) -> Option<&str> {
    input::after_command(prompt, "/compact")
}
