//! Lists what a tree holds, and reads no file.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;

use ignore::WalkState;
use ports::{BlobId, FileError, Scope, Tree};
use rustix::fs::FileType;

use super::manifest::{Content, Entry, Stat, pairs};
use crate::search::walker;

pub fn walk(tree: &Tree) -> Result<Vec<Entry>, FileError> {
    let scope = Scope { path: tree.root.clone(), excluded: tree.excluded.clone(), ..Scope::default() };
    let (entries, prefix) = (Mutex::new(Vec::new()), tree.root.join("").as_os_str().len());
    // `.ignore` files speak of searching only.
    walker(&scope).ignore(false).build_parallel().run(|| {
        Box::new(|found| {
            let found = found.ok().filter(|found| found.depth() > 0);
            let entry = found.and_then(|found| entry_at(found.path(), &found.path().as_os_str().as_bytes()[prefix..]));
            let mut entries = entries.lock().expect("no holder panics");
            entries.extend(entry);
            if entries.len() > tree.limits.entries { WalkState::Quit } else { WalkState::Continue }
        })
    });
    let mut entries = entries.into_inner().expect("no holder panics");
    if entries.len() > tree.limits.entries {
        return Err(FileError::Other(format!(
            "the project has over {} files that are not ignored",
            tree.limits.entries
        )));
    }
    entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

fn entry_at(path: &Path, relative: &[u8]) -> Option<Entry> {
    let stat = Stat::from(&path.symlink_metadata().ok()?);
    let is_kept = matches!(stat.kind(), FileType::RegularFile | FileType::Symlink | FileType::Directory);
    is_kept.then(|| Entry { path: relative.to_owned(), stat, content: Content::None, is_tracked: false })
}

/// Adds those of `wanted`, which is sorted, that exist although the walk passed them by.
pub fn add_unseen<'a>(tree: &Tree, entries: &mut Vec<Entry>, wanted: impl Iterator<Item = &'a Entry>) {
    let mut seen = entries.iter().peekable();
    let unseen = wanted.filter(|wanted| {
        while seen.next_if(|entry| entry.path < wanted.path).is_some() {}
        seen.peek().is_none_or(|entry| entry.path != wanted.path)
    });
    let found: Vec<_> = unseen
        .filter_map(|wanted| Some(Entry { is_tracked: wanted.is_tracked, ..unwalked(tree, wanted.path())? }))
        .collect();
    if !found.is_empty() {
        *entries = pairs(entries, &found).filter_map(|(a, b)| a.or(b).cloned()).collect();
    }
}

/// What lies beyond a link is not in the tree.
fn unwalked(tree: &Tree, relative: &Path) -> Option<Entry> {
    let path = tree.root.join(relative);
    let is_inside = !tree.excluded.iter().any(|outer| path.starts_with(outer))
        && support::open_folder(path.parent()?, false).is_ok();
    entry_at(&path, relative.as_os_str().as_bytes()).filter(|_| is_inside)
}

pub fn mark_tracked(tree: &Tree, entries: &mut Vec<Entry>, committed: &HashMap<OsString, BlobId>) {
    entries.iter_mut().for_each(|entry| entry.is_tracked = committed.contains_key(entry.path().as_os_str()));
    let is_unseen = |path: &&OsString| entries.binary_search_by(|entry| entry.path[..].cmp(path.as_bytes())).is_err();
    let ignored: Vec<_> =
        committed.keys().filter(is_unseen).filter_map(|path| unwalked(tree, Path::new(path))).collect();
    entries.extend(ignored.into_iter().map(|entry| Entry { is_tracked: true, ..entry }));
    entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
}

/// What lies in the folders of `entries` and is not among them, in the order of its bytes. An ignored folder is not entered.
pub fn passed_over(tree: &Tree, entries: &[Entry]) -> Vec<Vec<u8>> {
    let folders = entries.iter().filter(|entry| entry.stat.kind() == FileType::Directory).map(Entry::path);
    let folders: Vec<_> = folders.chain([Path::new("")]).collect();
    let walked: HashSet<_> = entries.iter().map(|entry| &entry.path[..]).collect();
    let in_folder = |folder: &&Path| {
        let found = std::fs::read_dir(tree.root.join(folder)).into_iter().flatten().flatten();
        let paths = found.map(|found| folder.join(found.file_name()).into_os_string().into_encoded_bytes());
        paths.filter(|path| !walked.contains(&path[..])).collect::<Vec<_>>()
    };
    let mut paths = support::spread(&folders, || in_folder).concat();
    paths.sort_unstable();
    paths
}
