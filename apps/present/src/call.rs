//! A tool call and its result, each in a few words.

use ports::{Detail, Exit, ToolCall, ToolResult};
use serde_json::Value;

use crate::{duration, safe_line};

const MAX_TITLE_BYTES: usize = 400;

/// Such as `read src/cart.py`. A command stands alone, after a `$`.
pub fn call_title(call: &ToolCall) -> String {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let text = |key: &str| arguments[key].as_str().unwrap_or_default();
    let title = match call.tool.as_str() {
        "bash" => format!("$ {}", text("command")),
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
        None => duration(result.elapsed_ms),
    }
}

pub fn exit_summary(exit: Exit, elapsed_ms: u64) -> String {
    let time = duration(elapsed_ms);
    match exit {
        Exit::Code(0) => time,
        Exit::Code(code) => format!("exit {code}, {time}"),
        Exit::Signal(signal) => format!("signal {signal}, {time}"),
        Exit::TimedOut => format!("timed out, {time}"),
        Exit::Interrupted => format!("interrupted, {time}"),
    }
}
