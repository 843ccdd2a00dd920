//! How tool calls look. Reads fold together; an edit or a failure never hides.

use ports::{Detail, Exit, ToolResult};
use present::{Call, CallState, LineKind, count, diff_lines, duration, result_summary, step_mark};
use ratatui::text::Span;

use super::block::Look;
use crate::text::{Rows, theme};

pub const INDENT: &str = "          ";
const LIVE_LINES: usize = 5;
const FAILURE_LINES: usize = 6;
/// The user ran it to see what it says.
const OWN_COMMAND_LINES: usize = 20;
const DIFF_LINES: usize = 16;

pub fn lay_out(calls: &[Call], look: &Look<'_>, rows: &mut Rows) {
    let has_succeeded = |call: &&Call| call.result().is_some_and(|result| result.success);
    let quiet: Vec<_> = calls.iter().filter(has_succeeded).collect();
    let folds = quiet.len() > 1 && !look.is_open;
    if folds {
        let reads = quiet.iter().filter(|call| call.tool == "read").count();
        let parts = [
            (reads > 0).then(|| format!("read {}", count(reads, "file"))),
            (reads < quiet.len()).then(|| format!("searched for {}", count(quiet.len() - reads, "pattern"))),
        ];
        let title = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let elapsed = quiet.iter().filter_map(|call| call.result()).map(|result| result.elapsed_ms).sum();
        rows.single(&[Span::styled("  ok    ", theme::GOOD)], Span::raw(title), &duration(elapsed));
    }
    calls.iter().filter(|call| !(folds && has_succeeded(call))).for_each(|call| one(call, look, rows));
}

fn one(call: &Call, look: &Look<'_>, rows: &mut Rows) {
    let (mark, summary) = match &call.state {
        CallState::Waiting => (Span::styled("  wait  ", theme::DIM), String::new()),
        CallState::Running { since, .. } => {
            (Span::styled("  ...   ", theme::ACCENT), format!("{}s", look.now.since(*since).as_secs()))
        }
        CallState::Done(result) if result.success => (Span::styled("  ok    ", theme::GOOD), result_summary(result)),
        CallState::Done(result) if result.detail == Some(Detail::Command { exit: Exit::Interrupted }) => {
            (Span::styled("  stop  ", theme::DIM), duration(result.elapsed_ms))
        }
        CallState::Done(result) => (Span::styled("  FAIL  ", theme::ALARM), result_summary(result)),
    };
    rows.single(&[mark], Span::raw(&call.title), &summary);
    let is_cut = rows.rows.last().is_some_and(|row| row.spans[1].content != call.title);
    if let Some(script) = call.script.as_ref().filter(|script| look.is_open && (is_cut || script.contains('\n'))) {
        rows.text(Span::raw(INDENT), script, theme::ACCENT);
    }
    match &call.state {
        CallState::Waiting => {}
        CallState::Running { lines, partial, .. } => drop(tail(&format!("{lines}{partial}"), LIVE_LINES, look, rows)),
        CallState::Done(result) => outcome(call, result, look, rows),
    }
}

fn outcome(call: &Call, result: &ToolResult, look: &Look<'_>, rows: &mut Rows) {
    let hidden = match &result.detail {
        Some(Detail::Change { diff, .. }) => {
            // After its first line, the result holds what a language server or a hook said of the change.
            result
                .content
                .lines()
                .skip(1)
                .take(FAILURE_LINES)
                .for_each(|line| rows.text(Span::raw(INDENT), line, theme::WARNING));
            diff_rows(diff, if look.is_open { usize::MAX } else { DIFF_LINES }, "      ", rows)
        }
        Some(Detail::Plan { steps }) if look.is_open => {
            steps.iter().for_each(|step| {
                rows.text(Span::raw(format!("{INDENT}{}", step_mark(step.state))), &step.text, theme::DIM)
            });
            0
        }
        _ if result.success && call.id.is_some() && !look.is_open => 0,
        Some(Detail::Command { .. }) => {
            // Its last line tells the model how it ended, which the title's row says already.
            let output = result.content.rsplit_once('[').filter(|_| call.id.is_some() && !result.success);
            let limit = if call.id.is_some() { FAILURE_LINES } else { OWN_COMMAND_LINES };
            tail(output.map_or(&result.content, |(output, _)| output), limit, look, rows)
        }
        _ => {
            let limit = if look.is_open { usize::MAX } else { FAILURE_LINES };
            result
                .content
                .lines()
                .take(limit)
                .for_each(|line| rows.line(&[Span::raw(INDENT)], &[Span::styled(line, theme::DIM)]));
            result.content.lines().count().saturating_sub(limit)
        }
    };
    look.more(INDENT, hidden, rows);
}

/// Draws the last lines of some output, and gives the number of the others.
pub fn tail(output: &str, limit: usize, look: &Look<'_>, rows: &mut Rows) -> usize {
    let output = output.trim_end();
    if look.is_open {
        rows.text(Span::raw(INDENT), output, theme::DIM);
        return 0;
    }
    let hidden = output.lines().count().saturating_sub(limit);
    output.lines().skip(hidden).for_each(|line| rows.single(&[Span::raw(INDENT)], Span::styled(line, theme::DIM), ""));
    hidden
}

/// Draws the first `limit` lines of a diff, and gives the number of the others.
pub fn diff_rows(hunks: &str, limit: usize, indent: &str, rows: &mut Rows) -> usize {
    let mut lines = diff_lines(hunks).skip(1);
    for line in lines.by_ref().take(limit) {
        let (sign, style, text) = match line.kind {
            LineKind::Added => ('+', theme::GOOD, line.text),
            LineKind::Removed => ('-', theme::BAD, line.text),
            LineKind::Context => (' ', theme::DIM, line.text),
            LineKind::Hunk => (' ', theme::DIM, "⋮"),
            LineKind::Remark => (' ', theme::THOUGHT, line.text.trim_start()),
        };
        let is_code = !matches!(line.kind, LineKind::Hunk | LineKind::Remark);
        let number = if is_code { line.number().to_string() } else { String::new() };
        let gutter =
            [Span::styled(format!("{indent}{number:>5} "), theme::DIM), Span::styled(format!("{sign} "), style)];
        rows.line(&gutter, &[Span::styled(text, style)]);
    }
    lines.count()
}
