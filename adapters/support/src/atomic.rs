//! Replaces a file's content so that a reader, a crash or a full disk meets the old or the new. Only a file that no
//! rename can replace, such as one with hard links, is written in place.

use std::fs::{File, Metadata};
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::Path;

use ports::FileError;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, RawMode, linkat, openat, renameat, unlinkat};
use rustix::io::Errno;

use crate::exact;
use crate::protected::{GUARD, regular};

const HANDLES: &str = "/proc/self/fd";

/// The mode of a file that does not exist yet.
#[derive(Clone, Copy, Debug)]
pub enum NewFile {
    /// What the umask leaves of 0666.
    Ordinary,
    Private,
}

/// `path` must already be resolved: no link in it is followed. Missing folders are made.
pub fn replace_file(path: &Path, content: &[u8], new_file: NewFile) -> Result<(), FileError> {
    let (folder, name) = exact::split(path)?;
    let folder = exact::open_folder(folder, true).map_err(io::Error::from)?;
    // Opening it for writing first honours a read-only mode, which a rename would not.
    let open = |access| openat(&folder, name, access | GUARD, Mode::empty());
    // A program that is running can be replaced, though not written to.
    let writable = open(OFlags::WRONLY);
    let is_running = matches!(writable, Err(Errno::TXTBSY));
    let old = match regular(if is_running { open(OFlags::RDONLY) } else { writable }) {
        Ok(old) => old,
        Err(FileError::NotFound) => {
            let mode = match new_file {
                NewFile::Ordinary => 0o666,
                NewFile::Private => 0o600,
            };
            return Ok(Temporary::create(&folder, mode)?.commit(content, name)?);
        }
        Err(error) => return Err(error),
    };
    let metadata = old.metadata()?;
    // A rename would split hard links. Nor can it serve for a mount, or where we may not create a twin with the same owner.
    if metadata.nlink() == 1 || is_running {
        match twin(&folder, &old, &metadata).and_then(|temporary| temporary.commit(content, name)) {
            Err(error)
                if !is_running && matches!(error.kind(), PermissionDenied | ResourceBusy | ReadOnlyFilesystem) => {}
            result => return Ok(result?),
        }
    }
    Ok(overwrite(&old, metadata.len(), content)?)
}

/// Puts a new, private file under this name. The old one's other names keep its content.
pub fn replace_name(path: &Path, content: &[u8]) -> Result<(), FileError> {
    let (folder, name) = exact::split(path)?;
    let folder = exact::open_folder(folder, false).map_err(io::Error::from)?;
    Ok(Temporary::create(&folder, 0o600)?.commit(content, name)?)
}

/// A file beside the real one, which is removed unless it takes its place.
struct Temporary<'a> {
    folder: &'a OwnedFd,
    name: String,
    file: File,
    /// Where it can be, it is nameless until it is whole, so that even a kill leaves nothing.
    is_named: bool,
}

impl<'a> Temporary<'a> {
    fn create(folder: &'a OwnedFd, mode: RawMode) -> io::Result<Self> {
        let name = format!(".magi-{:016x}", fastrand::u64(..));
        #[cfg(target_os = "linux")]
        if Path::new(HANDLES).exists()
            && let Ok(file) = openat(folder, ".", OFlags::WRONLY | OFlags::TMPFILE | OFlags::CLOEXEC, mode.into())
        {
            return Ok(Self { folder, name, file: file.into(), is_named: false });
        }
        let file = openat(folder, &name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | GUARD, mode.into())?.into();
        Ok(Self { folder, name, file, is_named: true })
    }

    fn commit(mut self, content: &[u8], name: &Path) -> io::Result<()> {
        self.file.write_all(content)?;
        self.file.sync_data()?;
        if !self.is_named {
            let handle = format!("{HANDLES}/{}", self.file.as_raw_fd());
            linkat(CWD, handle, self.folder, &self.name, AtFlags::SYMLINK_FOLLOW)?;
        }
        Ok(renameat(self.folder, &self.name, self.folder, name)?)
    }
}

impl Drop for Temporary<'_> {
    fn drop(&mut self) {
        let _ = unlinkat(self.folder, &self.name, AtFlags::empty());
    }
}

fn twin<'a>(folder: &'a OwnedFd, old: &File, metadata: &Metadata) -> io::Result<Temporary<'a>> {
    let temporary = Temporary::create(folder, 0o600)?;
    let new = &temporary.file;
    let fresh = new.metadata()?;
    if (fresh.uid(), fresh.gid()) != (metadata.uid(), metadata.gid()) {
        fchown(new, Some(metadata.uid()), Some(metadata.gid()))?;
    }
    copy_attributes(old, new);
    new.set_permissions(metadata.permissions())?;
    Ok(temporary)
}

/// Access lists and labels. Many file systems have none, and some are not ours to set, so failure is no error.
fn copy_attributes(old: &File, new: &File) {
    let (mut names, mut value) = ([0u8; 4096], [0u8; 4096]);
    let length = rustix::fs::flistxattr(old, &mut names).unwrap_or(0);
    for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = rustix::fs::fgetxattr(old, name, &mut value) {
            let _ = rustix::fs::fsetxattr(new, name, &value[..length], rustix::fs::XattrFlags::empty());
        }
    }
}

/// Grows the file before it touches an old byte, so a full disk still leaves the old content whole.
fn overwrite(file: &File, old_length: u64, content: &[u8]) -> io::Result<()> {
    let (head, growth) = content.split_at(content.len().min(old_length as usize));
    if let Err(error) = file.write_all_at(growth, old_length) {
        file.set_len(old_length)?;
        return Err(error);
    }
    file.write_all_at(head, 0)?;
    file.set_len(content.len() as u64)?;
    file.sync_data()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn modes_and_hard_links_survive_and_no_temporary_file_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs_err::write(&file, "old").unwrap();
        for mode in [0o755, 0o664, 0o600] {
            fs_err::set_permissions(&file, std::fs::Permissions::from_mode(mode)).unwrap();
            replace_file(&file, b"new", NewFile::Ordinary).unwrap();
            assert_eq!(file.metadata().unwrap().mode() & 0o7777, mode);
        }

        fs_err::hard_link(&file, &link).unwrap();
        for content in ["much longer", "x", ""] {
            replace_file(&file, content.as_bytes(), NewFile::Ordinary).unwrap();
            assert_eq!(fs_err::read_to_string(&link).unwrap(), content);
        }
        assert_eq!(fs_err::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_has_no_name_until_it_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let handle = exact::open_folder(folder.path(), false).unwrap();
        let temporary = Temporary::create(&handle, 0o600).unwrap();
        assert_eq!(fs_err::read_dir(folder.path()).unwrap().count(), 0);
        temporary.commit(b"whole", Path::new("file")).unwrap();
        assert_eq!(fs_err::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_running_program_can_be_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cat");
        // Another test's child could inherit a handle that we wrote it through.
        assert!(Command::new("cp").arg("/bin/cat").arg(&path).status().unwrap().success());
        fs_err::hard_link(&path, folder.path().join("twin")).unwrap();
        let mut running = Command::new(&path).stdin(Stdio::piped()).spawn().unwrap();
        replace_file(&path, b"new", NewFile::Ordinary).unwrap();
        running.wait().unwrap();
        assert_eq!(fs_err::read(&path).unwrap(), b"new");
    }

    #[test]
    fn a_reader_keeps_the_old_content_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        replace_file(&path, b"old", NewFile::Private).unwrap();
        let reader = File::open(&path).unwrap();
        replace_file(&path, b"new", NewFile::Private).unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
        assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
    }
}
