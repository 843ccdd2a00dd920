//! `magi rewind` on the real disk.

use crate::harness::{Bench, Step, await_event};
use crate::review::COMMIT;

/// Every name, kind, mode, link target and content.
const FINGERPRINT: &str =
    "find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} ';' | sort | od -c";

#[test]
fn a_turn_of_edits_deletions_and_commands_is_rewound_to_the_same_bytes() {
    for git in ["", COMMIT] {
        let command = "sed -i s/b/B/ b; rm -r d draft; chmod -x run; ln -sf b link; mkdir -p new/deep; touch new/deep/$'\\377'; echo x >build.log";
        let bench = Bench::new([Step::edit("a", "a", "A"), Step::write("by-tool.log", "x"), Step::bash(command)]);
        let files = "printf 'a\\r\\n' >a; echo b >b; mkdir -p d/empty; echo c >d/c; echo >run; chmod 750 run; ln -s a link; echo '*.log' >.gitignore";
        bench.sh(&format!("{files}\n{git}\necho uncommitted >>b; echo mine >draft")).success();
        let before = bench.sh(FINGERPRINT).stdout;
        bench.run(&["run", "go"]).success();
        bench.sh("rm build.log").success();
        let after = bench.sh(FINGERPRINT).stdout;

        assert!(
            bench.run(&["rewind", "--dry-run"]).success().stdout.contains("recreate  draft")
                && bench.sh(FINGERPRINT).stdout == after
        );
        bench.run(&["rewind"]).success();
        assert_eq!(bench.sh(FINGERPRINT).stdout, before);
        bench.run(&["rewind", "--undo"]).success();
        assert_eq!(bench.sh(FINGERPRINT).stdout, after);
    }
}

#[test]
fn a_checkpoint_leaves_out_magis_own_folder() {
    let bench = Bench::new([Step::bash("echo a >a")]);
    let ran = bench.sh("cp -r ~/.magi data; echo private >data/note; MC_HOME=$PWD/data $MAGI run go >&2; grep -rl data/note data || cat a");
    assert_eq!(ran.success().stdout, "a\n");
}

#[test]
fn a_home_folder_gets_no_checkpoint() {
    let bench = Bench::new([Step::bash("echo a >a")]);
    bench.sh("cd; $MAGI run --permissions full go").success();
    let log = std::fs::read_to_string(&bench.logs()[0]).unwrap();
    assert!(log.contains("a home folder gets no checkpoint") && !log.contains("\"snapshot\""), "{log}");
}

#[test]
fn an_old_hard_link_stays_and_a_new_one_is_not_written_through() {
    let bench = Bench::new([Step::edit("one", "old", "new"), Step::bash("ln -f ignored linked")]);
    bench.sh("echo old >one; ln one ../two; echo ignored >.gitignore; echo mine >ignored; echo own >linked").success();
    bench.run(&["run", "go"]).success();
    bench.run(&["rewind"]).success();
    assert_eq!(
        ["one", "../two", "ignored", "linked"].map(|name| bench.text(name)),
        ["old\n", "old\n", "mine\n", "own\n"]
    );
}

#[test]
fn a_hard_link_in_a_deleted_files_place_or_under_a_revert_is_not_written_through() {
    let bench = Bench::new([Step::bash("rm b"), Step::says("ok"), Step::bash("ln a b")]);
    bench.sh(&format!("echo A >a; echo B >b; {COMMIT}")).success();
    bench.sh("$MAGI run go; $MAGI run --continue go; $MAGI rewind --turns 2").success();
    assert_eq!(bench.text("a") + &bench.text("b"), "A\nB\n");

    bench.sh("ln -f a b").success();
    bench.screen(&[]).shows("Say what to do").send("/diff\r").shows("hunk 1 of").send("u").shows("is reverted");
    assert_eq!(bench.text("a") + &bench.text("b"), "A\nB\n");
}

