use std::io;
use std::path::{Component, Path, PathBuf};

use ports::FileError;

/// The kernel's own limit on links in one path.
const MAX_LINKS: usize = 40;

/// Like `canonicalize`, but a path that does not exist yet resolves to where it would be created.
pub fn resolve(path: &Path) -> Result<PathBuf, FileError> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => walk(PathBuf::new(), path, &mut 0),
        resolved => Ok(resolved?),
    }
}

/// A file name for what belongs to one project. Stored data depends on it, so it never changes.
pub fn name_for(root: &Path) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(root.as_os_str().as_encoded_bytes()))
}

fn walk(mut resolved: PathBuf, path: &Path, links: &mut usize) -> Result<PathBuf, FileError> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            _ => match resolved.join(component).read_link() {
                Ok(_) if *links == MAX_LINKS => return Err(io::Error::from(rustix::io::Errno::LOOP).into()),
                Ok(target) => {
                    *links += 1;
                    resolved = walk(resolved, &target, links)?;
                }
                Err(_) => resolved.push(component),
            },
        }
    }
    Ok(resolved)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn missing_parts_and_dangling_links_resolve_to_where_a_write_would_land() {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        fs_err::create_dir_all(base.join("real/deep")).unwrap();
        symlink("real/deep", base.join("link")).unwrap();
        symlink("link/../absent", base.join("dangling")).unwrap();
        symlink("cycle", base.join("cycle")).unwrap();

        for (path, target) in [
            ("link/new/file", "real/deep/new/file"),
            ("dangling", "real/absent"),
            ("absent/../link/file", "real/deep/file"),
        ] {
            assert_eq!(resolve(&base.join(path)).unwrap(), base.join(target));
        }
        assert!(resolve(&base.join("absent/../cycle")).is_err());
    }
}
