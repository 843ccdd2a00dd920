//! Lists what a tree holds, and reads no file.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ignore::WalkState;
use ports::{FileError, Scope, Tree};
use rustix::fs::FileType;

use super::manifest::{Entry, Manifest, Stat};
use crate::search::walker;

/// Gives `each` every path that is not ignored, as bytes from the root on, from many threads.
pub fn walk(tree: &Tree, each: impl Fn(&[u8], Stat) + Sync) -> Result<(), FileError> {
    let scope = Scope { path: tree.root.clone(), excluded: tree.excluded.clone(), ..Scope::default() };
    let (count, limit, prefix) = (AtomicUsize::new(0), tree.limits.entries, tree.root.join("").as_os_str().len());
    // `.ignore` files speak of searching only.
    walker(&scope).ignore(false).build_parallel().run(|| {
        Box::new(|found| {
            let found = found.ok().filter(|found| found.depth() > 0);
            let Some((stat, found)) = found.and_then(|found| Some((stat_of(found.path())?, found))) else {
                return WalkState::Continue;
            };
            each(&found.path().as_os_str().as_bytes()[prefix..], stat);
            if count.fetch_add(1, Relaxed) < limit { WalkState::Continue } else { WalkState::Quit }
        })
    });
    if count.into_inner() > limit {
        return Err(FileError::Other(format!("the project has over {limit} files that are not ignored")));
    }
    Ok(())
}

fn stat_of(path: &Path) -> Option<Stat> {
    let stat = Stat::from(&path.symlink_metadata().ok()?);
    matches!(stat.kind(), FileType::RegularFile | FileType::Symlink | FileType::Directory).then_some(stat)
}

/// Of a path that the walk passed by. What lies beyond a link is not in the tree.
pub fn unwalked(tree: &Tree, relative: &Path) -> Option<Stat> {
    let path = tree.root.join(relative);
    let is_inside = !tree.excluded.iter().any(|outer| path.starts_with(outer))
        && support::open_folder(path.parent()?, false).is_ok();
    stat_of(&path).filter(|_| is_inside)
}

/// What lies in the manifest's folders and is not in it, in the order of its bytes. An ignored folder is not entered.
pub fn passed_over(tree: &Tree, manifest: &Manifest) -> Vec<Vec<u8>> {
    let folders = manifest.entries.iter().filter(|entry| entry.stat.kind() == FileType::Directory).map(Entry::path);
    let folders: Vec<_> = folders.chain([Path::new("")]).collect();
    let in_folder = |folder: &&Path| {
        let found = std::fs::read_dir(tree.root.join(folder)).into_iter().flatten().flatten();
        let paths = found.map(|found| folder.join(found.file_name()).into_os_string().into_encoded_bytes());
        paths.filter(|path| manifest.position(path).is_none()).collect::<Vec<_>>()
    };
    let mut paths = support::spread(&folders, || in_folder).concat();
    paths.sort_unstable();
    paths
}