/// Commands that may fail, over a few names that keep changing kind.
fn mischief(random: &mut fastrand::Rng) -> String {
    let names = ["a", "b", "a/a", "a/b", "b/a", "a/b/a", "'c d'"];
    let command = |_| {
        let (a, b, n) = (names[random.usize(..names.len())], names[random.usize(..names.len())], random.u8(..3));
        match random.u8(..8) {
            0 | 1 => format!("[ -L {a} ] || echo {n} >>{a}"),
            2 => format!("mkdir -p {a}"),
            3 => format!("rm -rf {a}"),
            4 => format!("mv {a} {b}"),
            5 => format!("ln -sn {b} {a}"),
            6 => format!("chmod 7{n}{n} {a}"),
            _ => format!("rm -rf {a}; : >{a}"),
        }
    };
    format!("set +e; {}; true", (0..12).map(command).collect::<Vec<_>>().join("; "))
}

#[test]
fn any_tree_is_restored_after_any_commands() {
    for seed in 0..20 {
        let (bench, mut random) = (Bench::new([]), fastrand::Rng::with_seed(seed));
        bench
            .sh(&format!("{}; {}; true", mischief(&mut random), if seed % 2 == 0 { COMMIT } else { "true" }))
            .success();
        let mut trees = Vec::new();
        for flags in [&["run", "go"][..], &["run", "--continue", "go"]] {
            trees.push(bench.sh(FINGERPRINT).stdout);
            bench.server.play([Step::bash(&mischief(&mut random))]);
            bench.run(flags).success();
        }
        let turns = random.usize(1..=2);
        bench.run(&["rewind", "--turns", &turns.to_string()]).success();
        assert_eq!(bench.sh(FINGERPRINT).stdout, trees[2 - turns], "seed {seed}");
    }
}

#[test]
fn a_later_change_or_a_missing_copy_stops_it_with_nothing_changed() {
    let bench = Bench::new([Step::bash("echo new >>a; echo new >b; echo >>huge")]);
    bench.sh("echo old >a; truncate -s 5G huge").success();
    bench.run(&["run", "go"]).success();
    assert!(bench.run(&["rewind", "--dry-run"]).stderr.contains("left out: huge: it is too large"));
    bench.sh("echo mine >>a; $MAGI rewind").failure(1, "a may have been changed");
    bench.sh("rm -r ../.magi/checkpoints; $MAGI rewind --force").failure(1, "a: its saved copy is missing");
    assert_eq!(bench.sh("cat a b").stdout, "old\nnew\nmine\nnew\n");
}

#[test]
fn a_kill_leaves_git_as_it_was_and_the_turn_can_still_be_rewound() {
    let bench = Bench::new([Step::bash("echo lost >a; echo started; sleep 600")]);
    let submodule = "git init -q ../lib; git -C ../lib commit -q --allow-empty -m a; git -c protocol.file.allow=always submodule -q add ../lib";
    bench.sh(&format!("echo a >a; {COMMIT}; {submodule}; echo staged >a; git add a")).success();
    let git = "find .git lib/.git -printf '%p %T@\\n' -type f -exec cksum {} + | sort";
    let before = bench.sh(git).stdout;
    // The first checkpoint asks git what is committed, and this git kills whoever asks.
    bench.put("../tools/git", "#!/bin/sh\nkill -9 $PPID");
    assert_eq!(bench.sh("chmod +x ../tools/git; PATH=$HOME/tools:$PATH $MAGI run go || echo $?").stdout, "137\n");
    assert_eq!((bench.text("a"), bench.sh(git).stdout), ("staged\n".to_owned(), before.clone()));
    for moment in ["tool_started", "output"] {
        bench.server.play([Step::bash("echo lost >a; echo started; sleep 600")]);
        bench.put("a", "staged\n");
        let mut child = bench.magi(&["run", "--json", "go"]).spawn().unwrap();
        await_event(&mut child, moment);
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(bench.sh(git).stdout, before);
    }
    bench.run(&["rewind", "--force"]).success();
    assert_eq!((bench.text("a"), bench.sh(git).stdout), ("staged\n".to_owned(), before));
}

#[test]
fn a_file_that_a_turn_only_stopped_ignoring_survives_the_rewind() {
    let bench = Bench::new([Step::bash(": >.gitignore; echo more >>local; touch new")]);
    bench.sh("git init -q; echo mine >local; echo local >.gitignore; $MAGI run go").success();
    assert!(bench.run(&["rewind"]).success().stderr.contains("local: it was ignored before"));
    assert_eq!((bench.text("local"), bench.path("new").exists()), ("mine\nmore\n".to_owned(), false));
}
