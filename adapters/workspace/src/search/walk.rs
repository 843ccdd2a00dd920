use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use globset::{GlobBuilder, GlobSet};
use ignore::{DirEntry, WalkBuilder, WalkState};
use ports::{Cancel, Found, Scope, SearchError};

use super::First;

#[derive(Default)]
pub struct Tally {
    matches: AtomicUsize,
    visited: Arc<AtomicUsize>,
    unreadable: AtomicUsize,
}

impl Tally {
    pub(super) fn with<T: Ord, U: From<T>>(self, first: Mutex<First<T>>) -> Found<U> {
        let items = first.into_inner().expect("no holder panics").heap.into_sorted_vec();
        Found {
            items: items.into_iter().map(U::from).collect(),
            total: self.matches.into_inner(),
            visited: self.visited.load(Relaxed),
            unreadable: self.unreadable.into_inner(),
        }
    }
}

pub fn builder(scope: &Scope) -> WalkBuilder {
    filtered(scope, |_| true)
}

/// What `is_wanted` refuses is never queued for a thread, which would take longer than finding it did.
fn filtered(scope: &Scope, is_wanted: impl Fn(&DirEntry) -> bool + Send + Sync + 'static) -> WalkBuilder {
    let mut builder = WalkBuilder::new(&scope.path);
    builder.standard_filters(!scope.include_ignored).hidden(false).current_dir(&scope.path);
    // Outside a repository `.gitignore` should still count. Inside one, those above its top should not.
    builder.require_git(scope.path.ancestors().any(|folder| folder.join(".git").exists()));
    let excluded: Vec<_> = scope.excluded.iter().filter(|path| path.starts_with(&scope.path)).cloned().collect();
    builder.filter_entry(move |entry| {
        entry.file_name() != ".git" && !excluded.iter().any(|path| path == entry.path()) && is_wanted(entry)
    });
    builder
}

/// Gives each file that fits the scope to a visitor, one for each thread, which says how many matches it held.
pub fn files<V>(scope: &Scope, cancel: &Cancel, mut visitor: impl FnMut() -> V) -> Result<Tally, SearchError>
where
    V: FnMut(DirEntry) -> io::Result<usize> + Send,
{
    let glob = scope.glob.as_deref().map(compile).transpose().map_err(|error| SearchError::Glob(error.to_string()))?;
    if scope.path.is_file()
        && glob.as_ref().zip(scope.path.file_name()).is_some_and(|(glob, name)| !glob.is_match(name))
    {
        return Ok(Tally { visited: Arc::new(1.into()), ..Tally::default() });
    }
    let tally = Tally::default();
    let (passed_over, root_bytes) = (tally.visited.clone(), scope.path.join("").as_os_str().len());
    let fits = move |entry: &DirEntry| {
        let relative = OsStr::from_bytes(&entry.path().as_os_str().as_bytes()[root_bytes..]);
        let fits = is_folder(entry) || glob.as_ref().is_none_or(|glob| glob.is_match(relative));
        if !fits {
            passed_over.fetch_add(1, Relaxed);
        }
        fits
    };
    filtered(scope, fits).build_parallel().run(|| {
        let (mut visit, tally) = (visitor(), &tally);
        Box::new(move |entry| {
            let matches = entry.map_err(io::Error::other).and_then(|entry| {
                tally.visited.fetch_add(1, Relaxed);
                if is_folder(&entry) { Ok(0) } else { visit(entry) }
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

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn compile(glob: &str) -> Result<GlobSet, globset::Error> {
    let anywhere = if glob.contains('/') { "" } else { "**/" };
    let glob = format!("{anywhere}{}", glob.trim_start_matches("./").trim_start_matches('/'));
    // A set, unlike a single matcher, answers `*.rs` from the extension with no regex.
    GlobSet::new([GlobBuilder::new(&glob).literal_separator(true).build()?])
}
