//! Finds the project that a launch is in.

pub mod worktree;

use std::path::{Path, PathBuf};

use ports::{EngineError, FileKind, Files, Launch};

use crate::text::read_text;

const MAX_POINTER_BYTES: u64 = 8 << 10;

/// Every path is canonical.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    pub root: PathBuf,
    /// The root that settings, trust and rules are kept under. With `--worktree`, it is that of the main one.
    pub origin: PathBuf,
    /// Where commands run and relative paths start.
    pub folder: PathBuf,
    /// `$MC_HOME`.
    pub home: PathBuf,
    pub user_home: Option<PathBuf>,
}

impl Project {
    pub fn find(files: &dyn Files, launch: &Launch) -> Result<Self, EngineError> {
        let resolve = |path: &Path| {
            files.resolve(path).map_err(|error| EngineError::usage(format!("{}: {error}", path.display())))
        };
        let (mut folder, home) = (resolve(&launch.folder)?, resolve(&launch.home)?);
        let user_home = launch.environment.user_home().and_then(|path| files.resolve(path).ok());
        let root = match &launch.flags.root {
            Some(named) => resolve(&folder.join(named))?,
            None => {
                // A dotfiles repository in the home folder does not make all of it one project.
                let may_be_root = |path: &&Path| path.parent().is_some() && Some(*path) != user_home.as_deref();
                let mut candidates = folder.ancestors().take_while(may_be_root);
                candidates.find(|path| files.kind(&path.join(".git")).is_ok()).unwrap_or(&folder).to_owned()
            }
        };
        if files.kind(&root) != Ok(FileKind::Folder) {
            return Err(EngineError::usage(format!("the project root {} is not a folder", root.display())));
        }
        if !folder.starts_with(&root) {
            folder.clone_from(&root);
        }
        let project = Self { origin: root.clone(), root, folder, home, user_home };
        match &launch.flags.worktree {
            Some(name) => worktree::enter(files, project, name),
            None => Ok(project),
        }
    }

    /// Where a path that the user or the model wrote points. Links are not followed.
    pub fn locate(&self, written: impl AsRef<Path>) -> PathBuf {
        match (written.as_ref().strip_prefix("~"), &self.user_home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(written),
        }
    }

    /// The shortest plain way to write `path` for the model.
    pub fn show(&self, path: &Path) -> String {
        ports::relative_to(path, &self.folder).display().to_string()
    }

    /// The folder that holds this worktree's `HEAD`.
    pub fn git_folder(&self, files: &dyn Files) -> Option<PathBuf> {
        let dot_git = files.resolve(&self.root.join(".git")).ok()?;
        if files.kind(&dot_git).ok()? == FileKind::Folder {
            return Some(dot_git);
        }
        let pointer = read_text(files, &dot_git, MAX_POINTER_BYTES).ok()?.text;
        files.resolve(&self.root.join(pointer.strip_prefix("gitdir:")?.trim())).ok()
    }

    /// That folder, and the one that a linked worktree shares with the others.
    pub fn git_folders(&self, files: &dyn Files) -> Vec<PathBuf> {
        let is_git = |folder: &PathBuf| files.kind(&folder.join("HEAD")).is_ok();
        let Some(own) = self.git_folder(files).filter(is_git) else { return Vec::new() };
        let pointer = read_text(files, &own.join("commondir"), MAX_POINTER_BYTES).ok();
        let common = pointer.and_then(|pointer| files.resolve(&own.join(pointer.text.trim())).ok()).filter(is_git);
        [own].into_iter().chain(common).collect()
    }

    /// Whether writing anywhere in it would mean writing anywhere in the user's home.
    pub fn holds_home(&self) -> bool {
        self.root.parent().is_none() || self.user_home.as_ref().is_some_and(|home| home.starts_with(&self.root))
    }

    /// The branch, or the start of the commit's id. Reading `HEAD` is far quicker than running git.
    pub fn branch(&self, files: &dyn Files) -> Option<String> {
        let head = read_text(files, &self.git_folder(files)?.join("HEAD"), MAX_POINTER_BYTES).ok()?.text;
        let name = head.trim().strip_prefix("ref: refs/heads/").or_else(|| head.get(..8))?;
        // A reftable repository keeps a placeholder here.
        (name != ".invalid").then(|| name.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Disk, launch};

    fn root_from(disk: &Disk, folder: &str, named: Option<&str>) -> Result<String, String> {
        let mut launch = Launch { folder: folder.into(), ..launch() };
        launch.flags.root = named.map(PathBuf::from);
        Project::find(&disk.files(), &launch)
            .map(|found| found.root.display().to_string())
            .map_err(|error| error.message)
    }

    #[test]
    fn the_root_is_the_nearest_worktree_but_never_home_or_the_top() {
        let disk = Disk::with(&[
            ("/.git/HEAD", ""),
            ("/u/.git/HEAD", ""),
            ("/u/a/b/x", ""),
            ("/p/.git", ""),
            ("/p/s/x", ""),
            ("/q/r/x", ""),
        ]);
        for (folder, root) in [("/p/s", "/p"), ("/u/a/b", "/u/a/b"), ("/q/r", "/q/r")] {
            assert_eq!(root_from(&disk, folder, None).unwrap(), root);
        }
        assert_eq!(root_from(&disk, "/p/s", Some("../../q")).unwrap(), "/q");
        assert_eq!(root_from(&disk, "/p", Some("nope")).unwrap_err(), "the project root /p/nope is not a folder");
    }

    #[test]
    fn the_branch_of_a_linked_worktree_is_its_own() {
        let disk = Disk::with(&[
            ("/p/.git", "gitdir: ../m/.git/worktrees/p\n"),
            ("/m/.git/worktrees/p/HEAD", "ref: refs/heads/fix/a\n"),
        ]);
        assert_eq!(crate::testing::project().branch(&disk.files()).as_deref(), Some("fix/a"));
    }
}
