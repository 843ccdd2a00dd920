//! Decides what is kept, so that afterwards about half of the room is free.

use std::sync::Arc;

use ports::{Compaction, Message};

use crate::history::{Context, Keepsake, Kind, shrunk_reply, shrunk_result};
use crate::tokens;

/// Kept free for the reply, at most.
const MAX_RESERVE: u64 = 32_000;
const MAX_TAIL: u64 = 20_000;
const MAX_REQUESTS: u64 = 30_000;
const MAX_SUMMARY: u64 = 3000;
/// With less room than this beside the instructions, no work can be done.
const MIN_ROOM: u64 = 400;
const UNKNOWN_WINDOW: u64 = 128_000;
/// What each text of the last step may be cut to, when the step alone is too large.
const PIECE_BYTES: [usize; 6] = [16_000, 8000, 4000, 2000, 800, 300];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urge {
    NearlyFull,
    Overflowed,
    /// The user asked.
    Wished,
}

pub struct Plan {
    /// With the summary of the last one.
    pub compaction: Compaction,
    /// What is to be summarised.
    pub record: Vec<Message>,
    pub summary_tokens: u64,
    pub drops_a_skill: bool,
}

pub fn threshold(window: u64) -> u64 {
    window - (window / 5).min(MAX_RESERVE)
}

impl Plan {
    /// `None` if there is nothing to free, and the request may yet fit.
    pub fn new(context: &Context, window: Option<u64>, urge: Urge) -> Result<Option<Self>, String> {
        let (window, kept) = (window.unwrap_or(UNKNOWN_WINDOW), &context.keepsakes);
        let of_kind = |kind| kept.items.iter().filter(move |item| item.kind == kind);
        let fixed = context.setup.as_deref().map_or(0, tokens::of_setup) + of_kind(Kind::Guide).map(size).sum::<u64>();
        // Where the provider counts more tokens than we guess, everything must be that much smaller.
        let usable = threshold(window) * context.estimate.max(1) / context.tokens.max(context.estimate).max(1);
        let room = usable.checked_sub(fixed).filter(|room| *room >= MIN_ROOM).ok_or_else(|| {
            format!("the instructions and tools alone take about {fixed} of the model's {window} tokens. Shorten them (see `magi context`), or choose a larger model.")
        })?;

        let first = usize::from(kept.summary.is_some());
        let is_one_prompt = context.steps.len() <= 1
            && !context.messages.iter().any(|message| matches!(message, Message::Assistant(_)));
        let (cut, kept_from, piece_bytes) = tail(context, (room / 4).min(MAX_TAIL), urge == Urge::Wished);
        let (record, is_prompt_last) =
            (context.messages[first.min(cut)..cut].to_vec(), matches!(context.messages.last(), Some(Message::User(_))));
        let newest = context.messages[cut..].iter().map(tokens::of_message).sum::<u64>();
        if is_prompt_last && piece_bytes.is_none() && (newest > room * 3 / 4 || is_one_prompt && record.is_empty()) {
            return match urge {
                Urge::Wished => Err("there is nothing to compact yet".to_owned()),
                Urge::NearlyFull if context.tokens < window => Ok(None),
                _ => Err(format!(
                    "the prompt is too large for a window of {window} tokens. /undo gives it back; attach less, or choose a larger model."
                )),
            };
        }
        if record.is_empty() && urge == Urge::Wished {
            return Err("there is nothing to compact yet".to_owned());
        }

        let spare = room.saturating_sub(if piece_bytes.is_some() { room / 4 } else { newest });
        let earlier = |kind| of_kind(kind).filter(|item| item.index < kept_from).collect::<Vec<_>>();
        let (skills, left) = newest_that_fit(earlier(Kind::Skill), spare / 3, u64::MAX);
        let drops_a_skill = skills.len() < earlier(Kind::Skill).len();
        let for_requests = (spare / 4 + left / 2).min(MAX_REQUESTS);
        let mut requests = earlier(Kind::Request);
        // The first request usually holds the task, and is the last to go.
        let each = if requests.len() > 1 { for_requests / 2 } else { for_requests };
        let first_to_last = requests.len().min(1);
        requests.rotate_left(first_to_last);
        let (requests, _) = newest_that_fit(requests, for_requests, each);
        let request_bytes = requests
            .iter()
            .filter(|item| size(item) > each)
            .map(|item| (item.text.len() as u64 * each / size(item)) as usize)
            .min();
        let mut pinned: Vec<_> =
            skills.iter().chain(&requests).chain(&earlier(Kind::Plan)).map(|item| item.index).collect();
        pinned.sort_unstable();
        pinned.dedup();

        let mut for_names = spare / 10;
        let fits =
            |name: &String| for_names.checked_sub(tokens::of_text(name) + 1).map(|left| for_names = left).is_some();
        let compaction = Compaction {
            summary: kept.summary.clone().unwrap_or_default(),
            kept_from,
            pinned,
            piece_bytes,
            request_bytes: request_bytes.unwrap_or(u32::MAX as usize),
            changed_files: kept.named_files().into_iter().take_while(fits).collect(),
            usage: context.usage,
            tokens_before: context.tokens,
        };
        Ok(Some(Self { compaction, record, summary_tokens: (spare / 5).min(MAX_SUMMARY), drops_a_skill }))
    }
}

fn size(item: &Keepsake) -> u64 {
    tokens::of_text(&item.text) + 10
}

/// With what is left of the budget. No item counts for more than `each`.
fn newest_that_fit(items: Vec<&Keepsake>, mut budget: u64, each: u64) -> (Vec<&Keepsake>, u64) {
    let fitting = items
        .into_iter()
        .rev()
        .filter(|item| budget.checked_sub(size(item).min(each)).map(|left| budget = left).is_some())
        .collect();
    (fitting, budget)
}

/// Where the latest steps start among the messages and in the log, and what their texts must be cut to. A step is a
/// prompt, or a reply with its results, so no call is parted from its result.
fn tail(context: &Context, budget: u64, is_last_only: bool) -> (usize, usize, Option<usize>) {
    let size = |from: usize, to: usize, limit| {
        let shrunk = |message: &Message| match message {
            Message::Assistant(reply) => Message::Assistant(Arc::new(shrunk_reply(reply, limit))),
            Message::Tool(result) => Message::Tool(shrunk_result(result, limit)),
            Message::User(_) => message.clone(),
        };
        context.messages[from..to].iter().map(|message| tokens::of_message(&shrunk(message))).sum::<u64>()
    };
    let (end, mut used) = (context.messages.len(), 0);
    let ends = [end].into_iter().chain(context.steps.iter().rev().map(|step| step.message));
    let fitting = context.steps.iter().rev().zip(ends).take(if is_last_only { 1 } else { usize::MAX }).take_while(
        |(step, to)| {
            used += size(step.message, *to, None);
            used <= budget
        },
    );
    match (fitting.last(), context.steps.last()) {
        (Some((step, _)), _) => (step.message, step.index, None),
        // What the user has just said is never cut.
        (None, Some(last)) if matches!(context.messages[last.message], Message::User(_)) => {
            (last.message, last.index, None)
        }
        (None, Some(last)) => {
            match PIECE_BYTES.into_iter().find(|limit| size(last.message, end, Some(*limit)) <= budget) {
                Some(limit) => (last.message, last.index, Some(limit)),
                None => (end, context.next_index, Some(0)),
            }
        }
        (None, None) => (end, context.next_index, Some(0)),
    }
}
