//! The review screen: the changed files, one file's diff, and the comments on it.

mod draft;
mod draw;
mod files;
mod keys;
mod paint;
mod sheet;

use ports::{Comment, DiffScope, FileDiff, ReviewAction};

use draft::Draft;
use files::Files;
pub use keys::KEYS;
use sheet::Sheet;

/// What the screen asks the app for.
#[derive(Debug, PartialEq)]
pub enum Wish {
    Refresh,
    /// With what to say once it is done.
    Act(ReviewAction, &'static str),
    Edit(std::path::PathBuf, usize),
    Send,
    Help,
}

/// It keeps its place, its marks and a half-written comment while it is closed.
#[derive(Default)]
pub struct Review {
    pub is_open: bool,
    scope: DiffScope,
    fetch: Fetch,
    files: Files,
    sheet: Sheet,
    draft: Draft,
    /// A word on the last action, or its failure.
    news: Option<Result<&'static str, String>>,
    /// One column, however wide the screen is.
    is_narrow: bool,
}

#[derive(Default, PartialEq)]
enum Fetch {
    #[default]
    Idle,
    Running,
    /// What is being fetched is out of date already.
    Overtaken,
}

impl Review {
    pub fn open(&mut self, scope: Option<DiffScope>) {
        (self.is_open, self.news) = (true, None);
        // A base that was mistyped does not stick.
        let fresh = matches!(self.files.changed, Some(Err(_))).then(DiffScope::default);
        scope.or(fresh).into_iter().for_each(|scope| self.set_scope(scope));
    }

    pub fn is_writing(&self) -> bool {
        self.draft.action.is_some()
    }

    /// The scope to fetch, unless the screen is closed or a fetch is under way.
    pub fn start_fetch(&mut self) -> Option<DiffScope> {
        if !self.is_open {
            return None;
        }
        self.fetch = if self.fetch == Fetch::Idle { Fetch::Running } else { Fetch::Overtaken };
        (self.fetch == Fetch::Running).then(|| self.scope.clone())
    }

    /// Whether to fetch again.
    pub fn take_diff(&mut self, scope: DiffScope, files: Result<Vec<FileDiff>, String>) -> bool {
        if scope == self.scope {
            self.files.set_diffs(files);
            self.rebuild();
        }
        std::mem::take(&mut self.fetch) == Fetch::Overtaken
    }

    pub fn take_comments(&mut self, comments: Vec<Comment>) {
        self.files.set_comments(comments);
        self.rebuild();
    }

    /// A comment's text is let go only once it is stored.
    pub fn report(&mut self, news: Result<&'static str, String>) {
        if std::mem::take(&mut self.draft.is_saving) && news.is_ok() {
            self.draft.editor.set("");
        }
        self.news = Some(news).filter(|news| *news != Ok(""));
    }

    /// What has been typed and not saved.
    pub fn unsaved(&self) -> Vec<String> {
        self.draft.texts()
    }

    fn set_scope(&mut self, scope: DiffScope) {
        if scope != self.scope {
            self.scope = scope;
            self.files.forget_diffs();
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        self.sheet.show(self.files.current(), self.files.comments_here());
    }
}

#[cfg(test)]
mod tests;
