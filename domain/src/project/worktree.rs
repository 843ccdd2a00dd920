//! A git worktree of the session's own. It stands beside the repository, where no tool that walks the project meets it.

use std::path::PathBuf;

use ports::{EngineError, Files, Launch};

use super::Project;
use crate::Outside;
use crate::hub::Hub;

fn place(main: &Project, name: &str) -> Result<PathBuf, EngineError> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if !is_plain || !name.starts_with(char::is_alphanumeric) || name.contains("..") || name.len() > 100 {
        return Err(EngineError::usage("a worktree's name is up to 100 letters, digits, `-`, `_` and `.`"));
    }
    let mut folder = main.root.clone().into_os_string();
    folder.push(".worktrees");
    Ok(PathBuf::from(folder).join(name))
}

/// The project as it is in that worktree. Until the worktree is made, it is the main one.
pub fn enter(files: &dyn Files, main: Project, name: &str) -> Result<Project, EngineError> {
    let root = files.resolve(&place(&main, name)?).ok().filter(|root| files.kind(&root.join(".git")).is_ok());
    let Some(root) = root else { return Ok(main) };
    let inner = main.folder.strip_prefix(&main.root).ok().and_then(|inner| files.resolve(&root.join(inner)).ok());
    let folder = inner.filter(|folder| folder.starts_with(&root) && files.kind(folder).is_ok()).unwrap_or(root.clone());
    Ok(Project { root, folder, ..main })
}

/// Finds the launch's project, making its worktree first if need be.
pub fn prepare(outside: &Outside, launch: &Launch, hub: &Hub, is_new_session: bool) -> Result<Project, EngineError> {
    let project = Project::find(&*outside.files, launch)?;
    let Some(name) = launch.flags.worktree.as_ref().filter(|_| project.root == project.origin) else {
        return Ok(project);
    };
    // What is going to fail must leave nothing behind.
    crate::settings::load(outside, &project, launch)?;
    if !is_new_session {
        return Err(EngineError::usage(format!("there is no worktree `{name}` to carry on in")));
    }
    let (path, branch) = (place(&project, name)?, format!("magi/{name}"));
    let added = match project.git_folder(&*outside.files) {
        Some(_) => outside.repository.add_worktree(&project.root, &path, &branch),
        None => Err("this is not a git repository".to_owned()),
    };
    added.map_err(|cause| {
        EngineError::usage(format!("--worktree needs a repository with a commit, and a free place: {cause}"))
    })?;
    hub.inform(format!("Working in {}, on the branch {branch}. Uncommitted changes are not in it.", path.display()));
    enter(&*outside.files, project, name)
}
