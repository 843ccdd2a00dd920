//! The list of a tree's files at one moment. It is only a cache and a turn's working note: what lasts is in the session's log.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use ports::{BlobId, Node, State, Unrecorded};
use rustix::fs::{FileType, RawMode};
use serde::{Deserialize, Serialize};

const NANOS: i64 = 1_000_000_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    /// When the scan began, by the clock that stamps files.
    #[serde(skip)]
    pub taken: i64,
    /// Bytes copied since the store was last pruned.
    pub copied: u64,
    /// In the order of their paths' bytes.
    pub entries: Vec<Entry>,
    /// The names that the walk passed over, in the same order.
    pub ignored: Vec<Vec<u8>>,
    /// The commit whose files `Content::InGit` leans on.
    pub head: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(with = "serde_bytes")]
    pub path: Box<[u8]>,
    pub stat: Stat,
    pub content: Content,
    /// git tracks it, so it counts even if it is ignored.
    pub is_tracked: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stat {
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    /// Unlike the modification time, no program can set this back.
    pub changed: i64,
    pub born: i64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// A folder's, or not read yet.
    None,
    Copied(Hash),
    InGit(Hash),
    TooLarge,
    OverBudget,
    Unreadable,
    /// Not read yet, and this is what `HEAD` has at its path.
    MaybeInGit(Hash),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Hash(#[serde(with = "serde_bytes")] pub [u8; 20]);

impl Hash {
    /// None for a repository that names its objects by SHA-256.
    pub fn from_hex(id: &str) -> Option<Self> {
        hex::FromHex::from_hex(id).ok().map(Self)
    }
}

impl From<Hash> for BlobId {
    fn from(hash: Hash) -> Self {
        Self(hex::encode(hash.0))
    }
}

impl From<&Metadata> for Stat {
    fn from(metadata: &Metadata) -> Self {
        let changed = metadata.ctime() * NANOS + metadata.ctime_nsec();
        let born = metadata.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        let born = born.map_or(changed, |since| since.as_nanos() as i64);
        // A folder's own times only say that something in it changed.
        let (size, changed) = if metadata.is_dir() { (0, 0) } else { (metadata.len(), changed) };
        Self { mode: metadata.mode(), size, inode: metadata.ino(), changed, born }
    }
}

impl Stat {
    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode as RawMode)
    }
}

impl Manifest {
    /// The kernel stamps files by a coarse clock, which runs a little behind the usual one.
    pub fn now() -> i64 {
        #[cfg(target_os = "linux")]
        let now = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
        #[cfg(not(target_os = "linux"))]
        let now = rustix::time::clock_gettime(rustix::time::ClockId::Realtime);
        now.tv_sec * NANOS + now.tv_nsec
    }

    pub fn ignores(&self, path: &Path) -> bool {
        path.ancestors()
            .any(|path| self.ignored.binary_search_by(|name| name[..].cmp(path.as_os_str().as_bytes())).is_ok())
    }

    pub fn position(&self, path: &[u8]) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path[..].cmp(path)).ok()
    }

    pub fn insert(&mut self, mut entries: Vec<Entry>) {
        // The longer list stays where it is, so that it is never in memory twice.
        if entries.len() > self.entries.len() {
            std::mem::swap(&mut entries, &mut self.entries);
        }
        self.entries.extend(entries);
        self.entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    }

    /// None if it is not known.
    pub fn state_of(&self, path: &Path) -> Option<State> {
        match self.position(path.as_os_str().as_bytes()) {
            Some(at) => self.entries[at].node().ok().map(Some),
            None => (path.is_relative() && !self.ignores(path)).then_some(None),
        }
    }

    /// A file that was written in the tick in which it was read could change again and keep its stamp.
    pub fn is_settled(&self, entry: &Entry) -> bool {
        let is_in_whole_seconds = entry.stat.changed % NANOS == 0;
        entry.stat.changed + if is_in_whole_seconds { 2 * NANOS } else { 0 } < self.taken
    }
}

impl Entry {
    pub fn unread(path: &[u8], stat: Stat) -> Self {
        Self { path: path.into(), stat, content: Content::None, is_tracked: false }
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.path))
    }

    pub fn is_unread(&self) -> bool {
        matches!(self.content, Content::None | Content::MaybeInGit(_)) && self.stat.kind() != FileType::Directory
    }

    pub fn hash(&self) -> Option<Hash> {
        if let Content::Copied(hash) | Content::InGit(hash) = self.content { Some(hash) } else { None }
    }

    pub fn node(&self) -> Result<Node<BlobId>, Unrecorded> {
        let mode = self.stat.mode & 0o7777;
        match (self.content, self.stat.kind()) {
            (_, FileType::Directory) => Ok(Node::Folder { mode }),
            (Content::Copied(hash) | Content::InGit(hash), FileType::Symlink) => {
                Ok(Node::Link { content: hash.into() })
            }
            (Content::Copied(hash) | Content::InGit(hash), _) => Ok(Node::File { mode, content: hash.into() }),
            (Content::TooLarge, _) => Err(Unrecorded::TooLarge),
            (Content::OverBudget, _) => Err(Unrecorded::OverBudget),
            (Content::None | Content::MaybeInGit(_) | Content::Unreadable, _) => Err(Unrecorded::Unreadable),
        }
    }
}
