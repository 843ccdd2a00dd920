//! What works beside the conversation: `/jobs`, `/subagents` and `/mcp`.

use ports::{Command, JobReport, McpReport, McpState, Page, StoredConversation};
use present::{Transcript, age, describe_exit, mcp_state};
use ratatui::text::Span;

use super::{App, sessions};
use crate::clock;
use crate::dialog::{Decision, Pager, Picker};
use crate::menu::Item;
use crate::outbox::ask;
use crate::text::theme;
use crate::view::write_whole;

const JOB_LINES: usize = 15;

pub fn jobs(app: &mut App) {
    ask!(app.outbox, Jobs, |app, jobs| {
        if jobs.is_empty() {
            return app.hint = Some("no background job has been started".to_owned());
        }
        let state = |job: &JobReport| {
            job.exit.map_or_else(|| format!("running, started {}", age(job.started, clock::now())), describe_exit)
        };
        let choices =
            jobs.into_iter().rev().map(|job| (Item::new(format!("{} {}", job.id, job.command), state(&job)), job));
        app.open(Picker::new("Jobs", choices, show_job));
    });
}

fn show_job(app: &mut App, JobReport { id, command, exit, output, .. }: JobReport) {
    let decision = Decision::new("Job", move |rows| {
        rows.text(Span::raw("  $ "), &command, theme::BOLD);
        let earlier = output.lines().count().saturating_sub(JOB_LINES);
        output
            .lines()
            .skip(earlier)
            .for_each(|line| rows.single(&[Span::raw("  ")], Span::styled(line, theme::DIM), ""));
    });
    let decision = decision.option('b', "Back to the list", jobs);
    app.open(match exit {
        None => decision.option('s', "Stop it", move |app| app.outbox.send(Command::StopJob { id })),
        Some(_) => decision,
    });
}

pub fn subagents(app: &mut App) {
    let Some(session) = sessions::own(app) else { return };
    let parent = session.clone();
    ask!(app.outbox, Subagents { session: parent }, |app, children| {
        if children.is_empty() {
            return app.hint = Some("this session has had no subagent".to_owned());
        }
        let choices = children
            .into_iter()
            .map(|child| (Item::new(child.header.title, age(child.updated, clock::now())), child.header.id));
        app.open(Picker::new("Subagents", choices, |app, id| {
            ask!(app.outbox, Subagent { session, id }, |app, StoredConversation { entries, .. }| {
                let transcript = Transcript::new(&Page { start: 0, entries });
                app.open(Pager::new("Subagent", move |rows| write_whole(&transcript, clock::now(), rows)));
            })
        }));
    });
}

pub fn mcp(app: &mut App) {
    ask!(app.outbox, Mcp, |app, servers| app.open(Pager::new("MCP servers", move |rows| {
        if servers.is_empty() {
            rows.text(Span::raw(""), "None yet. `magi mcp add` adds one.", theme::PLAIN);
        }
        for server @ McpReport { name, target, state, tools } in &servers {
            let style = if matches!(state, McpState::Failed { .. }) { theme::WARNING } else { theme::PLAIN };
            rows.single(
                &[Span::styled(format!("{}  ", present::safe_line(name)), theme::BOLD)],
                Span::styled(target, theme::DIM),
                "",
            );
            rows.text(Span::raw("  "), &mcp_state(server), style);
            rows.text(Span::raw("  "), &tools.join(", "), theme::DIM);
            rows.blank();
        }
    })));
}
