//! Full-text search. Only a line whose bytes match is parsed.

use std::path::Path;

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::SearcherBuilder;
use grep_searcher::sinks::Bytes;
use support::{Access, open_protected};

use super::format;

pub struct Needle {
    /// As it stands inside a JSON string.
    stored: RegexMatcher,
    plain: RegexMatcher,
}

impl Needle {
    pub fn new(text: &str) -> Result<Self, grep_regex::Error> {
        let (quoted, mut builder) = (serde_json::Value::from(text).to_string(), RegexMatcherBuilder::new());
        builder.fixed_strings(true).case_insensitive(true);
        Ok(Self {
            plain: builder.build(text)?,
            stored: builder.line_terminator(Some(b'\n')).build(&quoted[1..quoted.len() - 1])?,
        })
    }

    /// Gives a function that finds the first text in a log that holds it. A match in a key or in the system prompt is none.
    pub fn finder(&self) -> impl FnMut(&Path) -> Option<String> {
        let (mut searcher, stored, plain) = (
            SearcherBuilder::new().heap_limit(Some(super::index::MAX_LINE_BYTES)).build(),
            self.stored.clone(),
            self.plain.clone(),
        );
        move |path| {
            let mut found = None;
            let sink = Bytes(|_, line| {
                let entry = format::decode(line).ok();
                found = entry
                    .iter()
                    .flat_map(ports::Entry::texts)
                    .find(|text| plain.is_match(text.as_bytes()) == Ok(true))
                    .map(str::to_owned);
                Ok(found.is_none())
            });
            searcher.search_file(&stored, &open_protected(path, Access::Read).ok()?, sink).ok()?;
            found
        }
    }
}
