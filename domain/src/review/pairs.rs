//! The two sides of one changed file.

use std::path::PathBuf;

use ports::{FileDiff, FileError, FileStatus, Node, State};
use xxhash_rust::xxh3::Xxh3;

use super::Review;
use crate::diff::{self, Diff};

const MAX_READ_BYTES: u64 = 16 << 20;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// A side that could not be read has the reason.
pub type Version = Result<Option<Node<Vec<u8>>>, String>;

pub struct Pair {
    pub path: PathBuf,
    pub renamed_from: Option<PathBuf>,
    pub old: Version,
    pub new: Version,
}

pub fn bytes(version: &Version) -> Option<&[u8]> {
    Some(version.as_ref().ok()?.as_ref().and_then(Node::content).map_or(&[], Vec::as_slice))
}

/// Leaves out those that turn out to be unchanged. Blocks.
pub fn load(review: &Review, olds: Vec<(PathBuf, State)>, is_git: bool) -> Vec<Pair> {
    let (snapshots, root) = (&review.outside.snapshots, &review.project.root);
    let ids: Vec<_> = olds.iter().filter_map(|(_, state)| state.as_ref()?.content().cloned()).collect();
    let mut contents = snapshots.contents(root, &ids).into_iter();
    let version = |node: Result<Option<Node<Vec<u8>>>, FileError>| match node {
        Ok(node) => Ok(node.filter(|node| node.content().is_some())),
        Err(FileError::TooLarge { .. }) => Err("too large to show".to_owned()),
        Err(error) => Err(format!("it cannot be read: {error}")),
    };
    let pair = |(path, state): (PathBuf, State)| {
        let mut old = version(
            state.map(|node| node.try_map(|_| contents.next().unwrap_or(Err(FileError::NotFound)))).transpose(),
        );
        let new = version(snapshots.look(&root.join(&path), MAX_READ_BYTES));
        if let (true, Ok(Some(old)), Ok(Some(new))) = (is_git, &mut old, &new) {
            as_checked_out(old, new, || review.outside.repository.converts_endings(root, &path));
        }
        (old != new || old.is_err()).then_some(Pair { path, renamed_from: None, old, new })
    };
    olds.into_iter().filter_map(pair).collect()
}

/// git knows one bit of a mode, and may store LF where the working tree has CRLF.
fn as_checked_out(old: &mut Node<Vec<u8>>, new: &Node<Vec<u8>>, converts_endings: impl Fn() -> bool) {
    let (Node::File { mode, content }, Node::File { mode: new_mode, content: new_content }) = (old, new) else {
        return;
    };
    if (*mode ^ new_mode) & 0o100 == 0 {
        *mode = *new_mode;
    }
    let mut endings = memchr::memchr_iter(b'\n', new_content).peekable();
    let is_all_crlf = endings.peek().is_some() && endings.all(|at| new_content[..at].ends_with(b"\r"));
    if is_all_crlf && diff::is_drawable(content) && !content.contains(&b'\r') && converts_endings() {
        *content = content.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    }
}

impl Pair {
    pub fn unread((path, state): (PathBuf, State)) -> Self {
        let unread = || Err("not shown, since so many files have changed".to_owned());
        Self { path, renamed_from: None, old: if state.is_some() { unread() } else { Ok(None) }, new: unread() }
    }

    /// Why its lines are not drawn.
    pub fn obstacle(&self) -> Option<String> {
        [&self.old, &self.new].into_iter().find_map(|version| match (version, bytes(version)) {
            (Err(cause), _) => Some(cause.clone()),
            (_, Some(bytes)) if bytes.starts_with(LFS_POINTER) => Some("stored with Git LFS".to_owned()),
            (_, Some(bytes)) if !diff::is_drawable(bytes) => {
                Some(if bytes.contains(&0) { "binary" } else { "too large to show" }.to_owned())
            }
            _ => None,
        })
    }

    pub fn diff(&self) -> FileDiff {
        let (obstacle, old, new) =
            (self.obstacle(), bytes(&self.old).unwrap_or_default(), bytes(&self.new).unwrap_or_default());
        let Diff { added, removed, hunks } =
            if obstacle.is_none() { diff::between_bytes(old, new) } else { Diff::default() };
        let status = match (&self.old, &self.new) {
            _ if self.renamed_from.is_some() => FileStatus::Renamed,
            (Ok(None), _) => FileStatus::Added,
            (_, Ok(None)) => FileStatus::Deleted,
            _ => FileStatus::Modified,
        };
        let remark = obstacle.or(match (&self.old, &self.new) {
            (Ok(Some(Node::File { mode: from, .. })), Ok(Some(Node::File { mode: to, .. }))) if from != to => {
                Some(format!("mode {from:o} to {to:o}"))
            }
            (_, Ok(Some(Node::Link { .. }))) => Some("a symbolic link".to_owned()),
            (Ok(Some(Node::Link { .. })), _) => Some("was a symbolic link".to_owned()),
            _ => None,
        });
        let mut version = Xxh3::new();
        [old, b"\0", new, remark.as_deref().unwrap_or_default().as_bytes()]
            .iter()
            .for_each(|part| version.update(part));
        let renamed_from = self.renamed_from.as_ref().map(|path| path.display().to_string());
        FileDiff {
            path: self.path.clone(),
            status,
            renamed_from,
            added,
            removed,
            hunks,
            remark,
            version: format!("{:016x}", version.digest()),
        }
    }
}
