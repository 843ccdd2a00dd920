//! Path helpers that never touch the disk.

use std::path::{Component, Path, PathBuf};

/// Removes `.` and folds `..` by spelling alone, so it is right only where no link is involved.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match (component, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(clean.pop()),
            _ => clean.push(component),
        }
    }
    clean
}

/// The short way to write `path` for someone in `base`: relative when it is inside, else whole.
pub fn relative_to<'a>(path: &'a Path, base: &Path) -> &'a Path {
    match path.strip_prefix(base) {
        Ok(rest) if rest.is_empty() => Path::new("."),
        Ok(rest) => rest,
        Err(_) => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_fold_but_never_above_the_root() {
        for (path, clean) in [("/a/./b/../c", "/a/c"), ("/../a", "/a"), ("a/../../b", "../b"), ("../../a", "../../a")] {
            assert_eq!(normalize(Path::new(path)), Path::new(clean));
        }
    }

    #[test]
    fn only_paths_inside_the_base_become_relative() {
        for (path, short) in [("/p/a", "a"), ("/p", "."), ("/pq/a", "/pq/a")] {
            assert_eq!(relative_to(Path::new(path), Path::new("/p")), Path::new(short));
        }
    }
}
