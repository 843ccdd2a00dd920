use std::sync::Arc;

use ports::{Detail, Exit, ShellRun, Timestamp, ToolCall, ToolResult};
use serde_json::Value;

use crate::{call_title, safe_line};

const TAIL_BYTES: usize = 8 << 10;

/// A call by the model, or the user's own command.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The user's own command has none.
    pub id: Option<String>,
    pub tool: String,
    pub title: String,
    /// All of a command, of which the title may have only the start.
    pub script: Option<String>,
    pub state: CallState,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallState {
    Waiting,
    /// `lines` holds the newest finished lines of its output.
    Running {
        since: Timestamp,
        lines: String,
        partial: String,
    },
    Done(Arc<ToolResult>),
}

impl Call {
    pub(super) fn of_model(call: &ToolCall) -> Self {
        let arguments = (call.tool == "bash").then(|| serde_json::from_str::<Value>(&call.arguments).ok()).flatten();
        let script = arguments.and_then(|arguments| Some(arguments["command"].as_str()?.to_owned()));
        Self {
            id: Some(call.id.clone()),
            tool: call.tool.clone(),
            title: call_title(call),
            script,
            state: CallState::Waiting,
        }
    }

    pub(super) fn of_user(command: &str) -> Self {
        let (title, script) = (format!("! {}", safe_line(command)), Some(command.to_owned()));
        Self { id: None, tool: "bash".to_owned(), title, script, state: CallState::Waiting }
    }

    pub fn only_reads(&self) -> bool {
        matches!(self.tool.as_str(), "read" | "grep" | "find")
    }

    pub fn result(&self) -> Option<&ToolResult> {
        if let CallState::Done(result) = &self.state { Some(result) } else { None }
    }

    pub(super) fn awaits(&self, id: Option<&str>) -> bool {
        self.id.as_deref() == id && self.result().is_none()
    }

    pub(super) fn start(&mut self, since: Timestamp) {
        self.state = CallState::Running { since, lines: String::new(), partial: String::new() };
    }

    pub(super) fn print(&mut self, more: &str, unfinished: &str) {
        if let CallState::Running { lines, partial, .. } = &mut self.state {
            lines.push_str(more);
            lines.drain(..lines.ceil_char_boundary(lines.len().saturating_sub(TAIL_BYTES)));
            unfinished.clone_into(partial);
        }
    }

    pub(super) fn finish(&mut self, result: Arc<ToolResult>) {
        self.state = CallState::Done(result);
    }

    pub(super) fn finish_run(&mut self, run: &ShellRun) {
        if !run.shared {
            self.title.insert(0, '!');
        }
        self.finish(Arc::new(ToolResult {
            success: run.exit == Exit::Code(0),
            content: run.output.clone(),
            elapsed_ms: run.elapsed_ms,
            detail: Some(Detail::Command { exit: run.exit }),
            ..ToolResult::default()
        }));
    }
}
