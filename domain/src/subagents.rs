//! The `subagent` tool: a task in a session of its own, under its parent's permissions and checkpoint.

mod profiles;

use std::sync::Arc;

use async_lock::Semaphore;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, select_biased};
use ports::{Cancel, Detail, Entry, Event, Level, Message, Outcome, Setup, UserMessage};
use serde::Deserialize;

use crate::session::{Session, Wish};
use crate::tools::{self, Call, INTERRUPTED, Output};
pub use profiles::{Profile, Profiles};

const ROLE: &str = "\n# Your role\nAnother agent has handed you one task. Nobody can answer questions. Your last message \
is all that it will see, so make that a full report: what you found or changed, with paths, and what is uncertain.\n";
/// Only the main agent has these.
const WITHHELD: [&str; 2] = ["subagent", "plan"];

pub struct Subagents {
    pub profiles: Profiles,
    places: Semaphore,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    task: String,
    profile: Option<String>,
}

impl Subagents {
    pub fn new(profiles: Profiles, max_running: usize) -> Self {
        Self { profiles, places: Semaphore::new(max_running) }
    }
}

pub fn allows(profile: &Profile, tool: &str) -> bool {
    !WITHHELD.contains(&tool) && profile.allows(tool)
}

pub async fn run(call: &Call<'_>, Arguments { task, profile }: Arguments) -> Result<Output, String> {
    let (parent, subagents) = (call.session, &call.session.family.subagents);
    if task.trim().is_empty() {
        return Err("`task` is empty.".to_owned());
    }
    let profile = profile.filter(|name| !name.is_empty()).map(|name| subagents.profiles.named(&name)).transpose()?;
    let mut profile = profile.cloned().unwrap_or_default();
    let provider = parent.hub.status().model.unwrap_or_default().provider;
    if let Some(model) =
        profile.model.take_if(|model| profile.is_from_project && !model.provider.eq_ignore_ascii_case(&provider))
    {
        parent.hub.warn(format!(
            "the project's profile {} may not switch to another provider, so {model} is not used",
            profile.name
        ));
    }
    let _place = call.cancel.guard(subagents.places.acquire()).await.ok_or(INTERRUPTED)?;

    let inherited = parent.journal.context(|context| context.setup.as_deref().cloned()).unwrap_or_default();
    let setup = Setup {
        system: format!("{}{ROLE}{}", inherited.system, profile.prompt),
        tools: inherited.tools.into_iter().filter(|tool| allows(&profile, &tool.name)).collect(),
        ..inherited
    };
    let child = Session::subagent(parent, call.id, profile, setup);
    let outcome = follow(call, &child, task).await;
    let said = child.journal.context(|context| match context.messages.last() {
        Some(Message::Assistant(reply)) => reply.text(),
        _ => String::new(),
    });
    let detail = child.journal.is_stored().then(|| Detail::Subagent { session: child.journal.id.clone() });
    child.close();

    let report = tools::bounded(parent, &said);
    let output = match outcome {
        Outcome::Done if report.is_empty() => Output::text("The subagent finished, and gave no report."),
        Outcome::Done => Output::text(report),
        Outcome::Interrupted => Output::failure("The user interrupted the subagent. What it changed stays changed."),
        Outcome::Failed { message } => Output::failure(format!("The subagent failed: {message}\n{report}").trim_end()),
    };
    Ok(Output { detail, ..output })
}

/// Runs its one turn, and tells the parent's frontends what it does.
async fn follow(call: &Call<'_>, child: &Arc<Session>, task: String) -> Outcome {
    let mut events = child.hub.subscribe().events.fuse();
    let mut working = turn(child.clone(), task, call.cancel.clone()).fuse();
    loop {
        select_biased! {
            numbered = events.select_next_some() => relay(call, numbered.event),
            outcome = working => {
                std::iter::from_fn(|| events.next().now_or_never().flatten()).for_each(|late| relay(call, late.event));
                return outcome;
            }
        }
    }
}

/// Boxed, since a turn holds its calls and this call holds a turn.
fn turn(child: Arc<Session>, task: String, cancel: Cancel) -> BoxFuture<'static, Outcome> {
    Box::pin(async move {
        match child.begin(Wish::Answer(UserMessage { text: task, attachments: Vec::new() }), cancel).await {
            Ok(turn) => turn.run().await,
            Err(error) => Outcome::Failed { message: error.message },
        }
    })
}

fn relay(call: &Call<'_>, event: Event) {
    let (hub, call_id) = (&call.session.hub, || call.id.to_owned());
    match event {
        Event::Entry(Entry::Assistant(reply)) => {
            reply.calls().for_each(|own| hub.publish(Event::SubagentCalled { call_id: call_id(), call: own.clone() }));
        }
        Event::Retrying { reason, .. } => hub.publish(Event::SubagentRetrying { call_id: call_id(), reason }),
        Event::Notice { level: Level::Warning, text } => hub.warn(text),
        _ => {}
    }
}

#[cfg(test)]
mod tests;
