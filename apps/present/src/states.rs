//! Where things stand, each in a few words.

use std::process::ExitCode;

use ports::{ErrorKind, LiveState, McpReport, McpState, StepState};

use crate::count;

pub fn live_word(state: LiveState) -> &'static str {
    match state {
        LiveState::Waiting => "waiting for you",
        LiveState::Working => "working",
        LiveState::Done => "done",
    }
}

pub fn mcp_state(report: &McpReport) -> String {
    match &report.state {
        McpState::Ready => format!("ready, {}", count(report.tools.len(), "tool")),
        McpState::Starting => "has not answered yet".to_owned(),
        McpState::Disabled => "disabled".to_owned(),
        McpState::Failed { cause } => format!("failed: {cause}"),
    }
}

pub fn step_mark(state: StepState) -> &'static str {
    match state {
        StepState::Pending => "[ ] ",
        StepState::InProgress => "[>] ",
        StepState::Completed => "[x] ",
    }
}

/// 2 is for what the user can mend before trying again.
pub fn exit_code(kind: ErrorKind) -> ExitCode {
    ExitCode::from(if matches!(kind, ErrorKind::Usage | ErrorKind::NoProvider) { 2 } else { 1 })
}
