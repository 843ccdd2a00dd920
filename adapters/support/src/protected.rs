//! The one way to open a file that someone else may have swapped. Callers own containment and limits.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::Path;

use ports::FileError;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use crate::exact;

/// Without NONBLOCK, opening a FIFO waits for its other end. It has no effect on a regular file.
pub(crate) const GUARD: OFlags = OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Read,
    /// Read and write anywhere in a file, and create it private if it is missing.
    Rewrite,
    /// Read and append to a file that exists.
    Append,
    /// The same, and create it private if it is missing.
    AppendOrCreate,
    /// The same, but it must be missing.
    Create,
}

/// Opens a regular file. The check is made on the handle, so nothing can be swapped in after it.
pub fn open_protected(path: &Path, access: Access) -> Result<File, FileError> {
    let append = OFlags::RDWR | OFlags::APPEND;
    let flags = match access {
        Access::Read => OFlags::RDONLY,
        Access::Rewrite => OFlags::RDWR | OFlags::CREATE,
        Access::Append => append,
        Access::AppendOrCreate => append | OFlags::CREATE,
        Access::Create => append | OFlags::CREATE | OFlags::EXCL,
    };
    regular(rustix::fs::open(path, flags | GUARD, Mode::RUSR | Mode::WUSR))
}

/// Opens a regular file for reading, and follows no link in any part of its path.
pub fn open_resolved(path: &Path) -> Result<File, FileError> {
    regular(exact::open(path, OFlags::RDONLY | GUARD))
}

/// The same for one of many files that a listing has just shown to be regular. Asking again would cost a search a tenth
/// of its time, and a FIFO that was swapped in would not block.
pub fn open_listed(path: &Path) -> io::Result<File> {
    Ok(exact::open(path, OFlags::RDONLY | GUARD)?.into())
}

pub(crate) fn regular(opened: Result<OwnedFd, Errno>) -> Result<File, FileError> {
    let file = match opened {
        Ok(handle) => File::from(handle),
        Err(Errno::LOOP) => return Err(FileError::Link),
        Err(Errno::ISDIR) => return Err(FileError::Folder),
        Err(Errno::NXIO) => return Err(FileError::Special),
        Err(errno) => return Err(io::Error::from(errno).into()),
    };
    match file.metadata()?.file_type() {
        kind if kind.is_file() => Ok(file),
        kind if kind.is_dir() => Err(FileError::Folder),
        _ => Err(FileError::Special),
    }
}

/// Reads a whole regular file of at most `limit` bytes.
pub fn read_protected(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    read_bounded(open_protected(path, Access::Read)?, limit)
}

pub fn read_bounded(file: File, limit: u64) -> Result<Vec<u8>, FileError> {
    let size = file.metadata()?.len();
    if size > limit {
        return Err(FileError::TooLarge { limit });
    }
    // The size is only a hint: the file may grow, and those under /proc report none.
    let mut content = Vec::with_capacity(size as usize + 1);
    file.take(limit + 1).read_to_end(&mut content)?;
    if content.len() as u64 > limit { Err(FileError::TooLarge { limit }) } else { Ok(content) }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    #[test]
    fn only_regular_files_open_and_nothing_blocks() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs_err::write(at("file"), "12345").unwrap();
        std::os::unix::fs::symlink("file", at("link")).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(at("fifo")).status().unwrap().success());
        let _socket = UnixListener::bind(at("socket")).unwrap();

        assert_eq!(read_protected(&at("file"), 5).unwrap(), b"12345");
        assert_eq!(read_protected(&at("file"), 4), Err(FileError::TooLarge { limit: 4 }));
        assert_eq!(read_protected(&at("absent"), 9), Err(FileError::NotFound));
        for access in [Access::Read, Access::AppendOrCreate] {
            assert_eq!(open_protected(&at("link"), access).unwrap_err(), FileError::Link);
            assert_eq!(open_protected(&at("fifo"), access).unwrap_err(), FileError::Special);
            assert_eq!(open_protected(&at("socket"), access).unwrap_err(), FileError::Special);
            assert_eq!(open_protected(folder.path(), access).unwrap_err(), FileError::Folder);
        }
        assert_eq!(read_protected(Path::new("/dev/zero"), 9), Err(FileError::Special));
    }
}
