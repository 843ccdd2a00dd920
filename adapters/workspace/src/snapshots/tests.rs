use std::process::Command;
use std::time::Duration;

use ports::{Arrival, Difference, Repository, SnapshotLimits, Unrecorded};
use proptest::collection::vec;
use proptest::prelude::*;
use tempfile::TempDir;

use super::manifest::Manifest;
use super::*;

const LIMITS: SnapshotLimits = SnapshotLimits {
    file_bytes: 1000,
    copied_bytes: 5000,
    stored_bytes: 1 << 20,
    entries: 100,
    held_for: Duration::MAX,
};

struct Fixture {
    _folder: TempDir,
    tree: Tree,
    snapshots: DiskSnapshots,
}

impl Fixture {
    /// The store is inside the project, where it must not find itself.
    fn new(setup: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let git = Git::new(&[("PATH", std::env::var("PATH").unwrap())].into_iter().collect());
        let tree = Tree { excluded: vec![root.join("home")], root, limits: LIMITS };
        let fixture = Self { snapshots: DiskSnapshots::new(&tree.root.join("home"), git), tree, _folder: folder };
        fixture.sh(setup);
        // What the set-up made must be older than the first snapshot by the kernel's coarse clock.
        let made = Manifest::now();
        while Manifest::now() == made {}
        fixture
    }

