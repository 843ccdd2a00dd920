//! Runs the calls of one reply: reads side by side, changes in order, and results in the order of the calls.

use std::path::PathBuf;
use std::sync::Arc;

use futures::{StreamExt, stream};
use ports::{AssistantMessage, Entry, Event, Stop, StoreError, ToolCall, ToolResult};

use super::{Halt, Turn};
use crate::history::unfinished;
use crate::service::Session;
use crate::tools::{Job, Output, Request};

const MAX_PARALLEL_READS: usize = 16;

type Parsed<'a> = (&'a ToolCall, Result<Request, String>);

impl Turn {
    pub(super) async fn run_calls(&mut self, reply: &AssistantMessage) -> Result<(), Halt> {
        // After a crash, the log must show every call that may have had an effect.
        self.session.journal.sync().await?;
        let last = reply.calls().count() - 1;
        let parse = |(index, call)| (call, Request::parse(call, reply.stop == Stop::Length && index == last));
        let parsed: Vec<Parsed<'_>> = reply.calls().enumerate().map(parse).collect();
        let paths = parsed.iter().filter_map(|(_, request)| request.as_ref().ok()?.path());
        let touched: Vec<PathBuf> = paths.map(|path| self.session.project.locate(path)).collect();

        let mut waiting = parsed.into_iter().peekable();
        while let Some(first) = waiting.next().filter(|_| !self.cancel.is_cancelled()) {
            let mut batch = vec![first];
            if only_reads(&batch[0]) {
                batch.extend(std::iter::from_fn(|| waiting.next_if(only_reads)));
            }
            let running: Vec<_> =
                batch.into_iter().map(|parsed| run_one(&self.session, &self.cancel, parsed)).collect();
            let mut results = stream::iter(running).buffered(MAX_PARALLEL_READS);
            while let Some((call, mut result)) = results.next().await {
                self.repeats.observe(call, &mut result);
                self.session.journal.record(Entry::ToolResult(Arc::new(result)))?;
            }
        }
        if self.cancel.is_cancelled() {
            return Err(Halt::Interrupted);
        }
        self.session.load_guides(touched).await?;
        self.repeats.check().map_err(Halt::Failed)
    }

    /// Every call gets exactly one result, however the turn ends.
    pub(super) fn close_calls(&self) -> Result<(), StoreError> {
        let open = self.session.journal.context(|context| context.open_calls().to_vec());
        open.iter().try_for_each(|call| {
            let mut result = unfinished(call);
            if self.cancel.is_cancelled() {
                "The user interrupted the turn before this call ran."
                    .clone_into(&mut Arc::make_mut(&mut result).content);
            }
            self.session.journal.record(Entry::ToolResult(result))
        })
    }
}

fn only_reads((_, request): &Parsed<'_>) -> bool {
    request.as_ref().map_or(true, Request::only_reads)
}

async fn run_one<'a>(
    session: &Arc<Session>,
    cancel: &ports::Cancel,
    (call, request): Parsed<'a>,
) -> (&'a ToolCall, ToolResult) {
    let (outside, call_id) = (&session.outside, call.id.clone());
    let started = outside.clock.uptime();
    session.hub.publish(Event::ToolStarted { call_id: call_id.clone(), at: outside.clock.now() });
    let Output { content, is_failure, image, detail, view } = match request {
        Ok(request) => request.run(&Job { session, call_id: &call.id, cancel }).await,
        Err(problem) => Output::failure(problem),
    };
    let elapsed_ms = outside.millis_since(started);
    (
        call,
        ToolResult { call_id, tool: call.tool.clone(), success: !is_failure, content, image, elapsed_ms, detail, view },
    )
}
