//! The two sides of one changed file.

use std::hash::Hash;
use std::path::PathBuf;

use ports::{FileDiff, FileError, FileStatus, Node, State};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Review;
use crate::checkpoints::MAX_KEPT_BYTES;
use crate::diff::{self, Diff};

const MAX_READ_BYTES: u64 = 16 << 20;
const TOO_LARGE: &str = "too large to show";
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// Old contents are fetched this many at a time, which bounds the memory.
const BATCH: usize = 128;

/// A side that could not be read has the reason.
pub type Version = Result<Option<Node<Content>>, String>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Text(Vec<u8>),
    /// What is not drawn is not held either.
    Opaque {
        hash: u64,
        obstacle: &'static str,
    },
}

pub struct Pair {
    pub path: PathBuf,
    pub renamed_from: Option<PathBuf>,
    /// Where the old side is stored.
    pub stored: State,
    pub old: Version,
    pub new: Version,
}

impl Content {
    fn new(bytes: Vec<u8>) -> Self {
        let obstacle = match diff::is_drawable(&bytes) {
            _ if bytes.starts_with(LFS_POINTER) => "stored with Git LFS",
            true => return Self::Text(bytes),
            false if bytes.contains(&0) => "binary",
            false => TOO_LARGE,
        };
        Self::Opaque { hash: xxh3_64(&bytes), obstacle }
    }
}

pub fn content(version: &Version) -> Option<&Content> {
    version.as_ref().ok()?.as_ref()?.content()
}

/// Empty for a side that is absent, and nothing for one that is not drawn.
pub fn bytes(version: &Version) -> Option<&[u8]> {
    match content(version) {
        Some(Content::Text(bytes)) => Some(bytes),
        _ => matches!(version, Ok(None)).then_some(&[]),
    }
}

/// Leaves out those that turn out to be unchanged. Blocks.
pub fn differing<'a>(
    review: &'a Review,
    olds: &'a [(PathBuf, State)],
    is_git: bool,
) -> impl Iterator<Item = Pair> + 'a {
    let (snapshots, root) = (&review.outside.snapshots, &review.project.root);
    olds.chunks(BATCH).flat_map(move |olds| {
        let ids: Vec<_> = olds.iter().filter_map(|(_, state)| state.as_ref()?.content().cloned()).collect();
        let mut contents = snapshots.contents(root, &ids, MAX_KEPT_BYTES).into_iter();
        olds.iter().filter_map(move |(path, state)| {
            let stored =
                state.as_ref().map(|node| node.try_map(|_| contents.next().unwrap_or(Err(FileError::NotFound))));
            let (mut old, new) = (stored.transpose(), snapshots.look(&root.join(path), MAX_READ_BYTES));
            if let (true, Ok(Some(old)), Ok(Some(new))) = (is_git, &mut old, &new) {
                as_checked_out(old, new, || review.outside.repository.converts_endings(root, path));
            }
            let (old, new) = (version(old), version(new));
            (old != new || old.is_err()).then(|| Pair {
                path: path.clone(),
                renamed_from: None,
                stored: state.clone(),
                old,
                new,
            })
        })
    })
}

fn version(node: Result<Option<Node<Vec<u8>>>, FileError>) -> Version {
    match node {
        Ok(Some(Node::File { mode, content })) => Ok(Some(Node::File { mode, content: Content::new(content) })),
        Ok(Some(Node::Link { content })) => Ok(Some(Node::Link { content: Content::new(content) })),
        Ok(Some(Node::Folder { .. }) | None) => Ok(None),
        Err(FileError::TooLarge { .. }) => Err(TOO_LARGE.to_owned()),
        Err(error) => Err(format!("it cannot be read: {error}")),
    }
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
    pub fn unread(review: &Review, (path, stored): (PathBuf, State)) -> Self {
        let side =
            |exists| if exists { Err("not shown, since so many files have changed".to_owned()) } else { Ok(None) };
        let new = side(review.outside.files.kind(&review.project.root.join(&path)).is_ok());
        Self { path, renamed_from: None, old: side(stored.is_some()), stored, new }
    }

    /// Why its lines are not drawn.
    pub fn obstacle(&self) -> Option<String> {
        [&self.old, &self.new].into_iter().find_map(|version| match (version, content(version)) {
            (Err(cause), _) => Some(cause.clone()),
            (_, Some(Content::Opaque { obstacle, .. })) => Some((*obstacle).to_owned()),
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
        // A diff that ran out of patience may be cut into other hunks the next time.
        let mut version = Xxh3::new();
        (content(&self.old), content(&self.new), &remark, &hunks).hash(&mut version);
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
