use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The file system. Every call blocks, and every path is absolute.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Files: Send + Sync {
    /// Follows every link in `path`, a dangling one too. The part that does not exist yet is kept as written.
    fn resolve(&self, path: &Path) -> Result<PathBuf, FileError>;

    /// What `path` itself is: a final link is not followed.
    fn kind(&self, path: &Path) -> Result<FileKind, FileError>;

    /// The entries of a folder, in no order.
    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, FileError>;

    /// Opens a regular file at a resolved path. A link anywhere in it, or another kind of file, is refused without blocking.
    fn open(&self, path: &Path) -> Result<Box<dyn Read + Send>, FileError>;

    /// All of a file that `open` accepts, unless it has more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError>;

    /// Creates or replaces the file at a resolved path, and any missing folders. Mode, owner and links survive.
    fn write(&self, path: &Path, content: &[u8]) -> Result<(), FileError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device.
    Special,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    pub name: OsString,
    pub kind: FileKind,
}

/// Why a file call failed. The caller knows the path, and adds it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    #[error("no such file or folder")]
    NotFound,
    #[error("it is a symbolic link")]
    Link,
    #[error("it is a folder")]
    Folder,
    #[error("it is not a regular file")]
    Special,
    #[error("it is over the limit of {}", whole_units(*limit))]
    TooLarge { limit: u64 },
    #[error("no space is left on the disk")]
    Full,
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => Self::Full,
            _ => Self::Other(error.to_string()),
        }
    }
}

fn whole_units(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
