//! Where things stand, each in a few words.

use ports::{LiveState, McpReport, McpState, StepState};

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
