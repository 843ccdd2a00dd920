//! One turn: ask the model, run its calls, and repeat until it has nothing more to do.

mod ask;
mod calls;
mod repeats;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use ports::{AssistantMessage, Cancel, Entry, Event, Outcome, Stop, StoreError};

use crate::compaction::Urge;
use crate::models::Model;
use crate::service::Session;
use crate::{checkpoints, compaction, summaries};
use repeats::Repeats;

/// What a turn is for.
pub enum Goal {
    Answer,
    /// With what the summary is to keep above all.
    Compact(String),
}

pub struct Turn {
    goal: Goal,
    session: Arc<Session>,
    model: Model,
    cancel: Cancel,
    repeats: Repeats,
}

/// Why a turn ends early.
enum Halt {
    Interrupted,
    Failed(String),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Turn {
    pub fn new(goal: Goal, session: Arc<Session>, model: Model, cancel: Cancel) -> Self {
        Self { goal, session, model, cancel, repeats: Repeats::default() }
    }

    /// Works on the prompt that has just been recorded, and records how that ended.
    pub async fn run(mut self) -> Outcome {
        let started = self.session.outside.clock.uptime();
        let outcome = match AssertUnwindSafe(self.steps()).catch_unwind().await {
            Ok(Ok(())) => Outcome::Done,
            Ok(Err(Halt::Interrupted)) => Outcome::Interrupted,
            Ok(Err(Halt::Failed(message))) => Outcome::Failed { message },
            Err(_) => Outcome::Failed { message: "magi met a bug of its own; the session is saved".to_owned() },
        };
        self.end(outcome, self.session.outside.millis_since(started)).await
    }

    async fn steps(&mut self) -> Result<(), Halt> {
        if let Goal::Compact(focus) = &self.goal {
            return self.unless_interrupted(compaction::compact(&self.session, &self.model, Urge::Wished, focus)).await;
        }
        let mut steps = 0;
        loop {
            self.unless_interrupted(compaction::make_room(&self.session, &self.model)).await?;
            let reply = self.ask().await?;
            check_stop(&reply)?;
            if reply.calls().next().is_some() {
                self.run_calls(&reply).await?;
            } else if !self.session.inbox.has_steering() {
                // After work, a model may have nothing to add. In place of any work, silence is a failure.
                let is_silent = steps == 0 && reply.text().trim().is_empty();
                return if is_silent {
                    Err(Halt::Failed("the model sent an empty reply; ask again".to_owned()))
                } else {
                    Ok(())
                };
            }
            steps += 1;
            if self.session.launch.flags.max_steps.is_some_and(|limit| steps >= limit.get()) {
                return Err(Halt::Failed(format!(
                    "stopped unfinished at the limit of {steps} steps; `--continue` goes on"
                )));
            }
            if steps % summaries::EVERY_STEPS == 0 {
                summaries::poke(&self.session);
            }
            self.session.deliver_steering()?;
        }
    }

    async fn unless_interrupted(&self, work: impl Future<Output = Result<(), String>>) -> Result<(), Halt> {
        self.cancel.guard(work).await.ok_or(Halt::Interrupted)?.map_err(Halt::Failed)
    }

    async fn end(&self, outcome: Outcome, elapsed_ms: u64) -> Outcome {
        let ended = |outcome| Entry::TurnEnded { outcome, elapsed_ms };
        self.session.refresh_branch();
        let stored = async {
            self.close_calls()?;
            checkpoints::finish(&self.session).await?;
            summaries::poke(&self.session);
            self.session.journal.record_durably(ended(outcome.clone())).await
        };
        let Err(error) = stored.await else { return outcome };
        // The frontends must hear of the end, even if the disk cannot.
        let outcome = Outcome::Failed { message: error.to_string() };
        self.session.hub.publish(Event::Entry(ended(outcome.clone())));
        outcome
    }
}

fn check_stop(reply: &AssistantMessage) -> Result<(), Halt> {
    match &reply.stop {
        Stop::Interrupted => Err(Halt::Interrupted),
        Stop::Refused(reason) => Err(Halt::Failed(format!("the model refused: {reason}"))),
        Stop::Length if reply.calls().next().is_none() => {
            Err(Halt::Failed("the reply was cut off at the model's output limit; ask it to go on".to_owned()))
        }
        Stop::Length | Stop::Finished => Ok(()),
    }
}

#[cfg(test)]
mod tests;
