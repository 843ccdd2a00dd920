//! Earlier prompts, one JSON string to a line.

use std::io::Write;
use std::path::Path;

use ports::StoreError;
use support::{Access, NewFile, open_protected, replace_file};

use super::read_if_present;
use crate::failure::At;

/// Past this size the older half goes.
const MAX_BYTES: u64 = 1 << 20;

pub fn read(path: &Path) -> Result<Vec<String>, StoreError> {
    let content = read_if_present(path)?.unwrap_or_default();
    Ok(content.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

pub fn append(path: &Path, text: &str) -> Result<(), StoreError> {
    // One huge paste must not push out everything else.
    if text.len() as u64 > MAX_BYTES / 4 {
        return Ok(());
    }
    let mut file = open_protected(path, Access::AppendOrCreate).at(path)?;
    // The newline comes first, so a line torn by a crash cannot swallow this one.
    file.write_all(format!("\n{}", serde_json::Value::from(text)).as_bytes()).at(path)?;
    if file.metadata().at(path)?.len() <= MAX_BYTES {
        return Ok(());
    }
    let content = read_if_present(path)?.unwrap_or_default();
    let newer = &content[content.len() / 2..];
    replace_file(path, &newer[memchr::memchr(b'\n', newer).unwrap_or(newer.len())..], NewFile::Private).at(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_prompts_stay_when_the_file_is_trimmed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history");
        let prompts: Vec<_> = (0..25).map(|n| format!("{n}\n{}", "x".repeat(50_000))).collect();
        prompts.iter().for_each(|text| append(&path, text).unwrap());
        let kept = read(&path).unwrap();
        assert!((10..25).contains(&kept.len()) && prompts.ends_with(&kept));
    }
}
