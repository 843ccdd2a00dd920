//! What is kept beside the sessions' logs: titles, and running summaries.
//!
//! All titles share one file, so that a list reads one more file and not one more for each session.

use std::fs::File;
use std::path::Path;

use ports::{SessionId, StoreError, Summary, SummaryRecord, Timestamp, Title};
use serde::{Deserialize, Serialize};
use support::{create_private_folder, lock_file};

use crate::failure::At;
use crate::lines::{self, read};

#[derive(Serialize, Deserialize)]
struct TitleLine {
    session: String,
    title: String,
    by_user: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum SummaryLine {
    Summary { at: i64, next: usize, text: String },
    Switched { on: bool },
}

pub fn titles(path: &Path) -> Result<Vec<Title>, StoreError> {
    let title =
        |TitleLine { session, title, by_user }| Title { session: SessionId(session), text: title, is_given: by_user };
    Ok(read(path)?.into_iter().map(title).collect())
}

pub fn add_title(path: &Path, title: &Title) -> Result<(), StoreError> {
    let _lock = lock(path)?;
    append(path, &TitleLine { session: title.session.0.clone(), title: title.text.clone(), by_user: title.is_given })
}

pub fn keep_titles(path: &Path, keeps: impl Fn(&str) -> bool) -> Result<(), StoreError> {
    let _lock = lock(path)?;
    let mut titles = read::<TitleLine>(path)?;
    titles.retain(|title| keeps(&title.session));
    lines::replace(path, &titles)
}

pub fn summaries(path: &Path) -> Result<Vec<SummaryRecord>, StoreError> {
    let record = |line| match line {
        SummaryLine::Summary { at, next, text } => SummaryRecord::Entry(Summary { at: Timestamp(at), next, text }),
        SummaryLine::Switched { on } => SummaryRecord::Switched { is_on: on },
    };
    Ok(read(path)?.into_iter().map(record).collect())
}

pub fn add_summary(path: &Path, record: &SummaryRecord) -> Result<(), StoreError> {
    path.parent().map(create_private_folder).transpose().at(path)?;
    match record.clone() {
        SummaryRecord::Entry(Summary { at, next, text }) => {
            append(path, &SummaryLine::Summary { at: at.0, next, text })
        }
        SummaryRecord::Switched { is_on } => append(path, &SummaryLine::Switched { on: is_on }),
    }
}

fn append(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    lines::append(path, value)?.sync_data().at(path)
}

fn lock(path: &Path) -> Result<File, StoreError> {
    let path = path.with_extension("lock");
    lock_file(&path).at(&path)
}
