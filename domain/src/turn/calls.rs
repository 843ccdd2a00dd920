//! Runs the calls of one reply: reads and subagents side by side, changes in order, and results in the order of the calls.

use std::path::PathBuf;
use std::sync::Arc;

use futures::{StreamExt, stream};
use ports::{AssistantMessage, Entry, Event, Stop, StoreError, ToolCall, ToolResult};
use serde_json::{Value, json};

use super::{Halt, Turn};
use crate::history::unfinished;
use crate::hooks::{self, Moment};
use crate::session::Session;
use crate::tools::{Call, Company, Output, Request};

const MAX_PARALLEL: usize = 16;

type Parsed<'a> = (&'a ToolCall, Result<Request, String>);

impl Turn {
    pub(super) async fn run_calls(&mut self, reply: &AssistantMessage) -> Result<(), Halt> {
        let session = self.session.clone();
        let learning = self.session.outside.blocking(move |_| session.learn_secrets());
        // After a crash, the log must show every call that may have had an effect.
        self.session.journal.sync().await?;
        learning.await;
        let last = reply.calls().count() - 1;
        let parse = |(index, call)| (call, Request::parse(call, reply.stop == Stop::Length && index == last));
        let parsed: Vec<Parsed<'_>> = reply.calls().enumerate().map(parse).collect();
        let paths = parsed.iter().filter_map(|(_, request)| request.as_ref().ok()?.path());
        let touched: Vec<PathBuf> = paths.map(|path| self.session.project.locate(path)).collect();

        let mut waiting = parsed.into_iter().peekable();
        while let Some(first) = waiting.next().filter(|_| !self.cancel.is_cancelled()) {
            let mut batch = vec![first];
            while let Some(next) = waiting.next_if(|next| may_join(&batch, next)) {
                batch.push(next);
            }
            let running: Vec<_> =
                batch.into_iter().map(|parsed| run_one(&self.session, &self.cancel, parsed)).collect();
            let mut results = stream::iter(running).buffered(MAX_PARALLEL);
            while let Some((call, mut result)) = results.next().await {
                self.repeats.observe(call, &mut result);
                self.session.journal.record(Entry::ToolResult(Arc::new(result)))?;
                if call.tool == "plan" {
                    self.session.report_context();
                }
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

fn company((_, request): &Parsed<'_>) -> Option<Company> {
    request.as_ref().map_or(Some(Company::Reads), Request::company)
}

fn may_join(batch: &[Parsed<'_>], next: &Parsed<'_>) -> bool {
    // A later window of a file builds on what the earlier one showed.
    let is_same_file = |(_, earlier): &Parsed<'_>| match (earlier, &next.1) {
        (Ok(earlier @ Request::Read(_)), Ok(later @ Request::Read(_))) => earlier.path() == later.path(),
        _ => false,
    };
    company(next).is_some() && company(next) == company(&batch[0]) && !batch.iter().any(is_same_file)
}

async fn between_hooks(call: &Call<'_>, written: &ToolCall, request: Request) -> Output {
    let (session, (tool, arguments)) = (call.session, request.subject(written));
    if !session.may_use(&tool) {
        return Output::failure(format!("This subagent does not have the tool `{tool}`."));
    }
    let facts = || json!({"tool": tool, "arguments": serde_json::from_str::<Value>(&arguments).unwrap_or(json!({}))});
    let before = hooks::run(session, Moment::BeforeTool(&tool), facts, call.cancel).await;
    if let Some(reason) = before.objection {
        return Output::failure(format!("A hook of the user's blocked this call: {reason}"));
    }
    let mut output = request.run(call).await;
    let with_result = || {
        let mut facts = facts();
        facts["result"] = json!({"success": !output.is_failure, "content": output.content});
        facts
    };
    let after = hooks::run(session, Moment::AfterTool(&tool), with_result, call.cancel).await;
    for context in before.context.iter().chain(&after.context) {
        output.content.extend(["\nA hook adds: ", context]);
    }
    if let Some(reason) = after.objection {
        output.content.extend(["\nThe call ran, but a hook objects: ", &reason]);
        output.is_failure = true;
    }
    output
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
        Ok(request) => between_hooks(&Call { session, id: &call.id, cancel }, call, request).await,
        Err(problem) => Output::failure(problem),
    };
    let elapsed_ms = outside.millis_since(started);
    (
        call,
        ToolResult { call_id, tool: call.tool.clone(), success: !is_failure, content, image, elapsed_ms, detail, view },
    )
}
