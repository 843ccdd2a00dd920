//! Tells of a turn in plain lines on stderr, and prints its answer on stdout.

use std::collections::HashMap;
use std::io;

use ports::{AssistantMessage, Attachment, Entry, Event, Level, Note, Outcome, Reporter, Stop, ToolResult};
use present::{call_title, changes_summary, dollars, duration, result_summary, subagent_progress};

use crate::output::{note, print, print_json};

const FAILURE_LINES: usize = 5;

#[derive(Default)]
pub struct Progress {
    /// By call id.
    titles: HashMap<String, String>,
    /// The call whose output is on show.
    streaming: Option<String>,
    /// It is the answer only if nothing keeps the turn from ending.
    last_words: Option<String>,
    /// The answer is a value of its own.
    has_schema: bool,
}

impl Progress {
    pub fn show(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Entry(Entry::User(message)) => {
                self.has_schema =
                    message.attachments.iter().any(|attachment| matches!(attachment, Attachment::Schema { .. }))
            }
            Event::Entry(Entry::Assistant(reply)) => self.reply(reply),
            Event::Entry(Entry::Note(Note::Report { from: Reporter::Check | Reporter::Hook, headline, detail })) => {
                note(headline);
                indented(detail);
            }
            Event::Result { value } => print_json(value)?,
            Event::Entry(Entry::TurnEnded { outcome, usage, .. }) => {
                match self.last_words.take() {
                    Some(text) if !self.has_schema => print(text)?,
                    Some(text) if *outcome != Outcome::Done => note(text),
                    _ => {}
                }
                usage.cost_usd.into_iter().for_each(|cost| note(format_args!("Cost: {}", dollars(cost))));
            }
            Event::Entry(Entry::ToolResult(result)) => self.result(result),
            Event::Entry(Entry::Guide(guide)) => note(format_args!("Loaded {}", guide.path.display())),
            Event::Entry(Entry::Changes { changes, .. }) => {
                changes_summary(changes)
                    .inspect(|summary| note(format_args!("{summary} (magi review diff --last-turn, magi rewind)")));
            }
            Event::Compacting => note("Compacting the conversation."),
            Event::Entry(Entry::Dropped { .. }) => {
                note("The provider refused an image or old reasoning, which is now left out.")
            }
            Event::Output { call_id: Some(call_id), lines, .. } => self.output(call_id, lines),
            _ if let Some((call_id, line)) = subagent_progress(event) => self.output(call_id, &line),
            Event::Retrying { attempt, max_attempts, wait_ms, reason, .. } => {
                note(format_args!(
                    "{reason}; retrying in {} (attempt {attempt} of {max_attempts})",
                    duration(*wait_ms)
                ));
            }
            Event::Notice { level: Level::Info, text } => note(text),
            Event::Notice { level: Level::Warning, text } => note(format_args!("warning: {text}")),
            _ => {}
        }
        Ok(())
    }

    fn reply(&mut self, reply: &AssistantMessage) {
        self.last_words.take().into_iter().for_each(note);
        self.titles = reply.calls().map(|call| (call.id.clone(), call_title(call))).collect();
        match reply.text().trim_end() {
            "" => {}
            text if self.titles.is_empty() && matches!(reply.stop, Stop::Finished | Stop::Length) => {
                self.last_words = Some(text.to_owned())
            }
            text => note(text),
        }
    }

    fn output(&mut self, call_id: &str, lines: &str) {
        if self.streaming.replace(call_id.to_owned()).as_deref() != Some(call_id) {
            note(format_args!("  ...   {}", self.titles.get(call_id).map_or("", String::as_str)));
        }
        indented(lines);
    }

    fn result(&mut self, result: &ToolResult) {
        let title = self.titles.get(&result.call_id).unwrap_or(&result.tool);
        note(format_args!("  {:4}  {title}  ({})", if result.success { "ok" } else { "FAIL" }, result_summary(result)));
        if !result.success {
            indented(&result.content);
        }
    }
}

/// The last few lines of `text`.
fn indented(text: &str) {
    let lines: Vec<_> = text.lines().rev().take(FAILURE_LINES).collect();
    lines.iter().rev().for_each(|line| note(format_args!("          {}", &line[..line.floor_char_boundary(200)])));
}
