//! The file tools on a real disk.

use serde_json::json;

use crate::harness::{Bench, Step};

#[test]
fn modes_and_links_survive() {
    let bench = Bench::new([
        Step::edit("script", "a", "b"),
        Step::read("shared"),
        Step::write("shared", "b"),
        Step::write("deep/new", "b"),
        Step::edit("CLAUDE.md", "a", "b"),
        Step::edit("twin", "a", "b"),
    ]);
    let setup = "for f in script shared AGENTS.md hard; do printf a >$f; done; chmod 755 script; chmod 664 shared
                 ln -s AGENTS.md CLAUDE.md; ln hard twin; umask 002; $MAGI run go";
    bench.sh(setup).success();
    let state = bench
        .sh("stat -c %a script shared deep/new; readlink CLAUDE.md; cat script shared AGENTS.md hard; ls -A | wc -l");
    assert_eq!(state.stdout, "755\n664\n664\nAGENTS.md\nbbbb7\n");
}

#[test]
fn a_fifo_is_refused_without_blocking() {
    let bench = Bench::new([Step::read("fifo"), Step::write("fifo", "a"), Step::edit("fifo", "a", "b")]);
    bench.sh("mkfifo fifo").success();
    assert_eq!(bench.results(), ["fifo: it is not a regular file."; 3]);
}

#[test]
fn named_ignored_folders_and_dot_folders_are_searched() {
    let bench = Bench::new([
        Step::calls("grep", json!({"pattern": "needle"})),
        Step::calls("grep", json!({"pattern": "needle", "path": "build"})),
        Step::calls("find", json!({"pattern": ".github/workflows/*.yml"})),
        Step::calls("grep", json!({"pattern": "ON", "ignore_case": true, "glob": "*.yml", "context": 1})),
        Step::calls("grep", json!({"pattern": "("})),
    ]);
    bench.sh("git init -q; echo 'build/*' >.gitignore").success();
    bench.put("build/out.js", "a needle\n");
    bench.put(".github/workflows/ci.yml", "name: ci\r\non: push\r\n");
    bench.put(".github/workflows/old/ci.yml", "");
    let results = bench.results();
    assert!(results[0].starts_with("No matches.\n[Ignore rules"), "{results:?}");
    assert!(results[1].starts_with("build/out.js:1:a needle"));
    assert_eq!(
        results[2..4],
        [".github/workflows/ci.yml", ".github/workflows/ci.yml-1-name: ci\n.github/workflows/ci.yml:2:on: push"]
    );
    assert!(results[4].contains("not a valid regular expression"));
}
