//! The pages behind `/help`, `/context` and `/skills`.

use ports::{ContextReport, SkillState, SourceKind, Status, relative_to};
use present::{amount, count};
use ratatui::text::Span;

use super::App;
use super::commands::COMMANDS;
use crate::dialog::Pager;
use crate::keys::{ACTIONS, ActionRow};
use crate::outbox::ask;
use crate::text::{Rows, theme};

const PREFIXES: &[(&str, &str)] = &[
    ("/skill", "Invoke a skill, with any arguments"),
    ("@path", "Attach a file or an image"),
    ("!command", "Run it, and let the model see its output"),
    ("!!command", "Run it, for your eyes only"),
];

fn heading(text: &str, rows: &mut Rows) {
    if !rows.rows.is_empty() {
        rows.blank();
    }
    rows.text(Span::raw(""), text, theme::BOLD);
}

fn entry(name: &str, text: &str, column: usize, rows: &mut Rows) {
    rows.text(Span::styled(format!("  {:column$} ", present::safe_line(name)), theme::ACCENT), text, theme::PLAIN);
}

pub fn help(app: &mut App) {
    let bound = |row: &'static ActionRow| (row, app.keymap.keys(row.action).take(2).collect::<Vec<_>>().join(", "));
    let actions: Vec<_> = ACTIONS.iter().map(bound).collect();
    app.open(Pager::new("Help", move |rows| {
        for (index, group) in actions.chunk_by(|(a, _), (b, _)| a.group == b.group).enumerate() {
            heading(group[0].0.group, rows);
            for (row, keys) in group {
                rows.single(&[Span::styled(format!("  {keys:21} "), theme::ACCENT)], Span::raw(row.help), row.name);
            }
            if index == 0 {
                heading("Commands", rows);
                let commands = COMMANDS.iter().map(|command| (command.name, command.help));
                commands.chain(PREFIXES.iter().copied()).for_each(|(name, help)| entry(name, help, 21, rows));
            }
        }
        rows.blank();
        rows.text(
            Span::raw(""),
            r#"Change keys in the settings, by the names on the right: "keys": {"newline": ["f2"]}"#,
            theme::DIM,
        );
    }));
}

pub fn context(app: &mut App) {
    ask!(app.outbox, Context, |app, report| {
        let status = app.status.clone();
        app.open(Pager::new("Context", move |rows| {
            usage(&status, rows);
            sources(&report, &status, rows);
        }));
    });
}

fn usage(status: &Status, rows: &mut Rows) {
    let Status { usage, context_tokens, context_window, .. } = status;
    let window = context_window.map_or_default(|window| format!(" of {}", amount(window)));
    let share = usage.cache_read * 100 / usage.input.max(1);
    heading("Tokens", rows);
    entry("context", &format!("{}{window}", amount(*context_tokens)), 10, rows);
    entry("sent", &format!("{} in all, {share}% of them from the cache", amount(usage.input)), 10, rows);
    entry(
        "received",
        &format!("{} in all, {} of them reasoning", amount(usage.output), amount(usage.reasoning)),
        10,
        rows,
    );
    usage.cost_usd.into_iter().for_each(|cost| entry("cost", &present::dollars(cost), 10, rows));
    entry("session", &status.session.0, 10, rows);
}

fn sources(report: &ContextReport, status: &Status, rows: &mut Rows) {
    heading("What a new session is told, in bytes", rows);
    let (skills, others): (Vec<_>, Vec<_>) = report.sources.iter().partition(|source| source.kind == SourceKind::Skill);
    for source in others {
        let name = match (&source.path, source.kind) {
            (Some(path), _) => relative_to(path, &status.root).display().to_string(),
            (None, SourceKind::Tools) => "the tools".to_owned(),
            (None, _) => "the built-in prompt".to_owned(),
        };
        entry(&amount(source.bytes as u64), &name, 10, rows);
    }
    if !skills.is_empty() {
        let bytes: usize = skills.iter().map(|source| source.bytes).sum();
        entry(&amount(bytes as u64), &format!("the descriptions of {}", count(skills.len(), "skill")), 10, rows);
    }
    for problem in &report.diagnostics {
        rows.text(Span::styled("  note  ", theme::WARNING), &problem.to_string(), theme::PLAIN);
    }
}

pub fn skills(app: &mut App) {
    ask!(app.outbox, Skills, |app, skills| app.open(Pager::new("Skills", move |rows| {
        if skills.is_empty() {
            let words =
                "None yet. A skill is a folder with a SKILL.md, in the project's .agents/skills or in ~/.magi/skills.";
            rows.text(Span::raw(""), words, theme::PLAIN);
        }
        for skill in &skills {
            let state = match skill.state {
                SkillState::On => "",
                SkillState::Off => "  (off)",
                SkillState::Refused => "  (refused)",
            };
            heading(&format!("/{}{state}", skill.name), rows);
            rows.text(Span::raw("  "), &skill.description, theme::PLAIN);
            rows.text(Span::raw("  "), &skill.path.display().to_string(), theme::DIM);
            skill
                .diagnostics
                .iter()
                .for_each(|problem| rows.text(Span::styled("  note  ", theme::WARNING), problem, theme::PLAIN));
        }
    })));
}
