use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Mutex;

use grep_matcher::Matcher;
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkMatch};
use ports::{Cancel, GrepLine, GrepQuery};

use super::First;

/// Collects one file's lines while they can still be among the first, and counts the rest.
pub struct LineSink<'a> {
    path: &'a Path,
    query: &'a GrepQuery,
    matcher: &'a RegexMatcher,
    first: &'a Mutex<First<GrepLine>>,
    collecting: bool,
    pub matches: usize,
}

impl<'a> LineSink<'a> {
    pub(super) fn new(
        path: &'a Path,
        query: &'a GrepQuery,
        matcher: &'a RegexMatcher,
        first: &'a Mutex<First<GrepLine>>,
    ) -> Self {
        Self { path, query, matcher, first, collecting: true, matches: 0 }
    }

    fn offer(&mut self, number: Option<u64>, line: &[u8], is_match: bool) {
        if !self.collecting {
            return;
        }
        let (line, limit) = (line.trim_ascii_end(), self.query.max_line_bytes);
        let is_cut = line.len() > limit;
        let text = if is_cut {
            let found = self.matcher.find(line).ok().flatten().map_or(0, |found| found.start());
            let start = found.saturating_sub(limit / 4).min(line.len() - limit);
            // The cut may split a character at either end.
            String::from_utf8_lossy(&line[start..start + limit]).trim_matches(char::REPLACEMENT_CHARACTER).to_owned()
        } else {
            String::from_utf8_lossy(line).into_owned()
        };
        let line = GrepLine { path: self.path.to_owned(), number: number.unwrap_or(0), text, is_match, is_cut };
        self.collecting = self.first.lock().expect("no holder panics").offer(line);
    }
}

impl Sink for LineSink<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        self.matches += 1;
        self.offer(found.line_number(), found.bytes(), true);
        Ok(true)
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext<'_>) -> io::Result<bool> {
        self.offer(context.line_number(), context.bytes(), false);
        Ok(true)
    }
}

/// A file that ends early once cancelled, so that one huge file cannot hold up an interrupt.
pub struct Cancellable<'a> {
    pub file: File,
    pub cancel: &'a Cancel,
}

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() { Ok(0) } else { self.file.read(buffer) }
    }
}
