//! Joins a deleted file and a new one that are mostly the same. git would miss those that are not staged.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::pairs::{Content, Pair, Version, content};

/// Past this many comparisons, only identical files are joined.
const MAX_COMPARISONS: usize = 10_000;

pub fn join(mut pairs: Vec<Pair>) -> Vec<Pair> {
    let only = |side: fn(&Pair) -> (&Version, &Version)| {
        let alone =
            |pair| Some(side(pair)).filter(|(_, other)| matches!(other, Ok(None))).and_then(|(own, _)| content(own));
        let found = pairs.iter().enumerate().filter_map(|(at, pair)| Some((at, alone(pair)?)));
        found.filter(|(_, content)| **content != Content::Text(Vec::new())).collect::<Vec<_>>()
    };
    let (deleted, added) = (only(|pair| (&pair.old, &pair.new)), only(|pair| (&pair.new, &pair.old)));
    let mut matches: Vec<(usize, usize, usize)> = Vec::new();
    if deleted.len() * added.len() <= MAX_COMPARISONS && !deleted.is_empty() {
        let [deleted, added] = [deleted, added]
            .map(|files| files.into_iter().map(|(at, content)| (at, line_set(content))).collect::<Vec<_>>());
        for ((from, old), (to, new)) in deleted.iter().flat_map(|old| added.iter().map(move |new| (old, new))) {
            matches.push((old.intersection(new).count() * 100 / old.len().max(new.len()), *from, *to));
        }
    } else {
        let by_content: HashMap<_, _> = deleted.into_iter().map(|(at, content)| (content, at)).collect();
        matches.extend(added.into_iter().filter_map(|(to, content)| Some((100, *by_content.get(content)?, to))));
    }
    matches.sort_by_key(|(percent, ..)| std::cmp::Reverse(*percent));
    for (_, from, to) in matches.into_iter().take_while(|(percent, ..)| *percent >= 50) {
        if pairs[from].old != Ok(None) && pairs[to].renamed_from.is_none() {
            pairs[to].old = std::mem::replace(&mut pairs[from].old, Ok(None));
            pairs[to].stored = pairs[from].stored.take();
            pairs[to].renamed_from = Some(pairs[from].path.clone());
        }
    }
    pairs.retain(|pair| pair.old != Ok(None) || pair.new != Ok(None));
    pairs
}

/// Each line, with how often it has stood before.
fn line_set(content: &Content) -> HashSet<(u64, usize)> {
    let bytes = match content {
        Content::Text(bytes) => bytes,
        Content::Opaque { hash, .. } => return [(*hash, 0)].into(),
    };
    let mut counts = HashMap::new();
    let numbered = |hash| (hash, *counts.entry(hash).and_modify(|count| *count += 1).or_insert(0));
    bytes.split_inclusive(|byte| *byte == b'\n').map(xxh3_64).map(numbered).collect()
}
