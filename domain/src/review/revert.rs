//! Takes one hunk or one file back. Every call blocks.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ports::{Change, DiffScope, EngineError, FileError, Node, State};

use super::Review;
use super::pairs::{Content, Pair, bytes};
use crate::checkpoints::{keep, restore};
use crate::diff;
use crate::outside::lock;

/// What each revert changed, so that it can be undone.
#[derive(Default)]
pub struct Reverts(Mutex<Vec<Vec<Change>>>);

/// What a path is to become.
struct Target {
    path: PathBuf,
    node: Option<Node<Content>>,
    /// Where a content that is not held can be had.
    stored: State,
}

impl Reverts {
    pub fn revert(
        &self,
        review: &Review,
        scope: &DiffScope,
        path: &Path,
        version: &str,
        hunk: Option<usize>,
    ) -> Result<(), EngineError> {
        let (Review { outside, project, .. }, name) = (review, path.display());
        let pair = review.pairs(scope)?.into_iter().find(|pair| pair.path == path);
        let seen = pair.map(|pair| (pair.diff(), pair)).filter(|(diff, _)| diff.version == version);
        let (diff, pair) =
            seen.ok_or_else(|| EngineError::failed(format!("{name} has changed since you saw it; look again")))?;
        // What git holds of a binary file may be a pointer or a cipher, and not the file.
        let is_exact = *scope == DiffScope::LastTurn || pair.old == Ok(None) || pair.obstacle().is_none();
        let targets = targets(pair, &diff.hunks, hunk).filter(|_| is_exact).ok_or_else(|| {
            EngineError::failed(format!(
                "{name} cannot be reverted from here, since git may not hold its real bytes; use `git restore`"
            ))
        })?;
        let change = |Target { path, node, stored }| {
            let kept = |content: &Content| match content {
                Content::Text(bytes) => outside.snapshots.keep(&project.root, bytes),
                Content::Opaque { .. } => stored.as_ref().and_then(Node::content).cloned().ok_or(FileError::NotFound),
            };
            let after = node.map(|node| node.try_map(kept)).transpose()?;
            Ok::<_, FileError>(Change::new(path.clone(), keep(outside, &project.root, &path)?, after))
        };
        let changes = targets.into_iter().map(change).collect::<Result<_, _>>();
        let changes =
            changes.map_err(|error| EngineError::failed(format!("{name} could not be saved first: {error}")))?;
        lock(&self.0).push(restore(outside, &project.root, changes)?);
        Ok(())
    }

    pub fn undo(&self, Review { outside, project, .. }: &Review) -> Result<(), EngineError> {
        let mut reverts = lock(&self.0);
        let changes = reverts.last().ok_or_else(|| EngineError::usage("there is no revert to undo"))?;
        if let Some(changed) =
            changes.iter().find(|change| keep(outside, &project.root, &change.path).as_ref() != Ok(&change.after))
        {
            return Err(EngineError::failed(format!("{} has changed since the revert", changed.path.display())));
        }
        let back =
            |change: &Change| Change { before: change.after.clone(), after: change.before.clone(), ..change.clone() };
        restore(outside, &project.root, changes.iter().map(back).collect())?;
        reverts.pop();
        Ok(())
    }
}

fn targets(pair: Pair, hunks: &str, hunk: Option<usize>) -> Option<Vec<Target>> {
    let target = |path, node| Target { path, node, stored: pair.stored.clone() };
    if let (Some(hunk), Ok(Some(Node::File { .. })), Ok(Some(Node::File { mode, .. }))) = (hunk, &pair.old, &pair.new) {
        let content = Content::Text(diff::without_hunk(bytes(&pair.old)?, bytes(&pair.new)?, hunks, hunk)?);
        return Some(vec![target(pair.path, Some(Node::File { mode: *mode, content }))]);
    }
    let old = pair.old.ok()?;
    Some(match pair.renamed_from {
        Some(from) => vec![target(from, old), target(pair.path, None)],
        None => vec![target(pair.path, old)],
    })
}
