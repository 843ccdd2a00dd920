//! Brings the latest manifest up to date with the tree.

use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ports::{Comparison, FileError, Tree};

use super::compare::compare;
use super::manifest::{Content, Entry, Hash, Manifest};
use super::store::{Store, hash};
use super::survey::Survey;
use super::{node, walk};
use crate::Git;

/// Copying this many files is quicker than asking git whether it has them.
const FEW: usize = 32;
/// So many files' results are held at once.
const BATCH: usize = 4096;

/// At the start of a turn.
pub fn before(tree: &Tree, store: &Store, git: &Git) -> Result<(), FileError> {
    let (mut manifest, survey, head) = std::thread::scope(|scope| {
        let (head, last) = (scope.spawn(|| git.head(&tree.root)), store.latest());
        let survey = Survey::of(tree, &last, |entry| entry.is_tracked)?;
        Ok::<_, FileError>((last, survey, head.join().expect("running git does not panic")))
    })?;
    let is_as_stored = !manifest.entries.is_empty() && survey.is_empty() && head == manifest.head;
    survey.apply_to(&mut manifest);
    retry(tree, &mut manifest.entries);
    let unread = manifest.entries.iter().filter(|entry| entry.is_unread()).count();
    if head != manifest.head || unread > FEW {
        lean_on_git(tree, git, &mut manifest);
    }
    let ignored = walk::passed_over(tree, &manifest);
    if is_as_stored && unread == 0 && ignored == manifest.ignored {
        return store.stamp(manifest.taken);
    }
    (manifest.head, manifest.ignored) = (head, ignored);
    manifest.copied += read_all(tree, store, &mut manifest.entries)?;
    save(tree, store, manifest)
}

/// At its end. Every path of `earlier` is looked for, so that one that has since become ignored is not taken for deleted.
pub fn after(tree: &Tree, store: &Store, mut earlier: Manifest) -> Result<Comparison, FileError> {
    let mut survey = Survey::of(tree, &earlier, |_| true)?;
    // Both sides of a change are copied, whatever git has.
    earlier.copied += read_all(tree, store, &mut survey.fresh)?;
    let comparison = compare(&tree.root, &earlier, &survey);
    if !survey.is_empty() {
        survey.apply_to(&mut earlier);
        save(tree, store, earlier)?;
    }
    Ok(comparison)
}

/// Gives another chance to what could not be read, and to what there is room for by now.
fn retry(tree: &Tree, entries: &mut [Entry]) {
    let copies = entries.iter().filter(|entry| matches!(entry.content, Content::Copied(_)));
    let mut room = tree.limits.copied_bytes.saturating_sub(copies.map(|entry| entry.stat.size).sum());
    for entry in entries {
        match entry.content {
            Content::OverBudget if entry.stat.size <= room => room -= entry.stat.size,
            Content::Unreadable => {}
            _ => continue,
        }
        entry.content = Content::None;
    }
}

/// Notes what `HEAD` holds for each file, and adds those of its files that are ignored.
fn lean_on_git(tree: &Tree, git: &Git, manifest: &mut Manifest) {
    manifest.entries.iter_mut().for_each(|entry| entry.is_tracked = false);
    let mut ignored = Vec::new();
    git.committed(&tree.root, |path, id| {
        let name = path.as_os_str().as_bytes();
        let entry = match manifest.position(name) {
            Some(at) => &mut manifest.entries[at],
            None if let Some(stat) = walk::unwalked(tree, path) => ignored.push_mut(Entry::unread(name, stat)),
            None => return,
        };
        entry.is_tracked = true;
        let in_git = Hash::from_hex(id);
        if entry.is_unread() || matches!(entry.content, Content::InGit(hash) if in_git != Some(hash)) {
            entry.content = in_git.map_or(Content::None, Content::MaybeInGit);
        }
    });
    manifest.insert(ignored);
    // History can be rewritten, so only what is in `HEAD` can be leant on.
    for entry in manifest.entries.iter_mut().filter(|entry| !entry.is_tracked) {
        if let Content::InGit(_) = entry.content {
            entry.content = Content::None;
        }
    }
}

fn save(tree: &Tree, store: &Store, mut manifest: Manifest) -> Result<(), FileError> {
    if manifest.copied > tree.limits.stored_bytes / 16 {
        store.prune(tree.limits, &manifest);
        manifest.copied = 0;
    }
    store.save_latest(&manifest)
}

/// Hashes each unread file, copies those that git lacks, and gives the bytes copied. Small files get the budget first.
fn read_all(tree: &Tree, store: &Store, entries: &mut [Entry]) -> Result<u64, FileError> {
    let mut unread: Vec<_> = entries.iter_mut().filter(|entry| entry.is_unread()).collect();
    unread.sort_by_key(|entry| entry.stat.size);
    let (limits, copied) = (tree.limits, AtomicU64::new(0));
    let read = |entry: &&mut Entry| {
        let size = entry.stat.size;
        let has_room = || copied.load(Relaxed) + size <= limits.copied_bytes;
        // A file that git may hold needs no room, so it is worth reading.
        if entry.content == Content::None && size <= limits.file_bytes && !has_room() {
            return Ok(Content::OverBudget);
        }
        let bytes = match node::content(&tree.root.join(entry.path()), entry.stat.kind(), limits.file_bytes) {
            Ok(bytes) => bytes,
            Err(FileError::TooLarge { .. }) => return Ok(Content::TooLarge),
            Err(_) => return Ok(Content::Unreadable),
        };
        match hash(&bytes) {
            hash if entry.content == Content::MaybeInGit(hash) => Ok(Content::InGit(hash)),
            // Under LFS or a cipher, git's bytes are never the file's.
            _ if !has_room() => Ok(Content::OverBudget),
            hash => {
                copied.fetch_add(bytes.len() as u64, Relaxed);
                store.write(&hash.into(), &bytes).map(|()| Content::Copied(hash))
            }
        }
    };
    for batch in unread.chunks_mut(BATCH) {
        for (content, entry) in support::spread(batch, || read).into_iter().zip(batch) {
            entry.content = content?;
        }
    }
    Ok(copied.into_inner())
}
