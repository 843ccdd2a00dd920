//! Comments belong to the worktree. The model gets them only when the user says so. Every call blocks.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use ports::{
    Attachment, COMMENTS_TAG, Comment, CommentBook, DiffScope, EngineError, Node, Side, StoredComment, relative_to,
};

use super::Review;
use super::anchor::{drop_anchor, locate};
use super::pairs::{Pair, bytes};
use crate::Outside;

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_FILE_BYTES: u64 = 16 << 20;

pub fn is_asked_for(prompt: &str) -> bool {
    let is_tag =
        |word: &str| word.trim_start_matches('(').trim_end_matches(['.', ',', ':', ';', '!', '?', ')']) == COMMENTS_TAG;
    // A long paste is searched far quicker than it is split.
    prompt.contains(COMMENTS_TAG) && prompt.split_whitespace().any(is_tag)
}

pub fn is_only_the_tag(prompt: &str) -> bool {
    prompt.trim() == COMMENTS_TAG
}

pub fn waiting(book: &CommentBook) -> usize {
    book.comments.iter().filter(|comment| !comment.is_resolved && !comment.is_sent).count()
}

/// If someone else writes first, the change is made again on top of theirs.
fn update(
    outside: &Outside,
    root: &Path,
    change: impl Fn(&mut CommentBook) -> Result<(), EngineError>,
) -> Result<CommentBook, EngineError> {
    loop {
        let old = outside.comments.load(root)?;
        let mut new = old.clone();
        change(&mut new)?;
        if new == old || outside.comments.swap(root, &old, &new)? {
            return Ok(new);
        }
    }
}

pub fn mark_sent(outside: &Outside, root: &Path, ids: &[u32]) -> Result<CommentBook, EngineError> {
    update(outside, root, |book| {
        book.comments.iter_mut().for_each(|comment| comment.is_sent |= ids.contains(&comment.id));
        Ok(())
    })
}

fn position(book: &CommentBook, id: u32) -> Result<usize, EngineError> {
    let found = book.comments.iter().position(|comment| comment.id == id);
    found.ok_or_else(|| EngineError::usage(format!("there is no comment {id}; see `magi review list`")))
}

fn checked(text: &str) -> Result<String, EngineError> {
    match text.trim() {
        "" => Err(EngineError::usage("the comment is empty")),
        text if text.len() > MAX_TEXT_BYTES => Err(EngineError::usage("the comment is over the limit of 64 KiB")),
        text => Ok(text.replace("\r\n", "\n")),
    }
}

/// Reads the sides of files, and works out each diff once at most.
struct Texts<'a> {
    review: &'a Review,
    diffs: Vec<(DiffScope, Vec<Pair>)>,
}

impl Texts<'_> {
    fn pairs(&mut self, scope: &DiffScope) -> &[Pair] {
        let at = self.diffs.iter().position(|(known, _)| known == scope).unwrap_or_else(|| {
            self.diffs.push((scope.clone(), self.review.pairs(scope).unwrap_or_default()));
            self.diffs.len() - 1
        });
        &self.diffs[at].1
    }

    fn now(&self, path: &Path) -> Option<String> {
        let Review { outside, project, .. } = self.review;
        let Ok(Some(Node::File { content, .. })) = outside.snapshots.look(&project.root.join(path), MAX_FILE_BYTES)
        else {
            return None;
        };
        Some(String::from_utf8_lossy_owned(content))
    }

    /// With the name that the file has now.
    fn side(&mut self, scope: &DiffScope, path: &Path, side: Side) -> Option<(PathBuf, String)> {
        if let Some(text) = (side == Side::New).then(|| self.now(path)).flatten() {
            return Some((path.to_owned(), text));
        }
        let scope = if side == Side::New { &DiffScope::Uncommitted } else { scope };
        let Some(pair) =
            self.pairs(scope).iter().find(|pair| pair.path == path || pair.renamed_from.as_deref() == Some(path))
        else {
            // A file that has not changed is its own old side.
            return Some((path.to_owned(), self.now(path)?));
        };
        let version =
            Some(if side == Side::New { &pair.new } else { &pair.old }).filter(|version| **version != Ok(None))?;
        Some((pair.path.clone(), String::from_utf8_lossy(bytes(version)?).into_owned()))
    }
}

