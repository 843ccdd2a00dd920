//! The `write` and `edit` tools. Each works out the new bytes first, and only then touches the file.

mod document;
mod miss;

use std::path::{Path, PathBuf};

use ports::{Detail, FileError, FileView};
use serde::Deserialize;

use super::read::{explain, fingerprint};
use super::{Call, Intent, Output};
use crate::diff::{self, Diff};
use crate::secrets::MASK;
use crate::session::Session;
use crate::text::{count, head};
use crate::{checkpoints, diagnostics, permissions};
use document::Document;

const MAX_DIFF_BYTES: usize = 32 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    pub path: String,
    content: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub path: String,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

/// A change that has been worked out but not yet made.
struct Plan {
    path: PathBuf,
    /// The fingerprint of the file as it was, if there was one.
    before: Option<u64>,
    bytes: Vec<u8>,
    diff: Diff,
    /// The model knows all of the new content.
    is_known: bool,
    report: String,
    /// The old text and the new, if a language server is to see them.
    texts: Option<(Option<String>, String)>,
}

pub async fn write(call: &Call<'_>, arguments: Write) -> Result<Output, String> {
    let path = call.resolve(&arguments.path, Intent::Change).await?;
    let plan = call.look(move |session, _| plan_write(session, path, &arguments.content)).await?;
    carry_out(call, plan).await
}

pub async fn edit(call: &Call<'_>, arguments: Edit) -> Result<Output, String> {
    let path = call.resolve(&arguments.path, Intent::Change).await?;
    let plan = call.look(move |session, _| plan_edit(session, path, &arguments)).await?;
    carry_out(call, plan).await
}

fn plan_write(session: &Session, path: PathBuf, content: &str) -> Result<Plan, String> {
    let name = session.project.show(&path);
    let old = current(session, &path)?;
    let before = old.as_deref().map(fingerprint);
    let old = Document::new(old.unwrap_or_default()).map_err(|problem| format!("{name} {problem}"))?;
    let new = old.rewritten(content).map_err(|problem| format!("{name} {problem}"))?;
    if !old.is_empty() && old != new {
        match seen(session, &path) {
            Some(view) if Some(view.fingerprint) != before => {
                return Err(format!("{name} has changed since you read it. Read it again, so that nothing is lost."));
            }
            Some(view) if view.whole => {}
            Some(_) => {
                return Err(format!(
                    "You have seen only part of {name}. Read the rest first or, if lines were cut, use edit."
                ));
            }
            None => return Err(format!("{name} exists, and you have not read it. Read it first, or use edit.")),
        }
    }
    let report = format!(
        "{} {name} ({}).",
        if before.is_some() { "Wrote" } else { "Created" },
        count(content.lines().count(), "line")
    );
    Plan::new(session, path, before, &old, new, true, report)
}

fn plan_edit(session: &Session, path: PathBuf, edit: &Edit) -> Result<Plan, String> {
    let name = session.project.show(&path);
    let old = current(session, &path)?.ok_or_else(|| explain(session, &path, &FileError::NotFound))?;
    let before = fingerprint(&old);
    let old = Document::new(old).map_err(|problem| format!("{name} {problem}"))?;
    let (new, lines) = old
        .edited(&edit.old_text, &edit.new_text, edit.replace_all.unwrap_or(false))
        .map_err(|problem| format!("Nothing was changed: {name} {problem}"))?;
    let report = match lines[..] {
        [line] => format!("Edited {name} at line {line}."),
        _ => format!("Edited {name} in {} places.", lines.len()),
    };
    let is_known = seen(session, &path).is_some_and(|view| view.whole && view.fingerprint == before);
    Plan::new(session, path, Some(before), &old, new, is_known, report)
}

impl Plan {
    fn new(
        session: &Session,
        path: PathBuf,
        before: Option<u64>,
        old: &Document,
        new: Document,
        is_known: bool,
        report: String,
    ) -> Result<Self, String> {
        let (old_text, new_text) = (old.text(), new.text());
        if new_text.contains(MASK)
            && (!old_text.contains(MASK) || session.config().secrets.mask(&*old_text) != *old_text)
        {
            return Err(format!(
                "Nothing was changed: `{MASK}` stands for a secret, and would replace it. Edit around it."
            ));
        }
        let diff = diff::between(&old_text, &new_text);
        let texts = diagnostics::is_wanted(session, &path, new_text.len())
            .then(|| (before.map(|_| old_text.to_string()), new_text.to_string()));
        Ok(Self { path, before, bytes: new.into_bytes(), diff, is_known, report, texts })
    }
}

async fn carry_out(call: &Call<'_>, plan: Plan) -> Result<Output, String> {
    let Plan { path, before, bytes, diff, is_known, mut report, texts } = plan;
    permissions::clear_change(call, &path, &diff.hunks).await?;
    checkpoints::before_change(call.session, Some(&path), call.cancel).await?;
    let (session, name, after) = (call.session.clone(), call.session.project.show(&path), fingerprint(&bytes));
    let detail =
        Detail::Change { path: name.clone(), added: diff.added, removed: diff.removed, diff: bounded(&diff.hunks) };
    let view =
        is_known.then(|| FileView { path: path.clone(), fingerprint: after, lines: usize::MAX >> 32, whole: true });
    let (written, turn) = (path.clone(), call.session.family.recorder.turnstile.lock().await);
    // An interrupt waits for this, so that the result tells the truth.
    let writing = call.session.outside.blocking(move |outside| {
        if current(&session, &path)?.as_deref().map(fingerprint) != before {
            return Err(format!("{name} was changed by someone else just now. Read it again."));
        }
        let is_needed = before != Some(after);
        if is_needed {
            outside.files.write(&path, &bytes).map_err(|error| format!("{name} is unchanged: {error}"))
        } else {
            Ok(())
        }
    });
    writing.await?;
    checkpoints::note_write(call.session, &written, before, after);
    drop(turn);
    if let Some((old, new)) = texts
        && let Some(errors) = diagnostics::after_edit(call, &written, old, new).await
    {
        report.extend(["\n", &errors]);
    }
    Ok(Output { detail: Some(detail), view, ..Output::text(report) })
}

fn current(session: &Session, path: &Path) -> Result<Option<Vec<u8>>, String> {
    match session.outside.files.read(path, checkpoints::MAX_KEPT_BYTES) {
        Err(FileError::NotFound) => Ok(None),
        bytes => bytes.map(Some).map_err(|error| explain(session, path, &error)),
    }
}

fn seen(session: &Session, path: &Path) -> Option<FileView> {
    session.journal.context(|context| context.known.files.get(path).cloned())
}

fn bounded(hunks: &str) -> String {
    let kept = head(hunks, MAX_DIFF_BYTES);
    if kept.len() == hunks.len() { kept.to_owned() } else { format!("{kept}\n\\ The rest is not shown\n") }
}
