//! Which differences from a snapshot are changes that a rewind can take back, and what is said of the rest.

use std::collections::HashSet;

use ports::{
    Arrival, Change, Changes, Comparison, Difference, FileError, Node, SnapshotId, Snapshots, Tree, Unrecorded,
};

use crate::Outside;
use crate::project::Project;

/// A build's `clean` removes thousands.
const MAX_NAMED_GONE: usize = 20;

/// Blocks.
pub fn changes_since(outside: &Outside, project: &Project, snapshot: &SnapshotId) -> Changes {
    secured(&*outside.snapshots, &super::tree(project), snapshot).unwrap_or_else(|error| Changes {
        files: Vec::new(),
        left_out: vec![format!("what commands changed: the checkpoint failed: {error}")],
    })
}

/// git's history can be rewritten, so both sides of each change are stored. What git has lost already is left out, so
/// that the rest can still be rewound.
fn secured(snapshots: &dyn Snapshots, tree: &Tree, snapshot: &SnapshotId) -> Result<Changes, FileError> {
    let Changes { mut files, mut left_out } = judge(snapshots.compare(tree, snapshot)?);
    let sides = files.iter().flat_map(|change| change.before.iter().chain(&change.after));
    let lost: HashSet<_> =
        snapshots.secure(tree, &Vec::from_iter(sides.filter_map(Node::content).cloned()))?.into_iter().collect();
    let is_lost = |change: &mut Change| change.before.iter().filter_map(Node::content).any(|id| lost.contains(id));
    let unrestorable = files.extract_if(.., is_lost);
    left_out.extend(unrestorable.map(|change| format!("{}: git no longer has its content", change.path.display())));
    Ok(Changes { files, left_out })
}

fn judge(Comparison { differences, gone }: Comparison) -> Changes {
    let Changes { mut files, mut left_out } = Changes::default();
    for Difference { path, before, after, arrival, keeps_links } in differences {
        let mut leave_out = |reason| left_out.push(format!("{}: {reason}", path.display()));
        match (arrival.filter(was_there_unseen), before, after) {
            (Some(Arrival { is_touched: true, .. }), ..) => leave_out("it was ignored before"),
            (Some(_), ..) => {}
            (_, Ok(before), Ok(after)) if before == after => {}
            (_, Ok(before), Ok(after)) => files.push(Change { keeps_links, ..Change::new(path, before, after) }),
            (_, Err(cause), _) | (_, _, Err(cause)) => leave_out(match cause {
                Unrecorded::TooLarge => "it is too large",
                Unrecorded::OverBudget => "the checkpoint was full",
                Unrecorded::Unreadable => "it could not be read",
            }),
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    // Nothing holds these, but the user should know.
    let (named, more) = gone.split_at(gone.len().min(MAX_NAMED_GONE));
    left_out.extend(named.iter().map(|path| format!("{}: it was ignored, and is gone", path.display())));
    left_out.extend((!more.is_empty()).then(|| format!("{} more ignored files are gone", more.len())));
    Changes { files, left_out }
}

/// It existed all along, ignored or elsewhere. To call it new would have a rewind delete the only copy.
fn was_there_unseen(arrival: &Arrival) -> bool {
    arrival.was_passed_over || (arrival.is_older_than_snapshot && !arrival.is_renamed)
}

#[cfg(test)]
mod tests {
    use ports::mock::MockSnapshots;
    use ports::{BlobId, State};

    use super::*;

    fn file(content: &str) -> Result<State, Unrecorded> {
        Ok(Some(Node::File { mode: 0o644, content: BlobId(content.into()) }))
    }

    fn changed(path: &str, before: Result<State, Unrecorded>) -> Difference {
        Difference { path: path.into(), before, after: file("now"), arrival: None, keeps_links: false }
    }

    /// The paths that can be rewound, and the words on the rest.
    fn outcome(differences: Vec<Difference>, gone: usize) -> (Vec<String>, Vec<String>) {
        let mut snapshots = MockSnapshots::new();
        let gone = (0..gone).map(|n| format!("out{n}").into()).collect();
        snapshots.expect_compare().return_const(Ok(Comparison { differences, gone }));
        snapshots.expect_secure().returning(|_, ids| Ok(ids.iter().filter(|id| id.0 == "lost").cloned().collect()));
        let tree = Tree { root: "/p".into(), excluded: Vec::new(), limits: crate::checkpoints::LIMITS };
        let Changes { files, left_out } = secured(&snapshots, &tree, &SnapshotId("s".into())).unwrap();
        (files.iter().map(|change| change.path.display().to_string()).collect(), left_out)
    }

    #[test]
    fn a_file_that_existed_unseen_is_never_new() {
        let touched = Arrival { is_touched: true, ..Arrival::default() };
        let older = Arrival { is_older_than_snapshot: true, ..touched };
        let arrivals = [
            ("new", touched),
            ("renamed", Arrival { is_renamed: true, ..older }),
            ("moved in", older),
            ("replaced", Arrival { was_passed_over: true, ..touched }),
            ("no longer ignored", Arrival { was_passed_over: true, is_touched: false, ..older }),
        ];
        let arrived = |(path, arrival)| Difference { arrival: Some(arrival), ..changed(path, Ok(None)) };
        let (files, left_out) = outcome(arrivals.map(arrived).into(), 0);
        assert_eq!(files, ["new", "renamed"]);
        assert_eq!(left_out, ["moved in: it was ignored before", "replaced: it was ignored before"]);
    }

    #[test]
    fn what_cannot_be_put_back_is_named_and_the_rest_stays() {
        let befores =
            [("b", file("old")), ("same", file("now")), ("big", Err(Unrecorded::TooLarge)), ("c", file("lost"))];
        let (files, left_out) = outcome(befores.map(|(path, before)| changed(path, before)).into(), 23);
        assert_eq!(files, ["b"]);
        assert_eq!(left_out[..2], ["big: it is too large", "out0: it was ignored, and is gone"]);
        assert_eq!(left_out[21..], ["3 more ignored files are gone", "c: git no longer has its content"]);
    }
}
