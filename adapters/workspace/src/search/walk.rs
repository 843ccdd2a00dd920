use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use globset::{GlobBuilder, GlobSet};
use ignore::{DirEntry, WalkBuilder, WalkState};
use ports::{Cancel, Found, Scope, SearchError};

use super::First;

#[derive(Default)]
pub struct Tally {
    matches: AtomicUsize,
    visited: AtomicUsize,
    unreadable: AtomicUsize,
}

impl Tally {
    pub(super) fn with<T: Ord, U: From<T>>(self, first: Mutex<First<T>>) -> Found<U> {
        let items = first.into_inner().expect("no holder panics").heap.into_sorted_vec();
        Found {
            items: items.into_iter().map(U::from).collect(),
            total: self.matches.into_inner(),
            visited: self.visited.into_inner(),
            unreadable: self.unreadable.into_inner(),
        }
    }
}

pub fn builder(scope: &Scope) -> WalkBuilder {
    let mut builder = WalkBuilder::new(&scope.path);
    builder.standard_filters(!scope.include_ignored).hidden(false).current_dir(&scope.path);
    // Outside a repository `.gitignore` should still count. Inside one, those above its top should not.
    builder.require_git(scope.path.ancestors().any(|folder| folder.join(".git").exists()));
    let excluded: Vec<_> = scope.excluded.iter().filter(|path| path.starts_with(&scope.path)).cloned().collect();
    builder.filter_entry(move |entry| entry.file_name() != ".git" && !excluded.iter().any(|path| path == entry.path()));
    builder
}

/// Gives each file that fits the scope to a visitor, one for each thread, which says how many matches it held.
pub fn files<V>(scope: &Scope, cancel: &Cancel, mut visitor: impl FnMut() -> V) -> Result<Tally, SearchError>
where
    V: FnMut(DirEntry) -> io::Result<usize> + Send,
{
    let glob = scope.glob.as_deref().map(compile).transpose().map_err(|error| SearchError::Glob(error.to_string()))?;
    let fits = |entry: &DirEntry| {
        let Some(glob) = &glob else { return true };
        match entry.path().strip_prefix(&scope.path) {
            Ok(relative) if entry.depth() > 0 => glob.is_match(relative),
            _ => glob.is_match(entry.file_name()),
        }
    };
    let tally = Tally::default();
    builder(scope).build_parallel().run(|| {
        let (mut visit, tally, fits) = (visitor(), &tally, &fits);
        Box::new(move |entry| {
            let matches = entry.map_err(io::Error::other).and_then(|entry| {
                tally.visited.fetch_add(1, Relaxed);
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                if is_folder || !fits(&entry) { Ok(0) } else { visit(entry) }
            });
            match matches {
                Ok(0) => 0,
                Ok(count) => tally.matches.fetch_add(count, Relaxed),
                Err(_) => tally.unreadable.fetch_add(1, Relaxed),
            };
            if cancel.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
        })
    });
    Ok(tally)
}

fn compile(glob: &str) -> Result<GlobSet, globset::Error> {
    let anywhere = if glob.contains('/') { "" } else { "**/" };
    let glob = format!("{anywhere}{}", glob.trim_start_matches("./").trim_start_matches('/'));
    // A set, unlike a single matcher, answers `*.rs` from the extension with no regex.
    GlobSet::new([GlobBuilder::new(&glob).literal_separator(true).build()?])
}
