//! `/rewind`, `/undo` and `/redo`.

use ports::{Command, Rewind, RewindPlan};
use present::{action_word, count};
use ratatui::text::Span;

use super::App;
use crate::dialog::{Decision, Picker};
use crate::menu::Item;
use crate::outbox::ask;
use crate::text::{Rows, theme};

fn back(turns: usize, files: bool, conversation: bool) -> Rewind {
    Rewind::Turns { turns, files, conversation }
}

pub fn choose_turn(app: &mut App) {
    ask!(app.outbox, Turns, |app, turns| {
        if turns.is_empty() {
            return app.hint = Some("there is no turn to go back to".to_owned());
        }
        let total = turns.len();
        let detail = |number: usize, files| format!("turn {}, changed {}", total + 1 - number, count(files, "file"));
        let choices = turns
            .into_iter()
            .zip(1..)
            .map(|(turn, number)| (Item::new(turn.prompt, detail(number, turn.changed_files)), number));
        app.open(Picker::new("Go back to before", choices, |app, turns| {
            let rewind = back(turns, true, true);
            ask!(app.outbox, RewindPlan { rewind }, |app, plan| preview(app, rewind, plan));
        }));
    });
}

pub fn undo(app: &mut App) {
    at_once(app, back(1, true, true));
}

pub fn redo(app: &mut App) {
    at_once(app, Rewind::Undo);
}

/// It asks only if there is something that the user would not expect.
fn at_once(app: &mut App, rewind: Rewind) {
    ask!(app.outbox, RewindPlan { rewind }, |app, plan| match has_conflict(&plan) || !plan.left_out.is_empty() {
        true => preview(app, rewind, plan),
        false => app.outbox.send(Command::Rewind { rewind, force: false }),
    });
}

fn has_conflict(plan: &RewindPlan) -> bool {
    plan.files.iter().any(|file| file.is_conflict)
}

fn preview(app: &mut App, rewind: Rewind, plan: RewindPlan) {
    let (force, has_files) = (has_conflict(&plan), !plan.files.is_empty());
    let go = move |rewind| move |app: &mut App| app.outbox.send(Command::Rewind { rewind, force });
    let overwriting = if force { ", overwriting what was changed since" } else { "" };
    let decision = Decision::new("Rewind", move |rows| describe(&plan, rows));
    app.open(match rewind {
        Rewind::Undo => decision.option('y', format!("Take the rewind back{overwriting}"), go(rewind)),
        Rewind::Turns { turns, .. } if has_files => decision
            .option('y', format!("The files and the conversation{overwriting}"), go(rewind))
            .option('f', format!("Only the files{overwriting}"), go(back(turns, true, false)))
            .option('c', "Only the conversation", go(back(turns, false, true))),
        Rewind::Turns { .. } => decision.option('y', "Go back, and edit that prompt", go(rewind)),
    });
}

fn describe(plan: &RewindPlan, rows: &mut Rows) {
    if let Some(prompt) = &plan.prompt {
        rows.single(&[Span::styled("  to before  ", theme::DIM)], Span::styled(prompt, theme::BOLD), "");
    }
    for entry in &plan.left_out {
        rows.text(Span::styled("  left out   ", theme::WARNING), entry, theme::PLAIN);
    }
    let (conflicts, others): (Vec<_>, Vec<_>) = plan.files.iter().partition(|file| file.is_conflict);
    for file in conflicts.into_iter().chain(others) {
        let action = Span::styled(format!("  {:11}", action_word(file.action)), theme::ACCENT);
        rows.line(
            &[action],
            &[Span::raw(&file.path), Span::styled(if file.is_conflict { "  changed since" } else { "" }, theme::ALARM)],
        );
    }
}
