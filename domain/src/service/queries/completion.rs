//! Completes the names of project files.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ports::{Cancel, FindQuery, Scope, Search};

use crate::outside::lock;
use crate::project::Project;

const MAX_FILES: usize = 500_000;
const MAX_OFFERED: usize = 50;

/// The project's files as they were when completion last began.
#[derive(Default)]
pub struct FileIndex(Mutex<Option<Vec<String>>>);

impl FileIndex {
    /// Blocks.
    pub fn complete(&self, search: &dyn Search, project: &Project, pattern: &str) -> Vec<String> {
        let mut index = lock(&self.0);
        index.take_if(|_| pattern.is_empty());
        let names = index.get_or_insert_with(|| {
            let query =
                FindQuery { scope: Scope { path: project.root.clone(), ..Scope::default() }, max_paths: MAX_FILES };
            let paths = search.find(&query, &Cancel::default()).map_or_default(|found| found.items);
            paths.iter().map(|path| project.show(path)).collect()
        });
        let pattern = Pattern::new(pattern, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let (mut matcher, mut buffer, mut best) =
            (Matcher::new(Config::DEFAULT.match_paths()), Vec::new(), BinaryHeap::new());
        for name in names.iter() {
            if let Some(score) = pattern.score(Utf32Str::new(name, &mut buffer), &mut matcher) {
                best.push((Reverse(score), name.len(), name));
                if best.len() > MAX_OFFERED {
                    best.pop();
                }
            }
        }
        best.into_sorted_vec().into_iter().map(|(.., name)| name.clone()).collect()
    }
}
