//! Decides what follows a failed request.

use std::time::Duration;

use ports::{Dropped, Fault, Message, ProviderError};

use crate::history::Context;
use crate::models::Model;

pub const MAX_ATTEMPTS: u32 = 8;
/// A server that has never answered is more likely mistyped or off than restarting.
const MAX_ATTEMPTS_AT_A_STRANGER: u32 = 3;
const MAX_OVERFLOWS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);

pub enum Next {
    Wait(Duration),
    /// Ask again at once, with this left out of the history.
    Without(Dropped),
    /// Make the conversation smaller. It has been refused as too long this many times in a row.
    Compact(u32),
    GiveUp,
}

#[derive(Default)]
pub struct Retries {
    failures: u32,
    overflows: u32,
}

impl Retries {
    /// The number of the attempt that comes next.
    pub fn attempt(&self) -> u32 {
        self.failures + 1
    }

    pub fn after(&mut self, error: &ProviderError, context: &Context, dropped: Option<Dropped>) -> Next {
        let has_answered = || context.messages.iter().any(|message| matches!(message, Message::Assistant(_)));
        let attempts = match error.fault {
            Fault::Unreachable if !has_answered() => MAX_ATTEMPTS_AT_A_STRANGER,
            Fault::Unreachable | Fault::Transient | Fault::RateLimited => MAX_ATTEMPTS,
            // Servers word a refused image in too many ways to know them all.
            Fault::ImageRejected | Fault::Rejected if dropped != Some(Dropped::Images) && context.has_images() => {
                return Next::Without(Dropped::Images);
            }
            Fault::ReasoningRejected if dropped.is_none() => return Next::Without(Dropped::Reasoning),
            Fault::Overflow if self.overflows < MAX_OVERFLOWS => {
                self.overflows += 1;
                return Next::Compact(self.overflows);
            }
            _ => return Next::GiveUp,
        };
        self.failures += 1;
        let wait = error.retry_after.unwrap_or_else(|| (FIRST_WAIT * (1 << (self.failures - 1))).min(LONGEST_WAIT));
        if self.failures < attempts && wait <= LONGEST_ASKED_WAIT { Next::Wait(wait) } else { Next::GiveUp }
    }
}

/// The failure in words that name the fix.
pub fn explain(error: &ProviderError, model: &Model) -> String {
    let (id, words) = (&model.spec.id, error.message.trim_end_matches('.'));
    let provider = &id.provider;
    match error.fault {
        Fault::BadKey => format!("{provider} refused the key: {words}. {}.", model.key_advice),
        Fault::NoCredit => {
            format!("the {provider} account is out of credit: {words}. Add credit, or choose another model.")
        }
        Fault::NotFound => {
            format!("{id} was not found: {words}. See `magi models`, and check the provider's `base_url`.")
        }
        Fault::Unreachable => format!("{provider} cannot be reached: {words}. Check that it runs, and its `base_url`."),
        Fault::Overflow => {
            format!(
                "even compacted, the conversation does not fit {id}: {words}. Start a new session, or choose a larger model."
            )
        }
        Fault::RateLimited | Fault::Transient => match error.retry_after.filter(|wait| *wait > LONGEST_ASKED_WAIT) {
            Some(wait) => format!("{provider} asks for a wait of {} s: {words}. Try again then.", wait.as_secs()),
            None => format!("{provider} failed {MAX_ATTEMPTS} times: {words}. The session is saved; try again later."),
        },
        Fault::Endless => format!("{id} did not stop: {words}. Set its `max_output_tokens`, or choose another model."),
        Fault::ImageRejected | Fault::ReasoningRejected | Fault::Rejected => {
            format!("{provider} refused the request: {words}")
        }
    }
}
