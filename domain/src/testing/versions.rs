//! Snapshots, git and comments, over a mock disk. A content's id is the content itself, in hex.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ports::mock::{MockComments, MockRepository, MockSnapshots};
use ports::{Arrival, BlobId, Comparison, Difference, FileError, Node, Placement, SnapshotId, State};

use super::World;

fn id(content: &[u8]) -> BlobId {
    BlobId(content.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn file(content: &[u8]) -> State {
    Some(Node::File { mode: 0o644, content: id(content) })
}

impl World {
    /// Every file of the project but `.git` and the one named `ignored`.
    fn tree(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let inside = |(path, content): (PathBuf, _)| Some((path.strip_prefix("/p").ok()?.to_owned(), content));
        self.disk
            .all()
            .into_iter()
            .filter_map(inside)
            .filter(|(path, _)| !path.starts_with(".git") && path != Path::new("ignored"))
            .collect()
    }

    pub(super) fn snapshots(&self) -> MockSnapshots {
        let (mut snapshots, [a, b, c, d, e]) = (MockSnapshots::new(), std::array::from_fn(|_| self.clone()));
        snapshots.expect_take().returning(move |_| {
            a.record().snapshot = a.tree();
            a.record().snapshots_taken += 1;
            Ok(SnapshotId("s".into()))
        });
        snapshots.expect_secure().returning(|_, _| Ok(Vec::new()));
        snapshots.expect_compare().returning(move |_, _| {
            let (old, new) = (b.record().snapshot.clone(), b.tree());
            let paths: BTreeSet<_> =
                old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)).collect();
            let state =
                |tree: &BTreeMap<PathBuf, Vec<u8>>, path: &PathBuf| tree.get(path).and_then(|content| file(content));
            let differs = |path: &'_ PathBuf| Difference {
                keeps_links: false,
                path: path.clone(),
                before: Ok(state(&old, path)),
                after: Ok(state(&new, path)),
                arrival: (!old.contains_key(path)).then(Arrival::default),
            };
            Ok(Comparison { differences: paths.into_iter().map(differs).collect(), gone: Vec::new() })
        });
        let world = self.clone();
        snapshots.expect_recorded().returning(move |_, _, paths| {
            let state =
                |path: &PathBuf| (path.clone(), world.record().snapshot.get(path).and_then(|content| file(content)));
            paths.iter().filter(|path| path.is_relative() && **path != Path::new("ignored")).map(state).collect()
        });
        snapshots.expect_release().return_const(());
        snapshots.expect_keep().returning(|_, content| Ok(id(content)));
        snapshots.expect_contents().returning(move |_, ids, _| {
            let lost = c.record().lost_content.map(|text| id(text.as_bytes()));
            let content = |id: &BlobId| {
                (0..id.0.len()).step_by(2).map(|at| u8::from_str_radix(&id.0[at..at + 2], 16).unwrap()).collect()
            };
            ids.iter()
                .map(|id| if Some(id) == lost.as_ref() { Err(FileError::NotFound) } else { Ok(content(id)) })
                .collect()
        });
        snapshots.expect_look().returning(move |path, _| {
            Ok(d.disk.read(path, u64::MAX).ok().map(|content| Node::File { mode: 0o644, content }))
        });
        snapshots.expect_put().returning(move |nodes| {
            let put = |Placement { path, node, .. }: &Placement| match node.as_ref().and_then(Node::content) {
                Some(content) => e.disk.set(path, super::Node::File(content.clone())),
                None => e.disk.remove(path),
            };
            nodes.iter().map(put).map(Ok).collect()
        });
        snapshots
    }

    pub(super) fn repository(&self) -> MockRepository {
        let (mut repository, world) = (MockRepository::new(), self.clone());
        repository.expect_converts_endings().return_const(true);
        repository.expect_differing().returning(move |_, _| {
            let mut paths: BTreeMap<_, _> = world.tree().into_keys().map(|path| (path, None)).collect();
            paths.extend(world.record().committed.iter().map(|(path, text)| (path.into(), file(text.as_bytes()))));
            Ok(paths.into_iter().collect())
        });
        repository
    }

    pub(super) fn comments(&self) -> MockComments {
        let (mut comments, [a, b]) = (MockComments::new(), std::array::from_fn(|_| self.clone()));
        comments.expect_load().returning(move |_| Ok(a.record().comments.clone()));
        comments.expect_swap().returning(move |_, _, new| {
            b.record().comments = new.clone();
            Ok(true)
        });
        comments
    }
}
