//! Gets one reply from the model, through whatever failures may pass.

mod retry;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, StreamExt, select_biased};
use ports::{
    AssistantMessage, Dropped, Entry, Event, Fault, Message, ModelEvent, ModelRequest, ModelStream, Origin, Part,
    ProviderError, Stop,
};

use super::{Halt, Turn};
use crate::compaction;
use crate::history::Context;
use retry::{MAX_ATTEMPTS, Next, Retries};

impl Turn {
    /// Asks, and records the reply. An interrupt keeps what was said so far.
    pub(super) async fn ask(&mut self) -> Result<Arc<AssistantMessage>, Halt> {
        let (session, cancel) = (&self.session.clone(), self.cancel.clone());
        let (mut retries, mut dropped) = (Retries::default(), None);
        let mut reply = loop {
            let mut said = self.blank_reply();
            let error = match cancel.guard(async { self.listen(self.send(dropped), &mut said).await }).await {
                Some(Ok(reply)) => break reply,
                Some(Err(error)) => error,
                None if said.parts.is_empty() => return Err(Halt::Interrupted),
                None => break said,
            };
            match session.journal.context(|context| retries.after(&error, context, dropped)) {
                Next::Wait(wait) => self.back_off(retries.attempt(), wait, &error).await?,
                Next::Compact(refusals) => {
                    let compacting = compaction::after_overflow(session, &self.model, refusals);
                    let explained =
                        |cause| format!("the request was refused as too long ({}), and {cause}", error.message);
                    self.unless_interrupted(compacting.map(|compacted| compacted.map_err(explained))).await?
                }
                Next::Without(what) => dropped = Some(what),
                Next::GiveUp => {
                    if error.fault == Fault::BadKey {
                        session.config().models.forget_key(&self.model.spec.id.provider);
                    }
                    self.fall_back(&error).await?;
                    retries = Retries::default();
                }
            }
        };
        // Only now is it certain that this was what the provider objected to.
        if let Some(what) = dropped {
            session.journal.record(Entry::Dropped { what })?;
        }
        session.journal.context(|context| make_ids_unique(&mut reply, context));
        let reply = Arc::new(AssistantMessage { usage: self.model.priced(reply.usage), ..reply });
        session.journal.record(Entry::Assistant(reply.clone()))?;
        session.count(reply.usage);
        Ok(reply)
    }

    /// Hands the rest of the turn to the fallback model, if there is one and the failure is the provider's own.
    async fn fall_back(&mut self, error: &ProviderError) -> Result<(), Halt> {
        let (config, failure) = (self.session.config(), retry::explain(error, &self.model));
        let is_outage =
            matches!(error.fault, Fault::Unreachable | Fault::Transient | Fault::RateLimited | Fault::NoCredit);
        let Some(id) = config.settings.fallback_model.as_ref().filter(|_| is_outage) else {
            return Err(Halt::Failed(failure));
        };
        match self.cancel.guard(config.models.prepare(id, None)).await.ok_or(Halt::Interrupted)? {
            Ok(fallback) if fallback.spec.id == self.model.spec.id => Err(Halt::Failed(failure)),
            Ok(fallback) => {
                let text = format!(
                    "{} failed: {}. {id} takes over for this turn.",
                    self.model.spec.id,
                    error.message.trim_end_matches('.')
                );
                self.session.hub.publish(Event::Notice { level: ports::Level::Warning, text });
                // What the last attempt said is void.
                self.model = fallback;
                self.back_off(1, Duration::ZERO, error).await
            }
            Err(problem) => Err(Halt::Failed(format!("{failure} The fallback model cannot be used: {problem}"))),
        }
    }

    fn send(&self, dropped: Option<Dropped>) -> ModelStream {
        let (provider, journal) = (self.session.outside.providers.connect(&self.model.spec), &self.session.journal);
        journal.context(|context| {
            let stripped: Option<Vec<Message>> = dropped.map(|what| context.without(what));
            let setup = context.setup.as_ref().expect("a turn begins by recording its setup");
            provider.ask(ModelRequest {
                session: &journal.id,
                setup,
                messages: stripped.as_ref().unwrap_or(&context.messages),
            })
        })
    }

    async fn listen(
        &self,
        mut stream: ModelStream,
        said: &mut AssistantMessage,
    ) -> Result<AssistantMessage, ProviderError> {
        let (clock, hub) = (&self.session.outside.clock, &self.session.hub);
        let limit = self.session.config().settings.stream.idle_timeout.duration();
        // One timer that is pushed back when it fires costs less than a new one for each delta.
        let (mut heard, mut timer) = (clock.uptime(), clock.sleep(limit).fuse());
        loop {
            let event = select_biased! {
                event = stream.next().fuse() => event,
                () = timer => {
                    let Some(left) = (heard + limit).checked_sub(clock.uptime()).filter(|left| !left.is_zero()) else {
                        let message = format!("no progress for {limit:?} (`stream.idle_timeout` sets this limit)");
                        return Err(ProviderError::new(Fault::Transient, message));
                    };
                    timer = clock.sleep(left).fuse();
                    continue;
                }
            };
            heard = clock.uptime();
            match event.unwrap_or_else(|| Err(ProviderError::new(Fault::Transient, "the stream ended early")))? {
                ModelEvent::Text(text) => {
                    extend(&mut said.parts, Part::Text { text: text.clone(), native: None });
                    hub.publish(Event::TextDelta { text });
                }
                ModelEvent::Reasoning(text) => {
                    extend(&mut said.parts, Part::Reasoning { text: text.clone(), native: None });
                    hub.publish(Event::ReasoningDelta { text });
                }
                ModelEvent::CallStarted(tool) => hub.publish(Event::CallStarted { tool }),
                ModelEvent::Progress => {}
                ModelEvent::Done(reply) => return Ok(reply),
            }
        }
    }

    async fn back_off(&self, attempt: u32, wait: Duration, error: &ProviderError) -> Result<(), Halt> {
        let clock = &self.session.outside.clock;
        self.session.hub.publish(Event::Retrying {
            attempt,
            max_attempts: MAX_ATTEMPTS,
            wait_ms: wait.as_millis() as u64,
            at: clock.now().after(wait),
            reason: error.message.clone(),
        });
        self.cancel.guard(clock.sleep(wait)).await.ok_or(Halt::Interrupted)
    }

    fn blank_reply(&self) -> AssistantMessage {
        let origin = Origin { model: self.model.spec.id.clone(), api: self.model.spec.endpoint.api };
        AssistantMessage { origin, stop: Stop::Interrupted, ..AssistantMessage::default() }
    }
}

fn extend(parts: &mut Vec<Part>, piece: Part) {
    match (parts.last_mut(), piece) {
        (Some(Part::Text { text, .. }), Part::Text { text: more, .. })
        | (Some(Part::Reasoning { text, .. }), Part::Reasoning { text: more, .. }) => text.push_str(&more),
        (_, piece) => parts.push(piece),
    }
}

/// Some servers give no ids, or the same one to every call. Results pair with calls by id.
fn make_ids_unique(reply: &mut AssistantMessage, context: &Context) {
    let (mut taken, mut invented) = (HashSet::new(), (context.known.call_ids.len()..).map(|n| format!("call{n:05}")));
    for part in &mut reply.parts {
        let Part::Call(call) = part else { continue };
        let is_free = |id: &String| !id.is_empty() && !context.known.call_ids.contains(id) && !taken.contains(id);
        if !is_free(&call.id) {
            call.id = invented.find(is_free).unwrap_or_default();
        }
        taken.insert(call.id.clone());
    }
}
