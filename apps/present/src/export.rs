//! A whole conversation as Markdown or as one page of HTML. In both, what a session holds stays text.

use std::fmt::Write;

use ports::{Detail, Entry, Outcome, Part, StoredConversation};

use crate::call::exit_summary;
use crate::{call_title, changes_summary, result_summary, safe, safe_line};

const PAGE_HEAD: &str = "<!doctype html>\n<meta charset=\"utf-8\">\n\
    <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
    <style>:root{color-scheme:light dark}body{font:16px/1.5 system-ui;max-width:52em;margin:2em auto;padding:0 1em}\
    p,pre{white-space:pre-wrap;overflow-wrap:anywhere}pre,summary{font:13px/1.5 monospace}h2{font-size:1em;margin-top:2em}\
    .prompt{font-weight:600}.remark{opacity:.6}</style>\n";

enum Piece {
    Prompt(usize, String),
    Answer(String),
    /// Its title, and its output.
    Call(String, String),
    Remark(String),
}

fn pieces(conversation: &StoredConversation) -> Vec<Piece> {
    let (mut pieces, mut calls, mut turn, mut is_in_turn) = (Vec::new(), Vec::new(), 0, false);
    for entry in &conversation.entries {
        match entry {
            Entry::User(message) => {
                turn += usize::from(!std::mem::replace(&mut is_in_turn, true));
                pieces.push(Piece::Prompt(turn, message.text.clone()));
            }
            Entry::Assistant(reply) => {
                pieces.extend(reply.parts.iter().filter_map(|part| match part {
                    Part::Text { text, .. } if !text.trim().is_empty() => Some(Piece::Answer(text.trim().to_owned())),
                    _ => None,
                }));
                calls = reply.calls().collect();
            }
            Entry::ToolResult(result) => {
                let title = calls
                    .iter()
                    .find(|call| call.id == result.call_id)
                    .map_or(result.tool.clone(), |call| call_title(call));
                let output =
                    if let Some(Detail::Change { diff, .. }) = &result.detail { diff } else { &result.content };
                pieces.push(Piece::Call(
                    format!("{} {title} ({})", if result.success { "ok" } else { "FAIL" }, result_summary(result)),
                    output.clone(),
                ));
            }
            Entry::Shell(run) => pieces.push(Piece::Call(
                format!("! {} ({})", run.command, exit_summary(run.exit, run.elapsed_ms)),
                run.output.clone(),
            )),
            Entry::Changes { changes, .. } => pieces.extend(changes_summary(changes).map(Piece::Remark)),
            Entry::Compacted(_) => pieces.push(Piece::Remark("The conversation was compacted here.".to_owned())),
            Entry::TurnEnded { outcome, .. } => {
                is_in_turn = false;
                pieces.extend(match outcome {
                    Outcome::Done => None,
                    Outcome::Interrupted => Some(Piece::Remark("Interrupted.".to_owned())),
                    Outcome::Failed { message } => Some(Piece::Remark(format!("Failed: {message}"))),
                });
            }
            _ => {}
        }
    }
    pieces
}

/// Without `has_output`, each call is one line.
pub fn markdown(conversation: &StoredConversation, has_output: bool) -> String {
    let mut text = format!("# {}\n", safe_line(&conversation.header.title));
    for piece in pieces(conversation) {
        let _ = match piece {
            Piece::Prompt(turn, prompt) => write!(
                text,
                "\n## Turn {turn}\n\n{}",
                safe(&prompt).lines().map(|line| format!("> {line}\n")).collect::<String>()
            ),
            Piece::Answer(answer) => writeln!(text, "\n{}", safe(&answer)),
            Piece::Call(title, _) if !has_output => writeln!(
                text,
                "{}    {}",
                if text.lines().last().is_some_and(|last| last.starts_with("    ")) { "" } else { "\n" },
                safe_line(&title)
            ),
            Piece::Call(title, output) => {
                let content = format!("{}\n{}", safe_line(&title), safe(output.trim_end()));
                let fence = "`".repeat(content.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
                writeln!(text, "\n{fence}\n{}\n{fence}", content.trim_end())
            }
            Piece::Remark(remark) => writeln!(text, "\n({})", safe_line(&remark)),
        };
    }
    text
}

pub fn html(conversation: &StoredConversation) -> String {
    let escaped = |text: &str| safe(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let title = escaped(&conversation.header.title);
    let mut page = format!("{PAGE_HEAD}<title>{title}</title>\n<h1>{title}</h1>\n");
    for piece in pieces(conversation) {
        let _ = match piece {
            Piece::Prompt(turn, prompt) => {
                writeln!(page, "<h2>Turn {turn}</h2>\n<p class=\"prompt\">{}</p>", escaped(&prompt))
            }
            Piece::Answer(answer) => writeln!(page, "<p>{}</p>", escaped(&answer)),
            Piece::Call(title, output) => writeln!(
                page,
                "<details><summary>{}</summary><pre>{}</pre></details>",
                escaped(&title),
                escaped(&output)
            ),
            Piece::Remark(remark) => writeln!(page, "<p class=\"remark\">{}</p>", escaped(&remark)),
        };
    }
    page
}
