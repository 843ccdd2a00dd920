//! `magi review` and `magi rewind`.

use ports::{
    Command, Comment, DiffScope, Engine, Event, FileDiff, FileStatus, ReviewAction, Rewind, SessionChoice, Side,
};
use present::{action_word, comment_state, count, status_letter};

use crate::arguments::{Place, ReviewCommand, RewindArguments, ScopeArguments};
use crate::failure::Failure;
use crate::output::{note, print, print_json, print_patch, print_table};
use crate::questions::{ask, results_of};

pub async fn review(engine: &dyn Engine, command: ReviewCommand) -> Result<(), Failure> {
    let actions = match command {
        ReviewCommand::Diff { scope, stat, json } => return diff(engine, scope.into(), stat, json).await,
        ReviewCommand::List { json } => return list(engine, json).await,
        ReviewCommand::Add { place, text, old, scope } => return add(engine, place, text, old, scope.into()).await,
        ReviewCommand::Edit { id, text } => vec![ReviewAction::Edit { id, text }],
        ReviewCommand::Resolve { ids } => {
            ids.into_iter().map(|id| ReviewAction::Resolve { id, resolved: true }).collect()
        }
        ReviewCommand::Reopen { ids } => {
            ids.into_iter().map(|id| ReviewAction::Resolve { id, resolved: false }).collect()
        }
        ReviewCommand::Delete { ids } => ids.into_iter().map(|id| ReviewAction::Delete { id }).collect(),
    };
    for action in actions {
        engine.send(Command::Review { action }).await?;
    }
    Ok(())
}

impl From<ScopeArguments> for DiffScope {
    fn from(ScopeArguments { last_turn, branch, base }: ScopeArguments) -> Self {
        match (last_turn, branch || base.is_some()) {
            (true, _) => Self::LastTurn,
            (_, true) => Self::Branch(base),
            _ => Self::Uncommitted,
        }
    }
}

async fn diff(engine: &dyn Engine, scope: DiffScope, stat: bool, json: bool) -> Result<(), Failure> {
    let files = ask!(engine, Diff { scope });
    if json {
        print_json(&files)?;
    } else if files.is_empty() {
        note("No changes.");
    } else if stat {
        let size =
            |file: &FileDiff| file.remark.clone().unwrap_or_else(|| format!("+{} -{}", file.added, file.removed));
        print_table(
            files
                .iter()
                .map(|file| [status_letter(file.status).to_owned(), file.path.display().to_string(), size(file)]),
        )?;
    } else {
        print_patch(&files.iter().map(patch).collect::<String>())?;
    }
    Ok(())
}

fn patch(file: &FileDiff) -> String {
    let path = present::safe_line(&file.path.to_string_lossy());
    let old = format!("a/{}", file.renamed_from.as_deref().map_or(path.clone(), present::safe_line));
    let (old, new) = match file.status {
        FileStatus::Added => ("/dev/null".to_owned(), format!("b/{path}")),
        FileStatus::Deleted => (old, "/dev/null".to_owned()),
        FileStatus::Modified | FileStatus::Renamed => (old, format!("b/{path}")),
    };
    let remark = file.remark.as_ref().map_or_default(|remark| format!("# {path}: {remark}\n"));
    format!("{remark}--- {old}\n+++ {new}\n{}", file.hunks)
}

async fn list(engine: &dyn Engine, json: bool) -> Result<(), Failure> {
    let comments = ask!(engine, Comments);
    if json {
        return Ok(print_json(&comments)?);
    } else if comments.is_empty() {
        note("No comments. Add one with `magi review add PATH:LINE TEXT`.");
    }
    let row = |comment: &Comment| {
        let Comment { id, path, line, end_line, side, text, .. } = comment;
        let (range, side) = (
            if end_line > line { format!("-{end_line}") } else { String::new() },
            if *side == Side::Old { " (old)" } else { "" },
        );
        [id.to_string(), format!("{}:{line}{range}{side}", path.display()), comment_state(comment), text.clone()]
    };
    Ok(print_table(comments.iter().map(row))?)
}

/// Prints the new comment's id.
async fn add(engine: &dyn Engine, place: Place, text: String, old: bool, scope: DiffScope) -> Result<(), Failure> {
    let (Place { path, line, end_line }, side) = (place, if old { Side::Old } else { Side::New });
    let action = ReviewAction::Add { scope, path, side, line, end_line, text };
    for event in results_of(engine, Command::Review { action }).await? {
        if let Event::Commented { id } = event {
            print(id)?;
        }
    }
    Ok(())
}

pub async fn rewind(engine: &dyn Engine, arguments: RewindArguments) -> Result<(), Failure> {
    let RewindArguments { session, turns, files_only, conversation_only, undo, dry_run, force, json } = arguments;
    let rewind = if undo {
        Rewind::Undo
    } else {
        Rewind::Turns { turns: turns.get(), files: !conversation_only, conversation: !files_only }
    };
    engine.send(Command::Open { session: session.map_or(SessionChoice::Latest, SessionChoice::Id) }).await?;
    let plan = ask!(engine, RewindPlan { rewind });
    if !dry_run {
        engine.send(Command::Rewind { rewind, force }).await?;
    }
    if json {
        print_json(&plan.files)?;
    } else {
        let remark = |is_conflict| if is_conflict { "(changed since)" } else { "" }.to_owned();
        print_table(
            plan.files
                .iter()
                .map(|file| [action_word(file.action).to_owned(), file.path.clone(), remark(file.is_conflict)]),
        )?;
    }
    plan.left_out.iter().for_each(|entry| note(format_args!("warning: left out: {entry}")));
    let files = count(plan.files.len(), "file");
    note(match (dry_run, undo) {
        (true, _) => format!("A dry run: {files} would change."),
        (_, true) => format!("The rewind is undone; {files} changed."),
        _ => format!("Rewound {}; {files} changed. `magi rewind --undo` takes it back.", count(turns.get(), "turn")),
    });
    Ok(engine.send(Command::Close).await?)
}
