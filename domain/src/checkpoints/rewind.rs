//! Goes back: in the files, in the conversation, or both.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use ports::{
    Change, Cut, EngineError, Entry, EntryKind, Event, FileAction, PlannedFile, Rewind, RewindPlan, State, TurnSummary,
};

use super::{changes_since, finish, keep, restore};
use crate::history::Past;
use crate::session::Session;
use crate::text::{count, one_line};

const PROMPT_CHARS: usize = 200;
const NAMED_CONFLICTS: usize = 10;

#[derive(Default)]
struct Plan {
    prompt: Option<String>,
    /// In path order, each from what is there now to what is to be.
    steps: Vec<(Change, Standing)>,
    left_out: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Clear,
    Conflict,
    /// A rewind that was cut short got this far, or the user did it by hand.
    Done,
}

/// The net effect of several changes to one path.
struct Net {
    first: State,
    last: State,
    /// Someone else had a hand in it.
    is_shared: bool,
    keeps_links: bool,
}

/// Blocks.
pub fn turns(past: &Past) -> Result<Vec<TurnSummary>, EngineError> {
    let summary = |turn: &[(usize, Option<EntryKind>)]| {
        let changes = turn.iter().find(|(_, kind)| *kind == Some(EntryKind::Changes));
        let changed_files = match changes.map(|(index, _)| past.log.read(*index)).transpose()?.flatten() {
            Some(Entry::Changes { changes, .. }) => {
                changes.files.iter().filter(|change| !change.is_of_folder()).count()
            }
            _ => 0,
        };
        Ok(TurnSummary {
            prompt: one_line(&prompt_at(past, turn[0].0)?.unwrap_or_default(), PROMPT_CHARS),
            changed_files,
        })
    };
    past.line.turns().into_iter().rev().map(summary).collect()
}

/// Blocks.
pub fn preview(session: &Session, rewind: Rewind) -> Result<RewindPlan, EngineError> {
    let (Plan { prompt, steps, left_out }, _) = plan(session, rewind)?;
    let shown = steps.into_iter().filter(|(change, standing)| *standing != Standing::Done && !change.is_of_folder());
    let files = shown.map(|(change, standing)| PlannedFile {
        path: change.path.display().to_string(),
        action: match (change.before, change.after) {
            (None, _) => FileAction::Recreate,
            (_, None) => FileAction::Delete,
            _ => FileAction::Restore,
        },
        is_conflict: standing == Standing::Conflict,
    });
    Ok(RewindPlan { prompt, files: files.collect(), left_out })
}

pub async fn run(session: Arc<Session>, rewind: Rewind, force: bool) -> Result<(), EngineError> {
    let _turn = session.inbox.reserve().ok_or_else(|| EngineError::usage("a turn is running; interrupt it first"))?;
    finish(&session).await?;
    session.journal.close_unfinished()?;
    let rewinding = session.clone();
    let prompt = session.outside.blocking(move |_| carry_out(&rewinding, rewind, force)).await?;
    session.report_context();
    prompt.into_iter().for_each(|text| session.hub.publish(Event::Returned { texts: vec![text] }));
    Ok(())
}

/// The files go first and the record last. If it is cut short between them, the same rewind finds less left to do.
fn carry_out(session: &Session, rewind: Rewind, force: bool) -> Result<Option<String>, EngineError> {
    let (Plan { prompt, steps, .. }, cut) = plan(session, rewind)?;
    if cut == Cut::Nothing && steps.is_empty() {
        return Err(EngineError::usage(
            "those turns have no change left to undo; go back more turns to reach earlier ones",
        ));
    }
    let conflicts: Vec<_> = steps
        .iter()
        .filter(|(_, standing)| *standing == Standing::Conflict)
        .map(|(change, _)| change.path.display().to_string())
        .collect();
    if !conflicts.is_empty() && !force {
        let more =
            conflicts.len().checked_sub(NAMED_CONFLICTS + 1).map_or_default(|more| format!(" and {} more", more + 1));
        let names = conflicts[..conflicts.len().min(NAMED_CONFLICTS)].join(", ");
        return Err(EngineError::failed(format!(
            "nothing was rewound: {names}{more} may have been changed since by someone else; --force overwrites that"
        )));
    }
    let (done, to_do): (Vec<_>, Vec<_>) = steps.into_iter().partition(|(_, standing)| *standing == Standing::Done);
    let mut files =
        restore(&session.outside, &session.project.root, to_do.into_iter().map(|(change, _)| change).collect())?;
    files.extend(done.into_iter().map(|(change, _)| change));
    session.journal.record_rewind(&Entry::Rewound { cut, files: files.into() })?;
    Ok(prompt.filter(|_| cut != Cut::Nothing))
}

