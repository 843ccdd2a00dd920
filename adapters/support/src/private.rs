//! Our own files under `$MC_HOME`. Missing folders are made private.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use ports::FileError;

use crate::{Access, NewFile, exact, open_protected, replace_file, resolve};

/// Creates `path` and its missing parents with mode 0700.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Waits for the lock, which lasts as long as the handle.
pub fn lock_file(path: &Path) -> Result<File, FileError> {
    create_private_folder(exact::split(path)?.0)?;
    let file = open_protected(path, Access::AppendOrCreate)?;
    file.lock()?;
    Ok(file)
}

/// Replaces it whole. Its folder may lie behind a link, but it may not be one.
pub fn write_private(path: &Path, content: &[u8]) -> Result<(), FileError> {
    let (folder, name) = exact::split(path)?;
    create_private_folder(folder)?;
    replace_file(&resolve(folder)?.join(name), content, NewFile::Private)
}