    fn sh(&self, script: &str) -> String {
        let script = format!("commit() {{ git add -A; git -c user.name=a -c user.email=a@b commit -qm a; }}; {script}");
        let output = Command::new("sh")
            .args(["-ec", &script])
            .current_dir(&self.tree.root)
            .env("HOME", "/nowhere")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn changes_by(&self, script: &str) -> Vec<Difference> {
        self.compare_after(script).differences
    }

    fn compare_after(&self, script: &str) -> Comparison {
        let snapshot = self.snapshots.take(&self.tree).unwrap();
        self.sh(script);
        self.snapshots.compare(&self.tree, &snapshot).unwrap()
    }

    fn befores(&self, changes: &[Difference]) -> Vec<(String, Option<String>)> {
        let text =
            |id| String::from_utf8(self.snapshots.contents(&self.tree.root, &[id], 1000).remove(0).unwrap()).unwrap();
        changes.iter().map(|change| (change.path.display().to_string(), old_content(change).map(text))).collect()
    }

    /// Gives the paths whose old content is lost.
    fn secure(&self, changes: &[Difference]) -> Vec<PathBuf> {
        let lost = self.snapshots.secure(&self.tree, &Vec::from_iter(changes.iter().filter_map(old_content))).unwrap();
        let is_lost = |change: &&Difference| old_content(change).is_some_and(|id| lost.contains(&id));
        changes.iter().filter(is_lost).map(|change| change.path.clone()).collect()
    }

    fn objects(&self) -> usize {
        self.sh("find home -path '*/objects/*' -type f").lines().count()
    }
}

fn old_content(change: &Difference) -> Option<BlobId> {
    change.before.as_ref().ok()?.as_ref()?.content().cloned()
}

fn each<T>(changes: &[Difference], fact: impl Fn(&Difference) -> T) -> Vec<(&str, T)> {
    changes.iter().map(|change| (change.path.to_str().unwrap(), fact(change))).collect()
}

#[test]
fn what_git_holds_is_not_copied_until_it_changes_and_then_outlives_git() {
    let fixture = Fixture::new(
        "git init -q; git config core.autocrlf true; echo a >same; echo b >b; printf 'c\\r\\n' >crlf; commit 2>&-; echo d >dirty",
    );
    fixture.changes_by("true");
    assert_eq!(fixture.objects(), 2);
    let changes = fixture.changes_by("rm b crlf dirty");
    assert!(fixture.secure(&changes).is_empty());
    fixture.sh("rm -rf .git");
    let expected = [("b", "b\n"), ("crlf", "c\r\n"), ("dirty", "d\n")];
    assert_eq!(fixture.befores(&changes), expected.map(|(path, text)| (path.to_owned(), Some(text.to_owned()))));
}

#[test]
fn a_change_that_keeps_the_size_and_the_time_is_seen() {
    let fixture = Fixture::new("echo a >a; touch -t 200001010000 a");
    for text in ["b", "c", "d"] {
        assert_eq!(fixture.changes_by(&format!("echo {text} >a; touch -t 200001010000 a")).len(), 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn a_manifest_that_is_kept_up_to_date_equals_a_new_one(turns in vec(vec((0..9usize, "[ab](/[ab]|\\.c|0)?"), 1..5), 1..4)) {
        let fixture @ Fixture { snapshots, tree, .. } = &Fixture::new("git init -q; echo home >.gitignore");
        let listing = |snapshots: &DiskSnapshots| {
            let manifest = snapshots.store(&tree.root).held(&snapshots.take(tree).unwrap()).unwrap();
            Vec::from_iter(manifest.entries.iter().map(|entry| (entry.path().to_owned(), entry.node())))
        };
        for (number, steps) in turns.iter().enumerate() {
            let (before, snapshot) = (listing(snapshots), snapshots.take(tree).unwrap());
            let commands = [
                "echo a >>$f",
                "rm -r $f",
                "mkdir -p $f",
                "ln -s a $f",
                "mv a $f",
                "chmod u+x $f",
                "echo b >$f; commit",
                "commit",
                "git rm -r --cached $f; git -c user.name=a -c user.email=a@b commit -m b",
            ];
            let script: String = steps.iter().map(|(kind, name)| format!("f={name}; {} 2>&-; ", commands[*kind])).collect();
            fixture.sh(&format!("set +e; {script} true"));
            let mut told = BTreeMap::from_iter(before);
            for Difference { path, after, .. } in snapshots.compare(tree, &snapshot).unwrap().differences {
                match after.transpose() {
                    Some(node) => told.insert(path, node),
                    None => told.remove(&path),
                };
            }
            let anew = listing(&DiskSnapshots::new(&tree.root.join(format!("home/{number}")), snapshots.git.clone()));
            prop_assert_eq!(&listing(snapshots), &anew);
            // Each content can be had, from a copy or from git.
            let ids = Vec::from_iter(anew.iter().filter_map(|(_, node)| node.as_ref().ok()?.content().cloned()));
            prop_assert!(snapshots.contents(&tree.root, &ids, 1000).iter().all(Result::is_ok));
            prop_assert_eq!(told, BTreeMap::from_iter(anew));
        }
    }
}

#[test]
fn a_change_of_ignore_rules_deletes_no_file_and_the_origin_of_each_new_one_is_told() {
    let setup = "git init -q; echo a >tracked; commit; printf '.env\\nold\\ntracked\\nbuild\\n' >.gitignore; touch .env old notes a";
    let Comparison { differences, gone } = Fixture::new(setup).compare_after(
        "printf 'notes\\ntracked\\nbuild\\n' >.gitignore; touch new build; mv old moved; mv a b; echo b >tracked",
    );
    let touched = Arrival { is_touched: true, ..Arrival::default() };
    let moved = Arrival { is_older_than_snapshot: true, ..touched };
    let expected = [
        (".env", Some(Arrival { was_passed_over: true, is_touched: false, ..moved })),
        (".gitignore", None),
        ("a", None),
        ("b", Some(Arrival { is_renamed: true, ..moved })),
        ("moved", Some(moved)),
        ("new", Some(touched)),
        ("tracked", None),
    ];
    assert_eq!((each(&differences, |change| change.arrival), gone), (expected.to_vec(), vec!["old".into()]));
}

#[test]
fn an_ignored_file_that_is_replaced_is_known_to_have_been_passed_over() {
    let fixture = Fixture::new("mkdir out; echo a >local; echo a >out/a; printf 'local\\nout\\n' >.gitignore");
    let changes = fixture.changes_by("for f in local out/a; do echo b >new; mv new $f; done; : >.gitignore");
    let passed_over = each(&changes, |change| change.arrival.is_some_and(|arrival| arrival.was_passed_over));
    assert_eq!(passed_over, [(".gitignore", false), ("local", true), ("out", true), ("out/a", true)]);
}

#[test]
fn a_snapshot_knows_what_was_there_or_absent_but_not_what_was_ignored() {
    let Fixture { snapshots, tree, _folder } = Fixture::new("mkdir out; touch a out/b; echo out >.gitignore");
    let paths = ["a", "absent", "out/b", "/outside"].map(PathBuf::from);
    let recorded = snapshots.recorded(&tree.root, &snapshots.take(&tree).unwrap(), &paths);
    assert_eq!(paths.map(|path| recorded.get(&path).map(Option::is_some)), [Some(true), Some(false), None, None]);
}

#[test]
fn a_checkpoint_follows_head_to_files_that_git_gains_or_loses() {
    let fixture = Fixture::new("git init -q; echo a >a; echo b >b; echo c >c.cfg; echo '*.cfg' >.gitignore; commit");
    fixture.changes_by("git add -f c.cfg; commit");
    assert_eq!(fixture.befores(&fixture.changes_by("rm c.cfg")), [("c.cfg".into(), Some("c\n".into()))]);

    assert!(fixture.secure(&fixture.changes_by("rm -rf .git b")).contains(&"b".into()));
    assert_eq!(fixture.befores(&fixture.changes_by("rm a")), [("a".into(), Some("a\n".into()))]);
}

#[test]
fn the_budget_holds_for_files_that_differ_from_gits_and_is_used_again_once_there_is_room() {
    let fixture = Fixture::new("git init -q; for n in $(seq 20); do echo pointer >f$n; done; commit");
    fixture.sh("for n in $(seq 20); do yes $n | head -c $((900 + n)) >f$n; done");
    assert_eq!(fixture.changes_by("rm f19")[0].before, Err(Unrecorded::OverBudget));
    assert!(fixture.objects() < 10);
    fixture.sh("rm f? f1?");
    assert!(fixture.changes_by("rm f20")[0].before.is_ok());
}

#[test]
fn a_git_inside_a_checkout_is_never_run() {
    let fixture =
        Fixture::new("git init -q; mkdir bin; printf '#!/bin/sh\\n: >ran' >bin/git; chmod +x bin/git; touch a");
    let path = format!("{}/bin:bin:{}", fixture.tree.root.display(), std::env::var("PATH").unwrap());
    let git = Git::new(&[("PATH", path)].into_iter().collect());
    let differing = git.differing(&fixture.tree.root, &None);
    assert!(differing.unwrap().len() == 2 && !fixture.tree.root.join("ran").exists());
    assert!(git.head(&fixture.tree.root.join(".git/refs")).is_none() && fixture.sh("find . -name ran").is_empty());
}

#[test]
fn limits_leave_files_out_and_say_so_only_when_those_change() {
    let fixture = Fixture::new(
        "truncate -s 5G huge quiet; for n in 1 2 3 4 5 6; do yes $n | head -c 90$n >f$n; done; echo a >small",
    );
    let changes = fixture.changes_by("echo >>huge; rm f6; echo b >small");
    assert_eq!(
        each(&changes, |change| change.before.clone().err()),
        [("f6", Some(Unrecorded::OverBudget)), ("huge", Some(Unrecorded::TooLarge)), ("small", None)]
    );
    fixture.sh("touch $(seq 100)");
    assert!(fixture.snapshots.take(&fixture.tree).unwrap_err().to_string().contains("over 100 files"));
}

#[test]
fn the_oldest_contents_are_pruned_but_never_the_present_ones() {
    let mut fixture = Fixture::new("echo kept >kept");
    fixture.tree.limits.stored_bytes = 2500;
    for n in 0..10 {
        fixture.sh(&format!("yes {n} | head -c 1000 >a"));
        fixture.snapshots.release(&fixture.tree.root, &fixture.snapshots.take(&fixture.tree).unwrap());
    }
    assert_eq!(fixture.objects(), 3);
    assert_eq!(fixture.befores(&fixture.changes_by("rm kept"))[0].1.as_deref(), Some("kept\n"));
}

#[test]
fn a_snapshot_that_is_never_released_keeps_its_contents_only_for_a_time() {
    for (held_for, objects) in [(Duration::MAX, 2), (Duration::from_secs(3600), 1)] {
        let mut fixture = Fixture::new("echo old >a");
        fixture.tree.limits = SnapshotLimits { stored_bytes: 0, held_for, ..LIMITS };
        fixture.snapshots.take(&fixture.tree).unwrap();
        fixture.sh("echo new >a; touch -t 200001010000 home/checkpoints/*/held*/*");
        fixture.snapshots.take(&fixture.tree).unwrap();
        assert_eq!(fixture.objects(), objects);
    }
}

#[test]
fn an_abandoned_snapshot_does_not_keep_a_content_that_is_to_be_forgotten() {
    let fixture = Fixture::new("echo old >a");
    fixture.snapshots.take(&fixture.tree).unwrap();
    fixture.sh("echo new >a; touch -t 200001010000 home/checkpoints/*/held*/*");
    fixture.snapshots.take(&fixture.tree).unwrap();
    for (held_for, objects) in [(Duration::MAX, 2), (Duration::from_secs(3600), 1)] {
        fixture.snapshots.forget(&fixture.tree.root, &Some(vec![store::hash(b"old\n").into()]), held_for);
        assert_eq!(fixture.objects(), objects);
    }
}

#[test]
fn a_damaged_copy_counts_as_missing_and_no_write_passes_a_link() {
    let fixture = Fixture::new("mkdir real; ln -s real link");
    let (root, snapshots) = (&fixture.tree.root, &fixture.snapshots);
    let id = snapshots.keep(root, b"text").unwrap();
    fixture.sh("for f in home/checkpoints/*/objects/*/*; do printf txet >$f; done");
    assert_eq!(snapshots.contents(root, &[id], 1000), [Err(FileError::NotFound)]);
    let node = Some(Node::File { mode: 0o644, content: Vec::new() });
    assert!(snapshots.put(&[Placement { path: root.join("link/a"), node, keeps_links: false }])[0].is_err());
    assert_eq!(fixture.sh("ls real"), "");
}

#[test]
fn git_runs_no_program_of_the_repositorys_and_writes_nothing() {
    let fixture = Fixture::new(
        "git init -q; echo a >a; echo '* filter=x diff=x' >.gitattributes; commit
         for key in core.fsmonitor filter.x.clean filter.x.process diff.x.textconv diff.external; do git config $key 'touch ran; cat'; done
         git config filter.x.required true; echo b >a; touch -t 200001010000 .git/index; touch new",
    );
    let fingerprint = "find .git -type f | sort | xargs cksum";
    let before = fixture.sh(fingerprint);
    let differing = fixture.snapshots.git.differing(&fixture.tree.root, &None).unwrap();
    assert!(["a", "new"].iter().all(|name| differing.iter().any(|(path, _)| path == Path::new(name))));
    fixture.changes_by("rm a");
    assert!(fixture.sh(fingerprint) == before && !fixture.tree.root.join("ran").exists());
}
