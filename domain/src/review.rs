//! Reviewing the working tree: diffs, comments on them, and taking a change back.

mod anchor;
pub mod comments;
mod pairs;
mod renames;
mod revert;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use futures::future::join_all;
use ports::{DiffScope, EngineError, Entry, EntryKind, FileDiff, SessionChoice, State};

use crate::history::{self, Past};
use crate::project::Project;
use crate::{Outside, checkpoints};
use pairs::Pair;
pub use revert::Reverts;

/// Tried in this order when no base is named.
const MAIN_BRANCHES: &[&str] = &["origin/HEAD", "origin/main", "origin/master", "main", "master"];
/// More files than this are listed, and not read.
const MAX_DRAWN_FILES: usize = 3000;
const JOBS: usize = 4;
const MIN_FILES_PER_JOB: usize = 50;

/// What a review looks at. It needs no open session.
#[derive(Clone)]
pub struct Review {
    pub outside: Arc<Outside>,
    pub project: Project,
    pub session: Whose,
}

/// The session whose last turn is meant.
#[derive(Clone)]
pub enum Whose {
    Open(Option<Past>),
    Latest,
}

impl Review {
    pub async fn diff(&self, scope: DiffScope) -> Result<Vec<FileDiff>, EngineError> {
        let (review, is_git) = (self.clone(), scope != DiffScope::LastTurn);
        let mut olds = self.outside.blocking(move |_| review.suspects(&scope)).await?;
        let unread = olds.split_off(olds.len().min(MAX_DRAWN_FILES));
        let unread =
            self.spread(unread, |review, olds| olds.into_iter().map(|old| Pair::unread(review, old)).collect()).await;
        let pairs = self.spread(olds, move |review, olds| pairs::differing(review, &olds, is_git).collect()).await;
        let pairs = self.outside.blocking(|_| renames::join(pairs)).await.into_iter().chain(unread).collect();
        Ok(self.spread(pairs, |_, pairs| pairs.iter().map(Pair::diff).collect()).await)
    }

    /// Works on a long list in a few jobs side by side, and keeps its order.
    async fn spread<T: Send + 'static, U: Send + 'static>(
        &self,
        items: Vec<T>,
        work: impl Fn(&Self, Vec<T>) -> Vec<U> + Copy + Send + 'static,
    ) -> Vec<U> {
        let (size, mut items) = (items.len().div_ceil(JOBS).max(MIN_FILES_PER_JOB), items.into_iter());
        let chunks = std::iter::from_fn(|| {
            Some(items.by_ref().take(size).collect::<Vec<_>>()).filter(|chunk| !chunk.is_empty())
        });
        let jobs: Vec<_> = chunks
            .map(|chunk| (self.clone(), chunk))
            .map(|(review, chunk)| self.outside.blocking(move |_| work(&review, chunk)))
            .collect();
        join_all(jobs).await.into_iter().flatten().collect()
    }

    /// Blocks. The same files as `diff` gives, with their contents.
    fn pairs(&self, scope: &DiffScope) -> Result<Vec<Pair>, EngineError> {
        let mut olds = self.suspects(scope)?;
        olds.truncate(MAX_DRAWN_FILES);
        Ok(renames::join(pairs::differing(self, &olds, *scope != DiffScope::LastTurn).collect()))
    }

    /// Blocks. After a copy of the repository git suspects every file, and those must not crowd out the real changes.
    fn suspects(&self, scope: &DiffScope) -> Result<Vec<(PathBuf, State)>, EngineError> {
        let mut olds = self.olds(scope)?;
        if olds.len() > MAX_DRAWN_FILES {
            let known: Vec<_> = olds.iter().filter(|(_, state)| state.is_some()).cloned().collect();
            let pairs = pairs::differing(self, &known, *scope != DiffScope::LastTurn);
            let changed: HashSet<_> = pairs.map(|pair| pair.path).collect();
            olds.retain(|(path, state)| state.is_none() || changed.contains(path));
        }
        Ok(olds)
    }

    /// Blocks. The paths that may have changed, each as it was.
    fn olds(&self, scope: &DiffScope) -> Result<Vec<(PathBuf, State)>, EngineError> {
        let (git, root) = (&self.outside.repository, &self.project.root);
        let commit = match scope {
            DiffScope::LastTurn => return self.before_last_turn(),
            DiffScope::Uncommitted => None,
            DiffScope::Branch(Some(base)) => Some(
                git.merge_base(root, base).map_err(|cause| EngineError::usage(format!("the base {base}: {cause}")))?,
            ),
            DiffScope::Branch(None) => {
                let found = MAIN_BRANCHES.iter().find_map(|branch| git.merge_base(root, branch).ok());
                Some(found.ok_or_else(|| {
                    EngineError::usage("there is no main or master branch to compare with; name a base")
                })?)
            }
        };
        let mut olds = git.differing(root, &commit).map_err(EngineError::failed)?;
        olds.retain(|(path, _)| !root.join(path).starts_with(&self.project.home));
        Ok(olds)
    }

    fn before_last_turn(&self) -> Result<Vec<(PathBuf, State)>, EngineError> {
        let sessions = &*self.outside.sessions;
        let past = match &self.session {
            Whose::Open(past) => past.clone(),
            Whose::Latest => history::find(sessions, &self.project.root, &SessionChoice::Latest)?
                .map(|id| Past::read(&sessions.read(&id)?))
                .transpose()?,
        };
        let Some(past) = past else { return Ok(Vec::new()) };
        let running = past
            .open_checkpoint()?
            .map(|snapshot| checkpoints::changes_since(&self.outside, &self.project, &snapshot).files);
        let mut files = running.unwrap_or_default();
        let mut records = past.line.places.iter().rev().filter(|(_, kind)| *kind == Some(EntryKind::Changes));
        while let Some((index, _)) = records.next().filter(|_| files.is_empty()) {
            if let Some(Entry::Changes { changes, .. }) = past.log.read(*index)? {
                files.clone_from(&changes.files);
            }
        }
        Ok(files
            .into_iter()
            .filter(|change| !change.is_of_folder())
            .map(|change| (change.path, change.before))
            .collect())
    }
}

#[cfg(test)]
mod tests;
