use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use ports::mock::MockFiles;
use ports::{DirEntry, FileError, FileKind};

use crate::outside::lock;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    File(Vec<u8>),
    Link(PathBuf),
    Fifo,
    Unreadable,
}

/// What a `MockFiles` answers from. Folders are implied by what is in them.
#[derive(Clone, Default)]
pub struct Disk(Arc<Mutex<BTreeMap<PathBuf, Node>>>);

impl Disk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let disk = Self::default();
        files.iter().for_each(|(path, text)| disk.put(path, text));
        disk
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        self.set(path, Node::File(content.as_ref().to_vec()));
    }

    pub fn link(&self, path: &str, target: &str) {
        self.set(path, Node::Link(target.into()));
    }

    pub fn set(&self, path: impl Into<PathBuf>, node: Node) {
        lock(&self.0).insert(path.into(), node);
    }

    pub fn remove(&self, path: &Path) {
        lock(&self.0).remove(path);
    }

    /// Every regular file.
    pub fn all(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let file = |(path, node): (&PathBuf, &Node)| {
            if let Node::File(bytes) = node { Some((path.clone(), bytes.clone())) } else { None }
        };
        lock(&self.0).iter().filter_map(file).collect()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.read(Path::new(path), u64::MAX).ok().map(|bytes| String::from_utf8(bytes).unwrap())
    }

    /// Reading alone: a write fails the test.
    pub fn files(&self) -> MockFiles {
        let mut files = MockFiles::new();
        let [a, b, c, d, e] = std::array::from_fn(|_| self.clone());
        files.expect_resolve().returning(move |path| Ok(a.resolve(path)));
        files.expect_kind().returning(move |path| b.kind(path));
        files.expect_list().returning(move |path| c.list(path));
        files.expect_read().returning(move |path, limit| d.read(path, limit));
        files.expect_open().returning(move |path| Ok(Box::new(Cursor::new(e.read(path, u64::MAX)?))));
        files
    }

    pub fn writable_files(&self) -> MockFiles {
        let (mut files, disk) = (self.files(), self.clone());
        files.expect_write().returning(move |path, content| {
            disk.set(path, Node::File(content.to_vec()));
            Ok(())
        });
        files
    }

    /// The node at `path`, following links in all but its last part.
    fn node(&self, path: &Path) -> Option<Node> {
        let path = self.resolve(path.parent()?).join(path.file_name()?);
        lock(&self.0).get(&path).cloned()
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.components().fold(PathBuf::new(), |mut resolved, component| {
            if component == Component::ParentDir {
                resolved.pop();
                return resolved;
            }
            let node = lock(&self.0).get(&resolved.join(component)).cloned();
            if let Some(Node::Link(target)) = node {
                self.resolve(&resolved.join(target))
            } else {
                resolved.join(component)
            }
        })
    }

    fn kind(&self, path: &Path) -> Result<FileKind, FileError> {
        let resolved = self.resolve(path);
        match self.node(path) {
            Some(Node::File(_) | Node::Unreadable) => Ok(FileKind::File),
            Some(Node::Link(_)) => Ok(FileKind::Link),
            Some(Node::Fifo) => Ok(FileKind::Special),
            None if lock(&self.0).keys().any(|inner| inner.starts_with(&resolved)) => Ok(FileKind::Folder),
            None => Err(FileError::NotFound),
        }
    }

    /// In reverse order, since no rule may depend on the order.
    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, FileError> {
        self.kind(folder)?;
        let child = |path: &PathBuf| Some(path.strip_prefix(folder).ok()?.iter().next()?.to_owned());
        let mut names: Vec<_> = lock(&self.0).keys().rev().filter_map(child).collect();
        names.dedup();
        names.into_iter().map(|name| Ok(DirEntry { kind: self.kind(&folder.join(&name))?, name })).collect()
    }

    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
        match self.node(path) {
            Some(Node::File(bytes)) if bytes.len() as u64 > limit => Err(FileError::TooLarge { limit }),
            Some(Node::File(bytes)) => Ok(bytes),
            Some(Node::Link(_)) => Err(FileError::Link),
            Some(Node::Fifo) => Err(FileError::Special),
            Some(Node::Unreadable) => Err(FileError::Other("permission denied".into())),
            None => self.kind(path).and(Err(FileError::Folder)),
        }
    }
}
