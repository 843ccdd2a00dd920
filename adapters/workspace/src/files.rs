use std::fs::FileType;
use std::io::Read;
use std::path::{Path, PathBuf};

use ports::{DirEntry, FileError, FileKind, Files};
use support::NewFile;

pub struct DiskFiles;

fn kind_of(file_type: FileType) -> FileKind {
    match file_type {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Folder,
        kind if kind.is_symlink() => FileKind::Link,
        _ => FileKind::Special,
    }
}

impl Files for DiskFiles {
    fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        support::resolve(path)
    }

    fn kind(&self, path: &Path) -> Result<FileKind, FileError> {
        Ok(kind_of(path.symlink_metadata()?.file_type()))
    }

    fn list(&self, folder: &Path) -> Result<Vec<DirEntry>, FileError> {
        let entries = folder.read_dir()?.map(|entry| {
            let entry = entry?;
            Ok(DirEntry { kind: kind_of(entry.file_type()?), name: entry.file_name() })
        });
        entries.collect()
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Read + Send>, FileError> {
        Ok(Box::new(support::open_resolved(path)?))
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
        support::read_bounded(support::open_resolved(path)?, limit)
    }

    fn write(&self, path: &Path, content: &[u8]) -> Result<(), FileError> {
        support::replace_file(path, content, NewFile::Ordinary)
    }
}