fn plan(session: &Session, rewind: Rewind) -> Result<(Plan, Cut), EngineError> {
    let past = session.journal.past().ok_or_else(|| EngineError::usage("this session has no turn yet"))?;
    let mut plan = Plan::default();
    let (records, cut) = match rewind {
        Rewind::Undo => {
            let last = past
                .line
                .last_rewind()
                .ok_or_else(|| EngineError::usage("there has been no rewind since the last prompt"))?;
            (vec![past.log.read(last)?], Cut::Undone)
        }
        Rewind::Turns { turns, files, conversation } => {
            let all = past.line.turns();
            let turn = all.len().checked_sub(turns).and_then(|at| all.get(at));
            let first = turn.ok_or_else(|| {
                EngineError::usage(format!("this session has {} to go back", count(all.len(), "turn")))
            })?[0]
                .0;
            plan.prompt = prompt_at(&past, first)?;
            let records = if files { records_after(session, &past, first)? } else { Vec::new() };
            (records, if conversation { Cut::From(first) } else { Cut::Nothing })
        }
    };
    for (path, Net { first, last, is_shared, keeps_links }) in net_changes(records, &mut plan.left_out)? {
        let unreadable = |error| EngineError::failed(format!("nothing was rewound: {}: {error}", path.display()));
        let now = keep(&session.outside, &session.project.root, &path).map_err(unreadable)?;
        let (is_done, is_untouched) = (now == first, now == last && !is_shared);
        let change = Change { keeps_links, ..Change::new(path, if is_done { last } else { now }, first) };
        let standing = match (is_done, is_untouched || change.is_of_folder()) {
            (true, _) => Standing::Done,
            (_, true) => Standing::Clear,
            _ => Standing::Conflict,
        };
        plan.steps.push((change, standing));
    }
    Ok((plan, cut))
}

fn records_after(session: &Session, past: &Past, first: usize) -> Result<Vec<Option<Entry>>, EngineError> {
    let stored = past.line.file_records.iter().filter(|index| **index > first).map(|index| past.log.read(*index));
    let unfinished =
        past.open_checkpoint()?.map(|snapshot| changes_since(&session.outside, &session.project, &snapshot));
    Ok(stored
        .chain(unfinished.map(|changes| Ok(Some(Entry::Changes { changes: Arc::new(changes), is_late: true }))))
        .collect::<Result<_, _>>()?)
}

fn net_changes(records: Vec<Option<Entry>>, left_out: &mut Vec<String>) -> Result<BTreeMap<PathBuf, Net>, EngineError> {
    let mut nets = BTreeMap::new();
    for record in records {
        let (files, is_late) = match &record {
            Some(Entry::Changes { changes, is_late }) => {
                left_out.extend(changes.left_out.iter().cloned());
                (&changes.files[..], *is_late)
            }
            Some(Entry::Rewound { files, .. }) => (&files[..], false),
            _ => return Err(EngineError::failed("nothing was rewound: the log's record of those changes is damaged")),
        };
        for Change { path, before, after, is_shared, keeps_links, .. } in files {
            let net = nets.entry(path.clone()).or_insert(Net {
                first: before.clone(),
                last: before.clone(),
                is_shared: false,
                keeps_links: true,
            });
            // Where earlier changes have cancelled out, they are no part of this rewind.
            if net.first == net.last && !net.is_shared {
                net.first.clone_from(before);
            } else {
                net.is_shared |= net.last != *before;
            }
            net.is_shared |= is_late || *is_shared;
            net.keeps_links &= *keeps_links;
            net.last.clone_from(after);
        }
    }
    nets.retain(|_, net| net.first != net.last);
    left_out.sort();
    left_out.dedup();
    Ok(nets)
}

fn prompt_at(past: &Past, index: usize) -> Result<Option<String>, EngineError> {
    Ok(if let Some(Entry::User(message)) = past.log.read(index)? { Some(message.text.clone()) } else { None })
}
