//! Puts paths into given states. All that can be checked is checked before the first is touched.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ports::{BlobId, Change, EngineError, FileError, Node, Placement, State, relative_to};

use super::MAX_KEPT_BYTES;
use crate::Outside;

/// Contents are fetched this many at a time, which bounds the memory.
const BATCH: usize = 64;

/// Takes each path, in path order, from `before` to `after`. Gives the changes that were made: a folder that holds
/// someone else's files stays. Blocks.
pub fn restore(outside: &Outside, root: &Path, mut changes: Vec<Change>) -> Result<Vec<Change>, EngineError> {
    let refuse =
        |path: &Path, cause: &str| EngineError::failed(format!("nothing was changed: {}: {cause}", path.display()));
    let going: HashSet<_> =
        changes.iter().filter(|change| change.after.is_none()).map(|change| root.join(&change.path)).collect();
    let is_blocked = |change: &Change| {
        is_folder(&change.before) && !is_folder(&change.after) && !empties(outside, &root.join(&change.path), &going)
    };
    changes.retain(|change| change.after.is_some() || !is_blocked(change));
    if let Some(blocked) = changes.iter().find(|change| is_blocked(change)) {
        return Err(refuse(&blocked.path, "it is now a folder with other files in it"));
    }
    let filled: Vec<_> =
        changes.iter().filter(|change| change.after.iter().any(|node| node.content().is_some())).collect();
    for batch in filled.chunks(BATCH) {
        fetch(outside, root, batch).map_err(|path| refuse(&path, "its saved copy is missing or damaged"))?;
    }

    let put_one = |change: &Change, node| put(outside, root, &[placement(root, change, node)]);
    for change in changes.iter().rev().filter(|change| change.after.is_none()) {
        put_one(change, None)?;
    }
    let folders = changes.iter().filter_map(|change| match change.after {
        Some(Node::Folder { mode }) => Some((change, mode)),
        _ => None,
    });
    // A folder must be writable until its files are in it.
    folders.clone().try_for_each(|(change, mode)| put_one(change, Some(Node::Folder { mode: mode | 0o700 })))?;
    for batch in filled.chunks(BATCH) {
        let lost = |path: PathBuf| cut_short(&path, &FileError::NotFound);
        put(outside, root, &fetch(outside, root, batch).map_err(lost)?)?;
    }
    folders.rev().try_for_each(|(change, mode)| put_one(change, Some(Node::Folder { mode })))?;
    Ok(changes)
}

fn is_folder(state: &State) -> bool {
    matches!(state, Some(Node::Folder { .. }))
}

/// Whether nothing is left in the folder once these paths have gone.
fn empties(outside: &Outside, folder: &Path, going: &HashSet<PathBuf>) -> bool {
    let entries = outside.files.list(folder).unwrap_or_default();
    entries.iter().all(|entry| {
        let path = folder.join(&entry.name);
        going.contains(&path) && (entry.kind != ports::FileKind::Folder || empties(outside, &path, going))
    })
}

/// What is to be at each of these paths. The error is one whose content is lacking.
fn fetch(outside: &Outside, root: &Path, batch: &[&Change]) -> Result<Vec<Placement>, PathBuf> {
    let ids: Vec<BlobId> = batch.iter().flat_map(|change| &change.after).filter_map(Node::content).cloned().collect();
    let mut contents = outside.snapshots.contents(root, &ids, MAX_KEPT_BYTES).into_iter();
    let target = |change: &&Change| {
        let content = |_: &BlobId| contents.next().and_then(Result::ok).ok_or_else(|| change.path.clone());
        Ok(placement(root, change, change.after.as_ref().map(|node| node.try_map(content)).transpose()?))
    };
    batch.iter().map(target).collect()
}

fn placement(root: &Path, change: &Change, node: Option<Node<Vec<u8>>>) -> Placement {
    Placement { path: root.join(&change.path), node, keeps_links: change.keeps_links }
}

fn put(outside: &Outside, root: &Path, placements: &[Placement]) -> Result<(), EngineError> {
    let mut results = outside.snapshots.put(placements).into_iter().zip(placements);
    results.try_for_each(|(result, at)| result.map_err(|error| cut_short(relative_to(&at.path, root), &error)))
}

fn cut_short(path: &Path, error: &FileError) -> EngineError {
    EngineError::failed(format!("{}: {error}. Mend that, and the same rewind finishes the rest", path.display()))
}
