//! `grep` and `find` on ripgrep's libraries.

mod lines;
mod walk;

use std::collections::BinaryHeap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, SearcherBuilder};
use ignore::WalkState;
use ports::{Cancel, FindQuery, Found, GrepLine, GrepQuery, Scope, Search, SearchError};

use lines::{Cancellable, LineSink};
pub(crate) use walk::builder as walker;

/// A line longer than this counts as an unreadable file, and is not held in memory.
const MAX_LINE_BUFFER: usize = 256 << 20;

pub struct TreeSearch;

impl Search for TreeSearch {
    fn grep(&self, query: &GrepQuery, cancel: &Cancel) -> Result<Found<GrepLine>, SearchError> {
        let matcher = RegexMatcherBuilder::new()
            .case_insensitive(query.ignore_case)
            .multi_line(true)
            .crlf(true)
            .line_terminator(Some(b'\n'))
            .build(&query.pattern)
            .map_err(|error| SearchError::Regex(error.to_string()))?;
        let first = Mutex::new(First::new(query.max_lines));
        let tally = walk::files(&query.scope, cancel, || {
            let (matcher, first) = (matcher.clone(), &first);
            let mut searcher = SearcherBuilder::new()
                .binary_detection(BinaryDetection::quit(0))
                .heap_limit(Some(MAX_LINE_BUFFER))
                .before_context(query.context)
                .after_context(query.context)
                .build();
            move |entry| {
                let is_skipped = entry.depth() > 0 && query.skips.is_some_and(|skips| skips(entry.path()));
                if is_skipped || !entry.file_type().is_some_and(|kind| kind.is_file()) {
                    return Ok(0);
                }
                let mut sink = LineSink::new(entry.path(), query, &matcher, first);
                let file = Cancellable { file: support::open_listed(entry.path())?, cancel };
                searcher.search_reader(&matcher, file, &mut sink)?;
                Ok(sink.matches)
            }
        })?;
        Ok(tally.with(first))
    }

    fn find(&self, query: &FindQuery, cancel: &Cancel) -> Result<Found<PathBuf>, SearchError> {
        let first = Mutex::new(First::new(query.max_paths));
        let tally = walk::files(&query.scope, cancel, || {
            |entry| {
                first.lock().expect("no holder panics").offer(entry.into_path().into_os_string());
                Ok(1)
            }
        })?;
        Ok(tally.with(first))
    }

    fn holds_more_than(&self, scope: &Scope, count: usize, cancel: &Cancel) -> bool {
        let seen = AtomicUsize::new(0);
        let go_on = || seen.fetch_add(1, Relaxed) < count && !cancel.is_cancelled();
        walk::builder(scope)
            .build_parallel()
            .run(|| Box::new(|_| if go_on() { WalkState::Continue } else { WalkState::Quit }));
        seen.into_inner() > count
    }
}

/// The smallest `limit` items of all that are offered, so the result is the same whichever thread ran first.
struct First<T> {
    heap: BinaryHeap<T>,
    limit: usize,
}

impl<T: Ord> First<T> {
    fn new(limit: usize) -> Self {
        Self { heap: BinaryHeap::new(), limit }
    }

    /// Whether it was kept.
    fn offer(&mut self, item: T) -> bool {
        if self.heap.len() < self.limit {
            self.heap.push(item);
            return true;
        }
        self.heap.peek_mut().filter(|last| item < **last).map(|mut last| *last = item).is_some()
    }
}

#[cfg(test)]
mod tests;