impl Review {
    /// In the order of their places.
    pub fn comments(&self) -> Result<Vec<Comment>, EngineError> {
        let mut texts = Texts { review: self, diffs: Vec::new() };
        let place = |StoredComment { id, path, side, scope, anchor, text, is_resolved, is_sent }| {
            let (path, content) =
                texts.side(&scope, &path, side).map_or((path, None), |(path, content)| (path, Some(content)));
            let found = content.and_then(|content| locate(&anchor, &content));
            let line = found.unwrap_or(anchor.line);
            let (end_line, anchored_text) = (line + anchor.lines.len().saturating_sub(1), anchor.lines.join("\n"));
            Comment {
                id,
                path,
                side,
                line,
                end_line,
                text,
                anchored_text,
                stale: found.is_none(),
                resolved: is_resolved,
                sent: is_sent,
            }
        };
        let stored = self.outside.comments.load(&self.project.root)?.comments;
        let mut comments: Vec<_> = stored.iter().cloned().map(place).collect();
        // Once a rename is committed nothing shows it any more, so it is written down when it is seen.
        for (_, now) in stored.iter().zip(&comments).filter(|(stored, now)| stored.path != now.path && !now.stale) {
            self.change_comment(now.id, |book, at| book.comments[at].path.clone_from(&now.path))?;
        }
        comments.sort_by(|a, b| (&a.path, a.line, a.id).cmp(&(&b.path, b.line, b.id)));
        Ok(comments)
    }

    pub fn add_comment(
        &self,
        scope: DiffScope,
        written: &Path,
        side: Side,
        lines: (usize, usize),
        text: &str,
    ) -> Result<CommentBook, EngineError> {
        let (text, root, name) = (checked(text)?, &self.project.root, written.display());
        let path = self.outside.files.resolve(&self.project.locate(written)).ok().filter(|path| path.starts_with(root));
        let path =
            relative_to(&path.ok_or_else(|| EngineError::usage(format!("{name} is outside the project")))?, root)
                .to_owned();
        let which = if side == Side::Old { "the old version of " } else { "" };
        let found = Texts { review: self, diffs: Vec::new() }.side(&scope, &path, side);
        let (path, content) = found.ok_or_else(|| {
            EngineError::usage(format!("{which}{name} does not exist, cannot be read, or is over the limit of 16 MiB"))
        })?;
        let absent = || {
            EngineError::usage(format!(
                "{which}{name} has no line {}; it has {}",
                if lines.0 == 0 { 0 } else { lines.1 },
                content.lines().count()
            ))
        };
        let anchor = drop_anchor(&content, lines.0, lines.1).ok_or_else(absent)?;
        let comment = StoredComment { id: 0, path, side, scope, anchor, text, is_resolved: false, is_sent: false };
        update(&self.outside, root, |book| {
            book.last_id += 1;
            book.comments.push(StoredComment { id: book.last_id, ..comment.clone() });
            Ok(())
        })
    }

    /// The model has not seen the new text, so it waits again.
    pub fn edit_comment(&self, id: u32, text: &str) -> Result<CommentBook, EngineError> {
        let text = checked(text)?;
        self.change_comment(id, |book, at| (book.comments[at].text, book.comments[at].is_sent) = (text.clone(), false))
    }

    /// One that is reopened waits again.
    pub fn resolve_comment(&self, id: u32, is_resolved: bool) -> Result<CommentBook, EngineError> {
        self.change_comment(id, |book, at| {
            book.comments[at].is_sent &= is_resolved || !book.comments[at].is_resolved;
            book.comments[at].is_resolved = is_resolved;
        })
    }

    pub fn delete_comment(&self, id: u32) -> Result<CommentBook, EngineError> {
        self.change_comment(id, |book, at| drop(book.comments.remove(at)))
    }

    fn change_comment(&self, id: u32, change: impl Fn(&mut CommentBook, usize)) -> Result<CommentBook, EngineError> {
        update(&self.outside, &self.project.root, |book| position(book, id).map(|at| change(book, at)))
    }

    /// The unresolved comments, and nothing of the diff.
    pub fn attachment(&self, mask: impl Fn(String) -> String) -> Result<Option<Attachment>, EngineError> {
        let (mut ids, mut written) = (Vec::new(), String::new());
        for Comment { id, path, side, line, end_line, text, anchored_text, stale, .. } in
            self.comments()?.into_iter().filter(|comment| !comment.resolved)
        {
            let (path, side) =
                (self.project.show(&self.project.root.join(path)), if side == Side::Old { "old" } else { "new" });
            let lines = if end_line > line { format!("{line}-{end_line}") } else { line.to_string() };
            let _ = writeln!(
                written,
                "<comment id=\"{id}\" path=\"{path}\" side=\"{side}\" line=\"{lines}\" stale=\"{stale}\">"
            );
            let _ = writeln!(written, "<code>\n{anchored_text}\n</code>\n{text}\n</comment>");
            ids.push(id);
        }
        Ok((!ids.is_empty()).then(|| Attachment::Comments { ids, text: mask(written) }))
    }
}
