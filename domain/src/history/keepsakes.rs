//! What outlives a compaction, and how the rest is made smaller.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use ports::{AssistantMessage, Attachment, Compaction, Detail, Entry, Part, PlanStep, ToolCall, ToolResult};
use serde_json::Value;

use crate::prompt::guide_text;
use crate::text::ends;
use crate::tools::plan_text;

const MAX_NAMED_FILES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Guide,
    Skill,
    Request,
    /// Only the last is kept.
    Plan,
}

#[derive(Clone)]
pub struct Keepsake {
    /// The entry's place in the log.
    pub index: usize,
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Keepsakes {
    pub items: Vec<Keepsake>,
    pub changed_files: BTreeSet<String>,
    pub plan: Vec<PlanStep>,
    /// That of the last compaction.
    pub summary: Option<String>,
}

impl Keepsakes {
    pub fn collect(&mut self, index: usize, entry: &Entry) {
        match entry {
            Entry::Guide(guide) => self.add(index, Kind::Guide, guide_text(guide)),
            Entry::User(message) => {
                let mut request = message.text.clone();
                for attachment in &message.attachments {
                    match attachment {
                        Attachment::Skill { text, .. } => {
                            self.add(index, Kind::Skill, format!("<instructions>\n{text}\n</instructions>"))
                        }
                        Attachment::Comments { text, .. } | Attachment::Hook { text } => request.extend(["\n", text]),
                        Attachment::Until { command } => request.extend(["\n[until this passes: ", command, "]"]),
                        Attachment::Schema { schema } => request += &format!("\n[answer in JSON that fits {schema}]"),
                        Attachment::File { name, .. } | Attachment::Image { name, .. } => {
                            request.extend(["\n[attached ", name, "]"])
                        }
                    }
                }
                self.add(index, Kind::Request, request);
            }
            Entry::ToolResult(result) => match &result.detail {
                Some(Detail::Change { path, .. }) => drop(self.changed_files.insert(path.clone())),
                Some(Detail::Plan { steps }) => {
                    self.plan.clone_from(steps);
                    self.items.retain(|item| item.kind != Kind::Plan);
                    self.add(index, Kind::Plan, format!("<plan>\n{}</plan>", plan_text(steps)));
                }
                _ if result.tool == "skill" && result.success => {
                    self.add(index, Kind::Skill, format!("<instructions>\n{}\n</instructions>", result.content));
                }
                _ => {}
            },
            Entry::Changes { changes, .. } => {
                let files = changes.files.iter().filter(|change| !change.is_of_folder()).take(MAX_NAMED_FILES);
                self.changed_files.extend(files.map(|change| change.path.display().to_string()));
            }
            _ => {}
        }
    }

    pub fn named_files(&self) -> Vec<String> {
        self.changed_files.iter().take(MAX_NAMED_FILES).cloned().collect()
    }

    /// The message that stands for all that was compacted.
    pub fn briefing(&self, compaction: &Compaction) -> String {
        let mut text =
            "<note>The start of this conversation was compacted. What still matters of it follows. Carry on from \
                        where the work stands, and read a file again before you rely on its content.</note>\n"
                .to_owned();
        for item in &self.items {
            let _ = match item.kind {
                Kind::Guide | Kind::Skill | Kind::Plan => writeln!(text, "{}", item.text),
                Kind::Request => writeln!(
                    text,
                    "<earlier_request>\n{}\n</earlier_request>",
                    ends(&item.text, compaction.request_bytes)
                ),
            };
        }
        if !compaction.changed_files.is_empty() {
            let _ = writeln!(text, "<changed_files>{}</changed_files>", compaction.changed_files.join(", "));
        }
        text + &format!("<summary>\n{}\n</summary>", compaction.summary)
    }

    fn add(&mut self, index: usize, kind: Kind, text: String) {
        if kind == Kind::Skill {
            self.items.retain(|item| item.text != text);
        }
        self.items.push(Keepsake { index, kind, text });
    }
}

/// A result with at most `limit` bytes of text. What is cut no longer counts as seen.
pub fn shrunk_result(result: &Arc<ToolResult>, limit: Option<usize>) -> Arc<ToolResult> {
    // What the model has seen of a file may rest on a read that has gone.
    let kept = ToolResult { view: None, ..(**result).clone() };
    Arc::new(match limit {
        Some(limit) => ToolResult { content: ends(&result.content, limit).into_owned(), image: None, ..kept },
        None => kept,
    })
}

/// A reply without its reasoning, which is signed against a history that has gone, and with no text over `limit`.
pub fn shrunk_reply(reply: &AssistantMessage, limit: Option<usize>) -> AssistantMessage {
    let limit = limit.unwrap_or(usize::MAX);
    let arguments = |written: String| match serde_json::from_str(&written) {
        _ if written.len() <= limit => written,
        Ok(Value::Object(fields)) => {
            let field = |(name, value): (String, Value)| {
                (name, value.as_str().map_or(value.clone(), |text| ends(text, limit).into()))
            };
            Value::Object(fields.into_iter().map(field).collect()).to_string()
        }
        _ => "{}".to_owned(),
    };
    let parts = reply.parts.iter().filter_map(|part| match part.clone() {
        Part::Reasoning { .. } => None,
        // The other parts' native data refers to the reasoning, so it goes too.
        Part::Text { text, .. } => Some(Part::Text { text: ends(&text, limit).into_owned(), native: None }),
        Part::Call(call) => Some(Part::Call(ToolCall { arguments: arguments(call.arguments), native: None, ..call })),
    });
    AssistantMessage {
        parts: parts.collect(),
        origin: reply.origin.clone(),
        stop: reply.stop.clone(),
        usage: reply.usage,
    }
}
