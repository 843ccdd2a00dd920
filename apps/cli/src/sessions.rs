//! `magi sessions`.

mod measure;

use std::collections::HashSet;
use std::time::SystemTime;

use ports::{Command, Engine, Event, MeasureLimits, SessionChoice, SessionSummary, StoredConversation};
use present::{age, count, export};

use crate::arguments::{Listing, SessionsCommand};
use crate::failure::Failure;
use crate::output::{note, print, print_json, print_table};
use crate::questions::{ask, results_of};

/// Ids start with the time, so it is their ends that differ.
const SHORT_ID_CHARS: usize = 8;

pub async fn run(engine: &dyn Engine, command: SessionsCommand) -> Result<(), Failure> {
    match command {
        SessionsCommand::List(listing) => list(
            &ask!(engine, Sessions { all: listing.all }),
            listing,
            "No sessions here. `--all` lists those of every project.",
        )?,
        SessionsCommand::Show { which, json: true } => print_json(&read(engine, which.into()).await?.entries)?,
        SessionsCommand::Show { which, .. } => {
            print(export::markdown(&read(engine, which.into()).await?, false).trim_end())?
        }
        SessionsCommand::Export { which, html } => {
            let conversation = read(engine, which.into()).await?;
            print(if html { export::html(&conversation) } else { export::markdown(&conversation, true) }.trim_end())?;
        }
        SessionsCommand::Search { text, listing } => match &ask!(engine, Search { text, all: listing.all })[..] {
            hits if listing.json => print_json(&hits)?,
            [] => note("No session holds that."),
            hits => print_table(hits.iter().map(|hit| row(&hit.session, hit.snippet.clone())))?,
        },
        SessionsCommand::Fork { which, turn } => {
            engine.send(Command::Fork { session: which.into(), turn }).await?;
            print(engine.subscribe().await?.snapshot.status.session)?;
            engine.send(Command::Close).await?;
        }
        SessionsCommand::Rename { id, name } => {
            engine.send(Command::Rename { session: SessionChoice::Id(id), name }).await?
        }
        SessionsCommand::Summary { which, json } => match &ask!(engine, Summaries { session: which.into() })[..] {
            summaries if json => print_json(&summaries)?,
            [] => note("No summary. Turn them on with `/summary start`, or `summaries.enabled` in the settings."),
            summaries => summaries.iter().try_for_each(|entry| {
                print(format_args!("{}\n{}\n", age(entry.at, SystemTime::now().into()), entry.text))
            })?,
        },
        SessionsCommand::Prune { older_than, dry_run, listing } => {
            let mut old = ask!(engine, Prunable { days: older_than, all: listing.all });
            if !dry_run && !old.is_empty() {
                let remove =
                    Command::Remove { sessions: old.iter().map(|session| session.header.id.clone()).collect() };
                let ids = |event| if let Event::Removed { sessions } = event { sessions } else { Vec::new() };
                // One that has been opened meanwhile stays.
                let removed: HashSet<_> = results_of(engine, remove).await?.into_iter().flat_map(ids).collect();
                old.retain(|session| removed.contains(&session.header.id));
            }
            list(&old, listing, "")?;
            note(format_args!(
                "{} {}.",
                if dry_run { "A dry run: it would delete" } else { "Deleted" },
                count(old.len(), "session")
            ));
        }
        SessionsCommand::Measure { max_files, max_bytes, json } => {
            measure::show(&ask!(engine, Measure { limits: MeasureLimits { max_files, max_bytes } }), json)?;
        }
    }
    Ok(())
}

async fn read(engine: &dyn Engine, session: SessionChoice) -> Result<StoredConversation, Failure> {
    let conversation = ask!(engine, Stored { session, last: None });
    if conversation.damaged > 0 {
        note(format_args!("warning: {} could not be read", count(conversation.damaged, "line")));
    }
    Ok(conversation)
}

fn list(sessions: &[SessionSummary], listing: Listing, if_empty: &str) -> std::io::Result<()> {
    if listing.json {
        return print_json(&sessions);
    } else if sessions.is_empty() && !if_empty.is_empty() {
        note(if_empty);
    }
    print_table(sessions.iter().map(|session| {
        row(session, if listing.all { session.header.root.display().to_string() } else { String::new() })
    }))
}

fn row(SessionSummary { header, updated }: &SessionSummary, last: String) -> [String; 4] {
    let id = &header.id.0;
    [
        id[id.floor_char_boundary(id.len().saturating_sub(SHORT_ID_CHARS))..].to_owned(),
        age(*updated, SystemTime::now().into()),
        header.title.clone(),
        last,
    ]
}
