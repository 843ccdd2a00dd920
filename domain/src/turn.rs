//! One turn: ask the model, run its calls, and repeat until it has nothing more to do.

mod ask;
mod calls;
mod finish;
mod repeats;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use ports::{AssistantMessage, Cancel, Entry, Event, Outcome, Stop, StoreError};

use crate::compaction::Urge;
use crate::hooks::{self, Moment};
use crate::models::Model;
use crate::session::Session;
use crate::{checkpoints, compaction, summaries};
pub use finish::Conditions;
use repeats::Repeats;

/// Unless the user sets another, the limit on a turn that is kept from ending.
const MAX_STEPS_WHEN_HELD: u32 = 200;
/// How often in a row the model may meet an objection with words alone.
const MAX_IDLE_ANSWERS: u32 = 5;

/// What a turn is for.
#[derive(Clone)]
pub enum Goal {
    Answer(Conditions),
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
        session.start_counting();
        Self { goal, session, model, cancel, repeats: Repeats::default() }
    }

    /// Works on the prompt that has just been recorded, and records how that ended.
    pub async fn run(mut self) -> Outcome {
        let started = self.session.outside.clock.uptime();
        let outcome = match unless_it_panics(self.pursue()).await {
            Ok(()) => Outcome::Done,
            Err(Halt::Interrupted) => Outcome::Interrupted,
            Err(Halt::Failed(message)) => Outcome::Failed { message },
        };
        self.end(outcome, self.session.outside.millis_since(started)).await
    }

    async fn pursue(&mut self) -> Result<(), Halt> {
        match self.goal.clone() {
            Goal::Answer(conditions) => self.steps(&conditions).await,
            Goal::Compact(focus) => {
                self.unless_interrupted(compaction::compact(&self.session, &self.model, Urge::Wished, &focus)).await
            }
        }
    }

    async fn steps(&mut self, conditions: &Conditions) -> Result<(), Halt> {
        self.check_conditions(conditions).await?;
        if self.session.jobs.running() > 0 {
            self.unless_interrupted(checkpoints::before_change(&self.session, None, &self.cancel)).await?;
        }
        let (mut steps, mut idle_answers, mut is_held) = (0, 0, conditions.is_any());
        loop {
            self.unless_interrupted(compaction::make_room(&self.session, &self.model)).await?;
            let reply = checkpoints::warm_up_during(&self.session.clone(), self.ask()).await?;
            check_stop(&reply)?;
            steps += 1;
            let has_calls = reply.calls().next().is_some();
            if has_calls {
                self.run_calls(&reply).await?;
                idle_answers = 0;
            } else if !self.session.inbox.has_steering() && !self.session.jobs.has_news() {
                // After work, a model may have nothing to add. In place of any work, silence is a failure.
                if steps == 1 && reply.text().trim().is_empty() {
                    return Err(Halt::Failed("the model sent an empty reply; ask again".to_owned()));
                }
                let Some(objection) = self.objection(conditions, &reply.text()).await? else { return Ok(()) };
                let stuck = format!("stopped, because the model has given up. {}", objection.headline);
                self.session.journal.record(Entry::Note(objection.into()))?;
                (idle_answers, is_held) = (idle_answers + 1, true);
                if idle_answers == MAX_IDLE_ANSWERS {
                    return Err(Halt::Failed(stuck));
                }
            }
            if let Some(limit) = self.limit_reached(steps, is_held) {
                let unfinished =
                    Halt::Failed(format!("stopped unfinished at the limit of {limit}; `--continue` goes on"));
                return if has_calls && self.passes_as_it_is(conditions).await? { Ok(()) } else { Err(unfinished) };
            }
            if steps % summaries::EVERY_STEPS == 0 {
                summaries::poke(&self.session);
            }
            self.session.deliver_news()?;
        }
    }

    fn limit_reached(&self, steps: u32, is_held: bool) -> Option<String> {
        let (flags, usage) = (&self.session.launch.flags, self.session.top().turn_usage());
        let max_steps = flags.max_steps.map(u32::from).or(is_held.then_some(MAX_STEPS_WHEN_HELD));
        let of_steps = max_steps.filter(|limit| steps >= *limit).map(|limit| format!("{limit} steps"));
        of_steps.or_else(|| match (flags.max_cost_usd?, usage.cost_usd) {
            (limit, Some(cost)) => (cost >= limit).then(|| format!("${limit}")),
            (limit, None) => Some(format!("${limit}, since what has been spent is not known")),
        })
    }

    async fn unless_interrupted(&self, work: impl Future<Output = Result<(), String>>) -> Result<(), Halt> {
        self.cancel.guard(work).await.ok_or(Halt::Interrupted)?.map_err(Halt::Failed)
    }

    async fn end(&self, outcome: Outcome, elapsed_ms: u64) -> Outcome {
        if let (Outcome::Failed { message }, true) = (&outcome, self.session.is_main()) {
            let facts = || serde_json::json!({"outcome": "failed", "message": message});
            hooks::run(&self.session, Moment::TurnEnd, facts, &self.cancel).await;
        }
        let ended = |outcome| Entry::TurnEnded { outcome, elapsed_ms, usage: self.session.turn_usage() };
        self.session.refresh_branch();
        let stored = async {
            self.close_calls()?;
            checkpoints::finish(&self.session).await?;
            summaries::poke(&self.session);
            Ok(self.session.journal.record_durably(ended(outcome.clone())).await?)
        };
        let Err(Halt::Failed(message)) = unless_it_panics(stored).await else { return outcome };
        // The frontends must hear of the end, even if the disk cannot.
        let outcome = Outcome::Failed { message };
        self.session.hub.publish(Event::Entry(ended(outcome.clone())));
        outcome
    }
}

async fn unless_it_panics(work: impl Future<Output = Result<(), Halt>>) -> Result<(), Halt> {
    let bug = |_| Err(Halt::Failed("magi met a bug of its own; the session is saved".to_owned()));
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(bug)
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
