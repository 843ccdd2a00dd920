//! Reads and writes one path as what it is, following no link on the way.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use ports::{FileError, Node, Placement};
use rustix::fs::{
    AtFlags, FileType, Mode, OFlags, RawMode, Stat, fchmod, mkdirat, openat, readlinkat, statat, symlinkat, unlinkat,
};
use rustix::io::Errno;
use support::{NewFile, open_folder, open_resolved, read_bounded, replace_file, replace_name};

struct Place<'a> {
    folder: OwnedFd,
    name: &'a Path,
}

impl<'a> Place<'a> {
    fn of(path: &'a Path, creates: bool) -> Result<Self, Errno> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        Ok(Self { folder: open_folder(folder, creates)?, name: Path::new(name) })
    }

    fn find(path: &'a Path) -> io::Result<Option<(Self, Stat)>> {
        let found = Self::of(path, false)
            .and_then(|place| statat(&place.folder, place.name, AtFlags::SYMLINK_NOFOLLOW).map(|stat| (place, stat)));
        match found {
            Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
            found => Ok(Some(found?)),
        }
    }
}

pub fn content(path: &Path, kind: FileType, limit: u64) -> Result<Vec<u8>, FileError> {
    if kind != FileType::Symlink {
        return read_bounded(open_resolved(path)?, limit);
    }
    let target = Place::of(path, false).and_then(|place| readlinkat(&place.folder, place.name, Vec::new()));
    Ok(target.map_err(io::Error::from)?.into_bytes())
}

pub fn look(path: &Path, limit: u64) -> Result<Option<Node<Vec<u8>>>, FileError> {
    let Some((_, stat)) = Place::find(path)? else { return Ok(None) };
    let (kind, mode) = (FileType::from_raw_mode(stat.st_mode), (stat.st_mode & 0o7777) as _);
    Ok(Some(match kind {
        FileType::Directory => Node::Folder { mode },
        FileType::Symlink => Node::Link { content: content(path, kind, limit)? },
        _ => Node::File { mode, content: content(path, kind, limit)? },
    }))
}

pub fn put(Placement { path, node, keeps_links }: &Placement) -> Result<(), FileError> {
    let (mut stays, mut has_other_names) = (false, false);
    if let Some((place, stat)) = Place::find(path)? {
        let kind = FileType::from_raw_mode(stat.st_mode);
        has_other_names = stat.st_nlink > 1;
        stays = match node {
            Some(Node::File { .. }) => kind == FileType::RegularFile && stat.st_mode & 0o200 != 0,
            Some(Node::Folder { .. }) => kind == FileType::Directory,
            Some(Node::Link { .. }) | None => false,
        };
        if !stays {
            let flags = if kind == FileType::Directory { AtFlags::REMOVEDIR } else { AtFlags::empty() };
            unlinkat(&place.folder, place.name, flags).map_err(io::Error::from)?;
        }
    }
    match node {
        None => Ok(()),
        Some(Node::File { mode, content }) => {
            if stays && !keeps_links && has_other_names {
                replace_name(path, content)?;
            } else {
                replace_file(path, content, NewFile::Private)?;
            }
            Ok(open_resolved(path)?.set_permissions(PermissionsExt::from_mode(*mode))?)
        }
        Some(Node::Link { content }) => Ok(Place::of(path, true)
            .and_then(|place| symlinkat(&content[..], &place.folder, place.name))
            .map_err(io::Error::from)?),
        Some(Node::Folder { mode }) => Ok(make_folder(path, stays, *mode).map_err(io::Error::from)?),
    }
}

fn make_folder(path: &Path, exists: bool, mode: u32) -> Result<(), Errno> {
    let Place { folder, name } = Place::of(path, true)?;
    if !exists {
        mkdirat(&folder, name, Mode::RWXU)?;
    }
    fchmod(
        openat(&folder, name, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?,
        Mode::from(mode as RawMode),
    )
}
