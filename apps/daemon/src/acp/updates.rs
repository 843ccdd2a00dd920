//! The engine's events as the protocol's session updates.

use std::path::PathBuf;

use ports::{Approval, Detail, Entry, Event, Level, Part, Subject, ToolCall, ToolResult};
use present::{LineKind, call_title, diff_lines, subagent_progress};
use serde_json::{Value, json};

pub struct Translator {
    /// Where relative paths start.
    folder: PathBuf,
    /// Those of the last reply.
    calls: Vec<ToolCall>,
}

fn chunk(kind: &str, text: &str) -> Value {
    json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}})
}

fn plain(text: &str) -> Value {
    json!({"type": "content", "content": {"type": "text", "text": text}})
}

fn plan(result: &ToolResult) -> Option<Value> {
    let Some(Detail::Plan { steps }) = &result.detail else { return None };
    let entries = steps.iter().map(|step| json!({"content": step.text, "priority": "medium", "status": step.state}));
    Some(json!({"sessionUpdate": "plan", "entries": entries.collect::<Value>()}))
}

impl Translator {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, calls: Vec::new() }
    }

    pub fn live(&mut self, event: &Event) -> Vec<Value> {
        match event {
            Event::TextDelta { text } => vec![chunk("agent_message_chunk", text)],
            Event::ReasoningDelta { text } => vec![chunk("agent_thought_chunk", text)],
            // What has been streamed cannot be taken back.
            Event::Retrying { reason, .. } => {
                vec![chunk("agent_message_chunk", &format!("\n\n({reason}; starting this reply again)\n\n"))]
            }
            Event::Notice { level: Level::Warning, text } => {
                vec![chunk("agent_message_chunk", &format!("({text})\n\n"))]
            }
            Event::ToolStarted { call_id, .. } => {
                vec![json!({"sessionUpdate": "tool_call_update", "toolCallId": call_id, "status": "in_progress"})]
            }
            _ if let Some((call_id, line)) = subagent_progress(event) => {
                vec![json!({"sessionUpdate": "tool_call_update", "toolCallId": call_id, "content": [plain(&line)]})]
            }
            Event::Entry(Entry::Assistant(reply)) => {
                self.calls = reply.calls().cloned().collect();
                self.calls.iter().map(|call| self.call(call)).collect()
            }
            Event::Entry(Entry::ToolResult(result)) => [self.result(result)].into_iter().chain(plan(result)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn stored(&mut self, entry: &Entry) -> Vec<Value> {
        let said = |part: &Part| match part {
            Part::Text { text, .. } => Some(chunk("agent_message_chunk", text)),
            Part::Reasoning { text, .. } => Some(chunk("agent_thought_chunk", text)),
            Part::Call(_) => None,
        };
        let words = match entry {
            Entry::User(message) => vec![chunk("user_message_chunk", &message.text)],
            Entry::Assistant(reply) => reply.parts.iter().filter_map(said).collect(),
            _ => Vec::new(),
        };
        [words, self.live(&Event::Entry(entry.clone()))].concat()
    }

    pub fn approval(&self, approval: &Approval) -> Value {
        let mut content = vec![plain(&format!(
            "magi asks because {}. {}",
            approval.cause,
            approval.reason.as_deref().unwrap_or_default()
        ))];
        match &approval.subject {
            Subject::Command { script } => content.push(plain(script)),
            Subject::Change { path, diff } => content.extend(self.diffs(path, diff)),
            Subject::Tool { name, arguments } => content.push(plain(&format!("{name} {arguments}"))),
            Subject::Read { path } | Subject::Fetch { url: path } => content.push(plain(path)),
        }
        let mut update = self
            .calls
            .iter()
            // A subagent's question stands under the call that started it.
            .find(|call| {
                approval.call_id.strip_prefix(&call.id).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            })
            .map_or(json!({"toolCallId": approval.call_id}), |call| self.call(call));
        update["content"] = content.into();
        update
    }

    fn call(&self, call: &ToolCall) -> Value {
        let input: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let kind = match call.tool.as_str() {
            "read" | "skill" => "read",
            "write" | "edit" => "edit",
            "grep" | "find" => "search",
            "bash" | "job" => "execute",
            "web_fetch" => "fetch",
            "plan" => "think",
            _ => "other",
        };
        let locations: Vec<_> =
            input["path"].as_str().map(|path| json!({"path": self.absolute(path)})).into_iter().collect();
        json!({"sessionUpdate": "tool_call", "toolCallId": call.id, "title": call_title(call), "kind": kind, "status": "pending", "rawInput": input, "locations": locations})
    }

    fn result(&self, result: &ToolResult) -> Value {
        let content = match &result.detail {
            Some(Detail::Change { path, diff, .. }) => self.diffs(path, diff),
            _ => vec![plain(&result.content)],
        };
        json!({"sessionUpdate": "tool_call_update", "toolCallId": result.call_id, "status": if result.success { "completed" } else { "failed" }, "content": content})
    }

    /// One for each hunk.
    fn diffs(&self, path: &str, hunks: &str) -> Vec<Value> {
        let lines: Vec<_> = diff_lines(hunks).collect();
        let diff = |hunk: &[present::DiffLine<'_>]| {
            let side = |own| {
                hunk.iter()
                    .filter(|line| line.kind == own || line.kind == LineKind::Context)
                    .flat_map(|line| [line.text, "\n"])
                    .collect::<String>()
            };
            json!({"type": "diff", "path": self.absolute(path), "oldText": side(LineKind::Removed), "newText": side(LineKind::Added)})
        };
        lines.split(|line| line.kind == LineKind::Hunk).filter(|hunk| !hunk.is_empty()).map(diff).collect()
    }

    fn absolute(&self, path: &str) -> String {
        self.folder.join(path).display().to_string()
    }
}
