//! Opens a path that has been resolved and judged. If any part of it has since become a link, the open fails.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Component, Path};

use rustix::fs::{CWD, Mode, OFlags, mkdirat, openat};
use rustix::io::{Errno, Result};

/// A folder can be passed through without the right to list it.
#[cfg(target_os = "linux")]
const PASS: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS: OFlags = OFlags::RDONLY;

/// Opens a folder one name at a time, each beneath the handle of the last.
pub fn open_folder(path: &Path, creates: bool) -> Result<OwnedFd> {
    let flags = PASS | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut folder = openat(CWD, "/", flags, Mode::empty())?;
    for component in path.strip_prefix("/").map_err(|_| Errno::INVAL)?.components() {
        let Component::Normal(name) = component else { return Err(Errno::INVAL) };
        folder = match openat(&folder, name, flags, Mode::empty()) {
            Err(Errno::NOENT) if creates => match mkdirat(&folder, name, Mode::from(0o777)) {
                Ok(()) | Err(Errno::EXIST) => openat(&folder, name, flags, Mode::empty())?,
                Err(errno) => return Err(errno),
            },
            opened => opened?,
        };
    }
    Ok(folder)
}

pub fn open(path: &Path, flags: OFlags) -> Result<OwnedFd> {
    // One call in place of one for each folder, which counts in a search. Some containers refuse it.
    #[cfg(target_os = "linux")]
    match rustix::fs::openat2(CWD, path, flags, Mode::empty(), rustix::fs::ResolveFlags::NO_SYMLINKS) {
        Err(Errno::NOSYS | Errno::PERM) => {}
        opened => return opened,
    }
    let (folder, name) = split(path).map_err(|_| Errno::ISDIR)?;
    openat(open_folder(folder, false)?, name, flags | OFlags::NOFOLLOW, Mode::empty())
}

pub fn split(path: &Path) -> io::Result<(&Path, &Path)> {
    let parts = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    Ok((parts.0, Path::new(parts.1)))
}
