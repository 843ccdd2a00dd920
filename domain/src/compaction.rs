//! Makes room in the model's window. The log keeps everything: a compaction only says what still counts.

mod plan;
mod summarise;

use std::sync::{Arc, Mutex};

use ports::{Entry, Event, ModelId};

use crate::models::Model;
use crate::outside::lock;
use crate::session::Session;
pub use plan::Urge;
use plan::{Plan, threshold};

/// No model has a smaller window than this, so until then nobody need be asked for theirs.
const SMALLEST_WINDOW: u64 = 3000;

/// What has been learned of the window of the model in use.
#[derive(Default)]
pub struct Window(Mutex<Learned>);

#[derive(Default)]
struct Learned {
    model: Option<ModelId>,
    was_asked: bool,
    of_server: Option<u64>,
    /// Less than a request that overflowed.
    ceiling: Option<u64>,
}

impl Window {
    fn learned<T>(&self, model: &ModelId, look: impl FnOnce(&mut Learned) -> T) -> T {
        let mut learned = lock(&self.0);
        if learned.model.as_ref() != Some(model) {
            *learned = Learned { model: Some(model.clone()), ..Learned::default() };
        }
        look(&mut learned)
    }

    pub fn of(&self, model: &ModelId, stated: Option<u64>) -> Option<u64> {
        self.learned(model, |learned| stated.or(learned.of_server).into_iter().chain(learned.ceiling).min())
    }
}

/// Compacts if the next request would come near the end of the window. The error is for the user.
pub async fn make_room(session: &Arc<Session>, model: &Model) -> Result<(), String> {
    let (id, size) = (&model.spec.id, session.journal.context(|context| context.tokens));
    if size > SMALLEST_WINDOW
        && model.facts.context_window.is_none()
        && !session.model.window.learned(id, |learned| learned.was_asked)
    {
        // A local server may drop the start of a long request in silence, so it must be asked.
        let found = session.config().models.window_of(model).await;
        let has_answered = session.journal.context(|context| context.usage.input > 0 || context.steps.len() > 1);
        session
            .model
            .window
            .learned(id, |learned| (learned.of_server, learned.was_asked) = (found, found.is_some() || has_answered));
        session.hub.update(|status| status.context_window = found);
    }
    match session.model.window.of(id, model.facts.context_window) {
        Some(window) if size > threshold(window) => compact(session, model, Urge::NearlyFull, "").await,
        _ => Ok(()),
    }
}

/// The provider has refused the request as too long. Each refusal in a row lowers the aim further.
pub async fn after_overflow(session: &Arc<Session>, model: &Model, refusals: u32) -> Result<(), String> {
    let (size, has_images) = session.journal.context(|context| (context.tokens, context.has_images()));
    let ceiling = if refusals == 1 { size * 9 / 10 } else { size * 3 / 4 };
    let earlier = session.model.window.learned(&model.spec.id, |learned| learned.ceiling.replace(ceiling));
    let compacted = compact(session, model, Urge::Overflowed, "").await;
    // Images can pass a limit on bytes, which says nothing of the window. Nor does a limit that nothing fits under.
    if has_images || compacted.is_err() {
        session.model.window.learned(&model.spec.id, |learned| learned.ceiling = earlier);
    }
    compacted
}

pub async fn compact(session: &Arc<Session>, model: &Model, urge: Urge, focus: &str) -> Result<(), String> {
    let window = session.model.window.of(&model.spec.id, model.facts.context_window);
    let planned = session.journal.context(|context| Plan::new(context, window, urge))?;
    let Some(Plan { mut compaction, record, summary_tokens, drops_a_skill }) = planned else { return Ok(()) };
    if !record.is_empty() {
        session.hub.publish(Event::Compacting);
        let summary = summarise::Summary { session, model, window, earlier: compaction.summary, focus, summary_tokens };
        compaction.summary = summary.write(&record).await.map_err(|cause| {
            format!("the conversation could not be compacted: {cause}. Nothing is lost: try /compact again, or set `compaction.model`.")
        })?;
    }
    if drops_a_skill {
        compaction.summary +=
            "\n\nA skill that you had loaded no longer fits here. Load it again if the work still needs it.";
        session.hub.warn("a loaded skill is too large to keep through the compaction. The model was told to load it again if need be");
    }
    compaction.usage = session.journal.context(|context| context.usage);
    session.journal.record_compaction(Entry::Compacted(Arc::new(compaction))).map_err(|error| error.to_string())?;
    session.report_context();
    Ok(())
}

#[cfg(test)]
mod tests;
