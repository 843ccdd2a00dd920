//! `magi review`, with real git.

use serde_json::{Value, json};

use crate::harness::{Bench, Step};

pub const COMMIT: &str = "git init -qb main; git add -A; git commit -qm start";

fn stat(bench: &Bench, flags: &str) -> Vec<String> {
    let files = bench.sh(&format!("$MAGI review diff --json {flags}")).success().json();
    let line = |file: &Value| {
        format!("{} {} +{} -{}", file["status"].as_str().unwrap(), file["path"], file["added"], file["removed"])
    };
    files.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_diff_has_staged_unstaged_and_untracked_files_and_leaves_the_index_alone() {
    let bench = Bench::new([]);
    bench.run(&["review", "diff"]).failure(1, "git repository");
    bench
        .sh("git init -q; seq 9 >moved; for f in staged unstaged gone touched; do echo $f >$f; done; git add staged")
        .success();
    assert_eq!(stat(&bench, "").len(), 5);

    let change = r#"echo b >>staged; git add staged; echo b >>unstaged; rm gone; mv moved 'a "b"'; touch -t 200001010000 touched
        printf '\0' >image; echo a >"$(printf 'new\nline\377')"; cksum .git/index >../sum"#;
    bench.sh(&format!("{COMMIT}; {change}")).success();
    let expected = [
        r#"renamed "a \"b\"" +0 -0"#,
        r#"deleted "gone" +0 -1"#,
        r#"added "image" +0 -0"#,
        "added [110,101,119,10,108,105,110,101,255] +1 -0",
        r#"modified "staged" +1 -0"#,
        r#"modified "unstaged" +1 -0"#,
    ];
    assert_eq!(stat(&bench, ""), expected);
    assert!(
        bench.run(&["review", "diff"]).stdout.contains("--- a/staged\n+++ b/staged\n@@ -1,1 +1,2 @@\n staged\n+b\n")
    );
    bench.sh("cksum .git/index | cmp ../sum").success();
}

#[test]
fn a_linked_worktree_has_a_branch_a_last_turn_and_comments_of_its_own() {
    let mut bench = Bench::new([Step::bash("echo c >>a")]);
    bench.sh(&format!("echo a >a; {COMMIT}; $MAGI review add a:1 here; git worktree add -q ../side; cd ../side; echo b >b; git add b; git commit -qm b; echo b >>a")).success();
    bench.project = bench.user.join("side");
    assert!(bench.run(&["run", "go"]).success().stderr.contains("1 file changed: a +1"));
    assert_eq!(stat(&bench, "--last-turn"), [r#"modified "a" +1 -0"#]);
    assert_eq!(stat(&bench, "--branch"), [r#"modified "a" +2 -0"#, r#"added "b" +1 -0"#]);
    assert_eq!(bench.run(&["review", "list", "--json"]).json(), json!([]));
}

#[test]
fn comment_move_the_code_send_and_resolve() {
    let bench = Bench::new([]);
    bench
        .sh(&format!(
            "mkdir src; printf 'alpha\\nbeta\\ngamma\\n' >src/a; {COMMIT}; printf 'alpha\\ngamma\\ndelta\\n' >src/a"
        ))
        .success();
    assert_eq!(
        bench.sh("cd src; $MAGI review add a:2-3 'Join these'; $MAGI review add --old a:2 'Keep it'").success().stdout,
        "1\n2\n"
    );
    bench.run(&["review", "add", "src/a:4", "x"]).failure(2, "has no line 4");
    bench.sh("sed -i '1i first' src/a; $MAGI review resolve 2").success();
    let place = |comment: &Value| {
        json!([comment["id"], comment["path"], comment["side"], comment["line"], comment["stale"], comment["resolved"]])
    };
    let list =
        || bench.run(&["review", "list", "--json"]).json().as_array().unwrap().iter().map(place).collect::<Value>();
    assert_eq!(list(), json!([[2, "src/a", "old", 2, false, true], [1, "src/a", "new", 3, false, false]]));

    bench.run(&["run", "Fix #diff-changes"]).success();
    let sent = bench.server.last_body();
    assert!(
        sent.contains("Join these")
            && sent.contains("gamma\\ndelta")
            && !sent.contains("Keep it")
            && !sent.contains("alpha")
    );
    bench.sh("sed -i /delta/d src/a; $MAGI review delete 2; $MAGI review resolve 1").success();
    assert_eq!(list(), json!([[1, "src/a", "new", 2, true, true]]));
    assert!(bench.run(&["run", "Fix #diff-changes"]).success().stderr.contains("no unresolved comment"));
}

#[test]
fn new_line_endings_are_a_change_unless_git_converts_them() {
    let bench = Bench::new([]);
    bench.sh(&format!("seq 3 >a; {COMMIT}; sed -i 's/2/two/; s/$/\\r/' a")).success();
    assert_eq!(stat(&bench, ""), [r#"modified "a" +3 -3"#]);
    for converting in
        ["git config core.autocrlf input", "git config core.autocrlf false; echo '* text=auto' >.git/info/attributes"]
    {
        bench.sh(converting).success();
        assert_eq!(stat(&bench, ""), [r#"modified "a" +1 -1"#]);
    }
}

#[test]
fn a_rename_that_was_followed_outlasts_its_commit() {
    let bench = Bench::new([]);
    bench
        .sh(&format!(
            "echo words >a; {COMMIT}; $MAGI review add a:1 '- why'; git mv a b; $MAGI review list; git commit -qm b"
        ))
        .success();
    assert_eq!(bench.run(&["review", "list"]).stdout, "1  b:1  waiting  - why\n");
}

#[test]
fn writers_at_once_lose_no_comment() {
    let bench = Bench::new([]);
    bench.sh("echo a >a; for n in $(seq 12); do $MAGI review add a:1 $n & done; wait").success();
    assert_eq!(bench.run(&["review", "list", "--json"]).json().as_array().unwrap().len(), 12);
}

#[test]
fn a_printed_diff_applies_even_to_crlf_files() {
    let script = format!(r"printf 'a\r\nb\r\n' >a; {COMMIT}; printf 'a\r\nc\r\n' >a; $MAGI review diff | git apply -R");
    let bench = Bench::new([]);
    bench.sh(&script).success();
    assert_eq!(bench.text("a"), "a\r\nb\r\n");
}
