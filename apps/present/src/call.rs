//! A tool call and its result, each in a few words.

use ports::{Detail, Event, Exit, StepState, ToolCall, ToolResult};
use serde_json::Value;

use crate::{duration, safe_line};

const MAX_TITLE_BYTES: usize = 400;

/// What a subagent is doing, as a line of output, with the call that started it.
pub fn subagent_progress(event: &Event) -> Option<(&str, String)> {
    match event {
        Event::SubagentCalled { call_id, call } => Some((call_id, call_title(call) + "\n")),
        Event::SubagentRetrying { call_id, reason } => Some((call_id, format!("retrying: {}\n", safe_line(reason)))),
        _ => None,
    }
}

/// Such as `read src/cart.py`. A command stands alone, after a `$`.
pub fn call_title(call: &ToolCall) -> String {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let text = |key: &str| arguments[key].as_str().unwrap_or_default();
    let title = match call.tool.as_str() {
        "bash" => format!("$ {}{}", text("command"), if arguments["background"] == true { " &" } else { "" }),
        "job" => format!("job {} {}", arguments["id"], text("action")),
        "plan" => "plan".to_owned(),
        "subagent" if text("profile").is_empty() => format!("subagent: {}", text("task")),
        "subagent" => format!("subagent {}: {}", text("profile"), text("task")),
        "web_fetch" => format!("fetch {}", text("url")),
        "mcp_search" => format!("mcp_search {}", text("query")),
        "mcp_call" => {
            format!("{} {}", text("tool"), arguments.get("arguments").map_or_default(Value::to_string))
        }
        tool @ ("grep" | "find") if !text("path").is_empty() => {
            format!("{tool} {} in {}", text("pattern"), text("path"))
        }
        tool @ ("grep" | "find") => format!("{tool} {}", text("pattern")),
        "read" if arguments["offset"].is_u64() => format!("read {}:{}", text("path"), arguments["offset"]),
        tool @ ("read" | "write" | "edit") => format!("{tool} {}", text("path")),
        "skill" => format!("skill {} {}", text("name"), text("file")),
        tool => format!("{tool} {}", call.arguments),
    };
    let kept = &title[..title.floor_char_boundary(MAX_TITLE_BYTES)];
    safe_line(kept.trim_end()) + if kept.len() < title.len() { "…" } else { "" }
}

/// Such as `+1 -1`, or `exit 1, 5.0s`.
pub fn result_summary(result: &ToolResult) -> String {
    match &result.detail {
        Some(Detail::Change { added, removed, .. }) => format!("+{added} -{removed}"),
        Some(Detail::Command { exit }) => exit_summary(*exit, result.elapsed_ms),
        Some(Detail::Plan { steps }) => {
            format!(
                "{} of {} done",
                steps.iter().filter(|step| step.state == StepState::Completed).count(),
                steps.len()
            )
        }
        Some(Detail::Subagent { .. }) | None => duration(result.elapsed_ms),
    }
}

pub fn exit_summary(exit: Exit, elapsed_ms: u64) -> String {
    if exit == Exit::Code(0) {
        duration(elapsed_ms)
    } else {
        format!("{}, {}", describe_exit(exit), duration(elapsed_ms))
    }
}

pub fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exit {code}"),
        Exit::Signal(signal) => format!("signal {signal}"),
        Exit::TimedOut => "timed out".to_owned(),
        Exit::Interrupted => "interrupted".to_owned(),
    }
}
