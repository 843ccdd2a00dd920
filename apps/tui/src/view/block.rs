//! How each kind of block looks.

use ports::{Attachment, Level, Timestamp, UserMessage};
use present::{Block, Content, Transcript, count};
use ratatui::text::Span;

use super::call;
use crate::text::{Rows, markdown, theme};

const PROMPT_LINES: usize = 12;
const PROMPT_BYTES: usize = 2000;
const THOUGHT_ROWS: usize = 3;
const FAILURE_ROWS: usize = 3;
const REPORT_LINES: usize = 6;

pub struct Look<'a> {
    pub is_open: bool,
    pub now: Timestamp,
    pub open_key: &'a str,
}

impl Look<'_> {
    /// Says that more is there, and how to see it.
    pub fn more(&self, indent: &'static str, lines: usize, rows: &mut Rows) {
        if lines > 0 {
            let text = format!("({}: {})", count(lines, "more line"), self.open_key);
            rows.single(&[Span::raw(indent)], Span::styled(text, theme::DIM), "");
        }
    }
}

/// A whole conversation with nothing folded, for a page of its own.
pub fn write_whole(transcript: &Transcript, now: Timestamp, rows: &mut Rows) {
    for block in transcript.ids().filter_map(|id| transcript.get(id)) {
        if !block.is_joined && !rows.rows.is_empty() {
            rows.blank();
        }
        // What was read would drown what was done.
        let is_open = !matches!(&block.content, Content::Calls(calls) if calls.len() == 1 && calls[0].only_reads());
        lay_out(block, &Look { is_open, now, open_key: "in its log" }, rows);
    }
}

pub fn lay_out(block: &Block, look: &Look<'_>, rows: &mut Rows) {
    match &block.content {
        Content::Prompt(message) => prompt(message, look, rows),
        Content::Reasoning(text) => reasoning(text.trim(), block.is_live, look, rows),
        Content::Answer(text) => markdown(text, rows),
        Content::Calls(calls) => call::lay_out(calls, look, rows),
        Content::Changes(summary) => {
            rows.line(
                &[Span::raw("  ")],
                &[Span::styled(summary, theme::DIM), Span::styled("  /diff /rewind", theme::ACCENT)],
            );
        }
        Content::Report(headline, detail) => {
            rows.text(Span::styled("  check ", theme::WARNING), headline, theme::PLAIN);
            let hidden = call::tail(detail, REPORT_LINES, look, rows);
            look.more(call::INDENT, hidden, rows);
        }
        Content::Notice(Level::Info, text) => rows.text(Span::raw("  "), text, theme::DIM),
        Content::Notice(Level::Warning, text) => {
            rows.text(Span::styled("  note  ", theme::WARNING), text, theme::PLAIN)
        }
        Content::Failure(text) => {
            let start = rows.rows.len();
            rows.text(Span::styled("  error ", theme::ALARM), text, theme::PLAIN);
            // The cause is at the start and the advice at the end. Between them may be a whole web page.
            let middle = start + FAILURE_ROWS..rows.rows.len().saturating_sub(FAILURE_ROWS);
            if middle.len() > 1 && !look.is_open {
                let end = rows.rows.split_off(middle.end);
                rows.rows.truncate(middle.start);
                look.more("        ", middle.len(), rows);
                rows.rows.extend(end);
            }
        }
    }
}

fn prompt(message: &UserMessage, look: &Look<'_>, rows: &mut Rows) {
    let text = message.text.trim_end();
    let start = &text[..text.floor_char_boundary(PROMPT_BYTES)];
    let start = start.match_indices('\n').nth(PROMPT_LINES - 1).map_or(start, |(end, _)| &start[..=end]);
    let shown = if look.is_open { text } else { start };
    rows.text(Span::styled("you  ", theme::HEADING), shown, theme::BOLD);
    look.more("     ", text[shown.len()..].lines().count(), rows);
    for attachment in &message.attachments {
        let text = match attachment {
            Attachment::File { name, .. } | Attachment::Image { name, .. } => format!("attached {name}"),
            Attachment::Comments { ids, .. } => format!("with {}", count(ids.len(), "review comment")),
            Attachment::Hook { text } => format!("a hook adds: {text}"),
            Attachment::Until { command } => format!("until this passes: {command}"),
            Attachment::Schema { .. } => "with a schema for the answer".to_owned(),
            Attachment::Skill { name, .. } => format!("with the instructions of /{name}"),
        };
        rows.single(&[Span::raw("     ")], Span::styled(text, theme::DIM), "");
    }
}

fn reasoning(text: &str, is_live: bool, look: &Look<'_>, rows: &mut Rows) {
    let mark = Span::styled("  think ", theme::DIM);
    if look.is_open {
        rows.text(mark, text, theme::THOUGHT);
    } else if is_live {
        // From the start of a line, or the words would shift with each delta.
        let start = text.ceil_char_boundary(text.len().saturating_sub(rows.width * THOUGHT_ROWS));
        let start = text[..start].rfind('\n').map_or(0, |at| at + 1).max(text.ceil_char_boundary(start & !0xfff));
        let mut all = Rows::new(rows.width);
        text[start..]
            .lines()
            .filter(|line| !line.is_empty())
            .for_each(|line| all.text(Span::raw("        "), line, theme::THOUGHT));
        let mut last = all.rows.split_off(all.rows.len().saturating_sub(THOUGHT_ROWS));
        if let Some(first) = last.first_mut() {
            first.spans[0] = mark;
        }
        rows.rows.extend(last);
    } else {
        let first = text.lines().next().unwrap_or_default().replace("**", "");
        rows.single(&[mark], Span::styled(first, theme::THOUGHT), &count(text.split_whitespace().count(), "word"));
    }
}
