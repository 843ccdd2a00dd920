//! Tells what a survey found in the port's terms.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use ports::{Arrival, Comparison, Difference};

use super::manifest::{Entry, Manifest};
use super::survey::Survey;

pub fn compare(root: &Path, before: &Manifest, survey: &Survey) -> Comparison {
    let inodes = LazyCell::new(|| before.entries.iter().map(|entry| entry.stat.inode).collect::<HashSet<_>>());
    let arrival = |entry: &Entry| {
        let is_older_than_snapshot = entry.stat.born < before.taken;
        Arrival {
            was_passed_over: before.ignores(entry.path()),
            is_older_than_snapshot,
            // A new file may have been given the number of a deleted one.
            is_renamed: is_older_than_snapshot && inodes.contains(&entry.stat.inode),
            is_touched: entry.stat.changed >= before.taken,
        }
    };
    let is_same = |(old, new): (&Entry, &Entry)| {
        old.stat == new.stat && (old.hash() == new.hash() || old.hash().zip(new.hash()).is_none())
    };
    let has_other_names = |entry: &Entry| {
        root.join(entry.path()).symlink_metadata().is_ok_and(|found| found.is_file() && found.nlink() > 1)
    };
    let difference = |(old, new): (Option<&Entry>, Option<&Entry>)| {
        let entry = old.or(new).filter(|_| !old.zip(new).is_some_and(is_same))?;
        let [before, after] = [old, new].map(|entry| entry.map(Entry::node).transpose());
        Some(Difference {
            path: entry.path().to_owned(),
            before,
            after,
            arrival: old.is_none().then(|| arrival(entry)),
            keeps_links: old.zip(new).is_some_and(|(old, new)| {
                (old.stat.inode, old.stat.born) == (new.stat.inode, new.stat.born) && has_other_names(new)
            }),
        })
    };
    let passed_over = before.ignored.iter().map(|path| Path::new(OsStr::from_bytes(path)));
    Comparison {
        differences: pairs(survey.outdated(before), &survey.fresh).filter_map(difference).collect(),
        gone: passed_over.filter(|path| root.join(path).symlink_metadata().is_err()).map(Path::to_owned).collect(),
    }
}

/// Each path of either list, with its entry in each.
fn pairs<'a>(
    old: impl Iterator<Item = &'a Entry>,
    new: &'a [Entry],
) -> impl Iterator<Item = (Option<&'a Entry>, Option<&'a Entry>)> {
    let (mut old, mut new) = (old.peekable(), new.iter().peekable());
    std::iter::from_fn(move || {
        let first = old.peek().into_iter().chain(new.peek()).map(|entry| &entry.path).min()?;
        Some((old.next_if(|entry| entry.path == *first), new.next_if(|entry| entry.path == *first)))
    })
}
