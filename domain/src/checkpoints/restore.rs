//! Puts paths into given states. All that can be checked is checked before the first is touched.

use std::collections::HashSet;
use std::path::Path;

use ports::{BlobId, Change, EngineError, FileError, Node, State};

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
    for_each_target(outside, root, &changes, |path, node| {
        node.map(drop).map_err(|_| refuse(path, "its saved copy is missing or damaged"))
    })?;

    let put = |path: &Path, node: Result<Option<Node<Vec<u8>>>, FileError>| {
        let cut_short = |error| {
            EngineError::failed(format!(
                "{}: {error}. Mend that, and the same rewind finishes the rest",
                path.display()
            ))
        };
        node.and_then(|node| outside.snapshots.put(&root.join(path), &node)).map_err(cut_short)
    };
    changes.iter().rev().filter(|change| change.after.is_none()).try_for_each(|change| put(&change.path, Ok(None)))?;
    // A folder must be writable until its files are in it.
    let open = |node| if let Node::Folder { mode } = node { Node::Folder { mode: mode | 0o700 } } else { node };
    for_each_target(outside, root, &changes, |path, node| put(path, node.map(|node| Some(open(node)))))?;
    for change in changes.iter().rev() {
        if let Some(Node::Folder { mode }) = change.after {
            put(&change.path, Ok(Some(Node::Folder { mode })))?;
        }
    }
    Ok(changes)
}

fn is_folder(state: &State) -> bool {
    matches!(state, Some(Node::Folder { .. }))
}

/// Whether nothing is left in the folder once these paths have gone.
fn empties(outside: &Outside, folder: &Path, going: &HashSet<std::path::PathBuf>) -> bool {
    let entries = outside.files.list(folder).unwrap_or_default();
    entries.iter().all(|entry| {
        let path = folder.join(&entry.name);
        going.contains(&path) && (entry.kind != ports::FileKind::Folder || empties(outside, &path, going))
    })
}

fn for_each_target(
    outside: &Outside,
    root: &Path,
    changes: &[Change],
    visit: impl Fn(&Path, Result<Node<Vec<u8>>, FileError>) -> Result<(), EngineError>,
) -> Result<(), EngineError> {
    let targets: Vec<_> = changes.iter().filter_map(|change| Some((&change.path, change.after.as_ref()?))).collect();
    targets.chunks(BATCH).try_for_each(|batch| {
        let ids: Vec<BlobId> = batch.iter().filter_map(|(_, node)| node.content().cloned()).collect();
        let mut contents = outside.snapshots.contents(root, &ids).into_iter();
        batch.iter().try_for_each(|(path, node)| {
            visit(path, node.try_map(|_| contents.next().unwrap_or(Err(FileError::NotFound))))
        })
    })
}
