//! What is kept beside the sessions' logs: titles, and running summaries.
//!
//! All titles share one file, so that a list reads one more file and not one more for each session.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use ports::{FileError, SessionId, StoreError, Summary, SummaryRecord, Timestamp, Title};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use support::{Access, NewFile, create_private_folder, open_protected, read_protected, replace_file, resolve};

use crate::failure::{At, invalid};

const MAX_BYTES: u64 = 256 << 20;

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
    let kept = read::<TitleLine>(path)?.into_iter().filter(|title| keeps(&title.session));
    let text: String = kept.map(|title| line(path, &title)).collect::<Result<_, _>>()?;
    resolve(path).and_then(|path| replace_file(&path, text.as_bytes(), NewFile::Private)).at(path)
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

/// A damaged line costs only itself.
fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, StoreError> {
    match read_protected(path, MAX_BYTES) {
        Err(FileError::NotFound) => Ok(Vec::new()),
        bytes => Ok(bytes
            .at(path)?
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()),
    }
}

fn append(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    let mut file = open_protected(path, Access::AppendOrCreate).at(path)?;
    // A line that a crash tore must not swallow this one.
    let (mut last, length) = ([b'\n'], file.metadata().at(path)?.len());
    let _ = std::os::unix::fs::FileExt::read_exact_at(&file, &mut last, length.saturating_sub(1));
    let text = if last == [b'\n'] { line(path, value)? } else { format!("\n{}", line(path, value)?) };
    file.write_all(text.as_bytes()).and_then(|()| file.sync_data()).at(path)
}

fn line(path: &Path, value: &impl Serialize) -> Result<String, StoreError> {
    serde_json::to_string(value).map(|json| json + "\n").map_err(|error| invalid(path, error))
}

fn lock(path: &Path) -> Result<File, StoreError> {
    let path = path.with_extension("lock");
    path.parent().map(create_private_folder).transpose().at(&path)?;
    let file = open_protected(&path, Access::AppendOrCreate).at(&path)?;
    file.lock().map(|()| file).at(&path)
}
