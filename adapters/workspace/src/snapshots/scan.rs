//! Brings the latest manifest up to date with the tree.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use ignore::WalkState;
use ports::{BlobId, FileError, Scope, Tree};
use rustix::fs::FileType;

use super::manifest::{Content, Entry, Manifest, Stat, pairs};
use super::node;
use super::store::{Store, hash};
use crate::Git;
use crate::search::walker;

/// Copying this many files is quicker than asking git whether it has them.
const FEW: usize = 32;

/// Every path of `earlier` is looked for, so that one that has since become ignored is not taken for deleted.
pub fn refresh(tree: &Tree, store: &Store, git: &Git, earlier: Option<&Manifest>) -> Result<Manifest, FileError> {
    let taken = Manifest::now();
    let (walked, last) = std::thread::scope(|scope| {
        let last = scope.spawn(|| store.latest());
        (walk(tree), last.join().expect("loading does not panic"))
    });
    let mut entries = walked?;
    add_unseen(
        tree,
        &mut entries,
        earlier.unwrap_or(&last).entries.iter().filter(|entry| entry.is_tracked || earlier.is_some()),
    );

    let mut known = last.entries.iter().peekable();
    for entry in &mut entries {
        while known.next_if(|old| old.path < entry.path).is_some() {}
        if let Some(old) = known.peek().filter(|old| old.path == entry.path) {
            entry.is_tracked = old.is_tracked;
            let is_same = old.stat == entry.stat && last.is_settled(old);
            entry.content = if is_same { old.content } else { Content::None };
        }
    }
    let is_unread = |entry: &Entry| entry.content == Content::None && entry.stat.kind() != FileType::Directory;
    let unread = entries.iter().filter(|entry| is_unread(entry)).count();
    if unread == 0 && entries.len() == last.entries.len() && entries == last.entries && !last.entries.is_empty() {
        store.stamp(taken)?;
        return Ok(Manifest { taken, ..last });
    }

    // After a turn, both sides of a change are copied whatever git has.
    let asks_git = earlier.is_none() && (unread > FEW || last.entries.is_empty());
    let committed = if asks_git { git.committed(&tree.root) } else { HashMap::new() };
    if asks_git {
        mark_tracked(tree, &mut entries, &committed);
    }
    let copied = read_all(tree, store, &committed, entries.iter_mut().filter(|entry| is_unread(entry)).collect())?;
    let mut manifest = Manifest { taken, copied: last.copied + copied, entries };
    if manifest.copied > tree.limits.stored_bytes / 16 {
        store.prune(tree.limits.stored_bytes, [&manifest].into_iter().chain(earlier));
        manifest.copied = 0;
    }
    store.save_latest(&manifest).map(|()| manifest)
}

fn walk(tree: &Tree) -> Result<Vec<Entry>, FileError> {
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
fn add_unseen<'a>(tree: &Tree, entries: &mut Vec<Entry>, wanted: impl Iterator<Item = &'a Entry>) {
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

fn mark_tracked(tree: &Tree, entries: &mut Vec<Entry>, committed: &HashMap<OsString, BlobId>) {
    entries.iter_mut().for_each(|entry| entry.is_tracked = committed.contains_key(entry.path().as_os_str()));
    let is_unseen = |path: &&OsString| entries.binary_search_by(|entry| entry.path[..].cmp(path.as_bytes())).is_err();
    let ignored: Vec<_> =
        committed.keys().filter(is_unseen).filter_map(|path| unwalked(tree, Path::new(path))).collect();
    entries.extend(ignored.into_iter().map(|entry| Entry { is_tracked: true, ..entry }));
    entries.sort_by(|a, b| a.path.cmp(&b.path));
}

/// Hashes each file, copies those that git lacks, and gives the bytes copied. Small files get the budget first.
fn read_all(
    tree: &Tree,
    store: &Store,
    committed: &HashMap<OsString, BlobId>,
    mut unread: Vec<&mut Entry>,
) -> Result<u64, FileError> {
    unread.sort_by_key(|entry| entry.stat.size);
    let copied = AtomicU64::new(0);
    let read = |entry: &Entry| {
        let in_git = committed.get(entry.path().as_os_str());
        if in_git.is_none()
            && entry.stat.size <= tree.limits.file_bytes
            && copied.load(Relaxed) + entry.stat.size > tree.limits.copied_bytes
        {
            return Ok(Content::OverBudget);
        }
        let bytes = match node::content(&tree.root.join(entry.path()), entry.stat.kind(), tree.limits.file_bytes) {
            Ok(bytes) => bytes,
            Err(FileError::TooLarge { .. }) => return Ok(Content::TooLarge),
            Err(_) => return Ok(Content::Unreadable),
        };
        let hash = hash(&bytes);
        let id = hash.into();
        if in_git == Some(&id) {
            return Ok(Content::InGit(hash));
        }
        copied.fetch_add(bytes.len() as u64, Relaxed);
        store.write(&id, &bytes).map(|()| Content::Copied(hash))
    };
    let (threads, next) = (
        std::thread::available_parallelism().map_or(1, usize::from).min(unread.len().div_ceil(FEW)),
        AtomicUsize::new(0),
    );
    let slots: Vec<_> = unread.into_iter().map(Mutex::new).collect();
    let work = || {
        while let Some(slot) = slots.get(next.fetch_add(1, Relaxed)) {
            let mut entry = slot.lock().expect("no holder panics");
            entry.content = read(&entry)?;
        }
        Ok::<_, FileError>(())
    };
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        others.into_iter().fold(work(), |result, other| result.and(other.join().expect("reading does not panic")))
    })?;
    Ok(copied.into_inner())
}
