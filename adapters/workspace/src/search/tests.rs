use std::assert_matches;

use tempfile::TempDir;

use super::*;

fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = root.path().join(name);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, content).unwrap();
    }
    root
}

fn query(root: &TempDir, pattern: &str) -> GrepQuery {
    let scope = Scope { path: root.path().into(), ..Scope::default() };
    GrepQuery { scope, pattern: pattern.into(), max_lines: 3, max_line_bytes: 40, ..GrepQuery::default() }
}

fn grep(root: &TempDir, query: &GrepQuery) -> (Vec<String>, usize) {
    let found = TreeSearch.grep(query, &Cancel::default()).unwrap();
    let name = |line: &GrepLine| line.path.strip_prefix(root.path()).unwrap().display().to_string();
    (found.items.iter().map(|line| format!("{}:{}:{}", name(line), line.number, line.text)).collect(), found.total)
}

#[test]
fn grep_gives_the_first_lines_in_path_order_and_counts_them_all() {
    let root = tree(&[("b", "x1\r\nx2\r\nx3\r\n"), (".hidden/a", "x0"), (".git/c", "x9"), ("binary", "\0x9")]);
    assert_eq!(
        grep(&root, &query(&root, r"^x\d$")),
        (vec![".hidden/a:1:x0".into(), "b:1:x1".into(), "b:2:x2".into()], 4)
    );
}

#[test]
fn a_long_line_is_cut_around_its_match() {
    let root = tree(&[("a", &format!("{}needle{}", "é".repeat(500), "é".repeat(500)))]);
    assert_eq!(grep(&root, &query(&root, "needle")).0, [format!("a:1:{}needle{}", "é".repeat(5), "é".repeat(12))]);
}

#[test]
fn ignore_rules_hold_without_git_and_what_they_hide_can_be_counted() {
    let root = tree(&[(".gitignore", "*.log\n"), ("a.log", "x")]);
    let mut query = query(&root, "x");
    let found = TreeSearch.grep(&query, &Cancel::default()).unwrap();
    assert_eq!(found.total, 0);
    assert!(!TreeSearch.holds_more_than(&query.scope, found.visited, &Cancel::default()));
    query.scope.include_ignored = true;
    assert!(TreeSearch.holds_more_than(&query.scope, found.visited, &Cancel::default()));
    assert_eq!(grep(&root, &query).0, ["a.log:1:x"]);
}

#[test]
fn a_glob_holds_for_a_named_file_or_folder_and_what_it_passes_over_counts_as_seen() {
    let root = tree(&[("d/a.rs", ""), ("d/b.md", "")]);
    let find = |path: &str| {
        let scope = Scope { path: root.path().join(path), glob: Some("/a.rs".into()), ..Scope::default() };
        let found = TreeSearch.find(&FindQuery { scope, max_paths: 9 }, &Cancel::default()).unwrap();
        (found.total, found.visited)
    };
    assert_eq!(["d", "d/", "d/a.rs", "d/b.md"].map(find), [(1, 3), (1, 3), (1, 1), (0, 1)]);
}

#[test]
fn a_glob_with_a_slash_is_anchored_and_one_without_is_not() {
    let root = tree(&[(".github/workflows/ci.yml", ""), ("a/.github/workflows/b.yml", ""), ("top.yml", "")]);
    let count = |glob: &str| {
        let scope =
            Scope { path: root.path().into(), glob: Some(glob.into()), include_ignored: false, ..Scope::default() };
        TreeSearch.find(&FindQuery { scope, max_paths: 9 }, &Cancel::default()).map(|found| found.items.len())
    };
    assert_eq!([".github/workflows/*.yml", "*.yml", "./*.yml", "**/workflows/*"].map(count), [1, 3, 1, 2].map(Ok));
    assert_matches!(count("[a"), Err(SearchError::Glob(_)));
}
