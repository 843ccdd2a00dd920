use std::assert_matches;

use insta::assert_snapshot;
use ports::*;
use proptest::prelude::*;

use crate::testing::Driver;

const HUNKS: &str = "@@ -1,2 +1,2 @@\n-TAX_RATE = 0.2\n+TAX_RATE = 0.25\n \n@@ -5,3 +5,4 @@\n     result = 0\n-    for i in range(len(items) - 1):\n\
                     +    for i in range(len(items)):\n+        check(i)\n         result += items[i].price\n";

fn answer(query: Query) -> Reply {
    let file = |path: &str, hunks: &str, remark: Option<&str>| {
        let (status, remark, version) = (FileStatus::Modified, remark.map(str::to_owned), "v1".to_owned());
        FileDiff {
            path: path.into(),
            status,
            renamed_from: None,
            added: 3,
            removed: 2,
            hunks: hunks.into(),
            remark,
            version,
        }
    };
    let comment = |id, path: &str, line, anchored: &str, stale| {
        let (path, text, anchored_text) = (path.into(), "Loop over the items.".into(), anchored.into());
        Comment {
            id,
            path,
            side: Side::New,
            line,
            end_line: line,
            text,
            anchored_text,
            stale,
            resolved: false,
            sent: stale,
        }
    };
    match query {
        Query::Diff { .. } => Reply::Diff(vec![file("src/cart.py", HUNKS, None), file("logo.png", "", Some("binary"))]),
        Query::Comments => Reply::Comments(vec![
            comment(1, "src/cart.py", 6, "    for i in range(len(items)):", false),
            comment(2, "src/cart.py", 9, "gone()", true),
            comment(3, "notes.txt", 1, "a note", false),
        ]),
        _ => Reply::Trust(None),
    }
}

fn reviewing(size: (u16, u16)) -> Driver {
    let mut driver = Driver::new();
    (driver.answer, driver.size) = (answer, size);
    driver.write("/diff").press("enter");
    driver
}

fn actions(driver: &Driver) -> Vec<ReviewAction> {
    driver
        .sent
        .iter()
        .filter_map(|command| if let Command::Review { action } = command { Some(action.clone()) } else { None })
        .collect()
}

#[test]
fn one_column_with_a_comment_being_typed() {
    assert_snapshot!(reviewing((80, 24)).write("jcRead this from the settings").screen());
}

fn show(driver: &mut Driver, hunks: &str) {
    let Reply::Diff(mut files) = answer(Query::Diff { scope: DiffScope::Uncommitted }) else { panic!() };
    hunks.clone_into(&mut files[0].hunks);
    driver.app.review.take_diff(DiffScope::Uncommitted, Ok(files));
}

#[test]
fn a_comment_follows_its_lines_when_the_agent_moves_them_meanwhile() {
    let mut driver = reviewing((80, 24));
    driver.write("jvj").write("cwhy");
    show(&mut driver, &HUNKS.replace("+TAX_RATE", "+import a\n+import b\n+TAX_RATE"));
    driver.press("enter");
    assert!(
        matches!(actions(&driver)[..], [ReviewAction::Add { line: 3, end_line: 4, side: Side::New, .. }]),
        "{:?}",
        actions(&driver)
    );
}

#[test]
fn a_comment_whose_line_has_gone_is_kept_and_not_saved_on_its_twin() {
    let mut driver = reviewing((80, 24));
    driver.app.review.take_comments(Vec::new());
    show(&mut driver, "@@ -0,0 +1,6 @@\n+a\n+return\n+b\n+c\n+return\n+d\n");
    driver.write("kkkkkkkc").press("esc").write("jcwhy");
    show(&mut driver, "@@ -0,0 +1,6 @@\n+a\n+yield\n+b\n+c\n+return\n+d\n");
    assert!(driver.press("enter").screen().contains("that line has changed") && actions(&driver).is_empty());
    driver.write("c").press("enter");
    assert_matches!(&actions(&driver)[..], [ReviewAction::Add { line: 2, text, .. }] if text == "why");
}

#[test]
fn each_comment_keeps_its_own_draft() {
    let mut driver = reviewing((80, 24));
    driver.write("cnew").press("esc").write("kkc more").press("esc");
    assert_eq!(driver.app.review.unsaved(), ["new", "Loop over the items. more"]);
    driver.write("jjc").press("ctrl-j").write("end").press("up").write("er").press("enter");
    assert_matches!(&actions(&driver)[..], [ReviewAction::Add { text, .. }] if text == "newer\nend");
}

#[test]
fn the_field_shows_under_a_very_long_line_and_when_the_diff_has_gone() {
    let mut driver = reviewing((80, 24));
    show(&mut driver, &format!("@@ -0,0 +1,1 @@\n+{}\n", "word ".repeat(400)));
    assert!(driver.write("jjjcseen").screen().contains("seen\n"));
    driver.app.review.take_comments(Vec::new());
    driver.app.review.take_diff(DiffScope::Uncommitted, Ok(Vec::new()));
    assert!(driver.screen().contains("seen\n"));
}

#[test]
fn side_by_side_when_wide() {
    assert_snapshot!(reviewing((170, 18)).write("mp]").screen());
}

#[test]
fn comments_go_on_either_side_and_on_ranges_and_a_draft_survives() {
    let mut driver = reviewing((80, 24));
    driver.write("cold").press("esc").write("q/diff").press("enter");
    driver.refusal = Some(EngineError::failed("no space left"));
    assert!(driver.write("c").press("enter").screen().contains("no space left"));
    driver.write("c").press("enter").write("]jvjjjcrange").press("enter");
    let add = |side, line, end_line, text: &str| ReviewAction::Add {
        scope: DiffScope::Uncommitted,
        path: "/p/src/cart.py".into(),
        side,
        line,
        end_line,
        text: text.into(),
    };
    assert_eq!(actions(&driver)[1..], [add(Side::Old, 1, 1, "old"), add(Side::New, 6, 8, "range")]);
}

#[test]
fn keys_act_on_what_is_under_the_cursor() {
    let mut driver = reviewing((80, 24));
    driver.write("]ujjrzS");
    let revert = ReviewAction::Revert {
        scope: DiffScope::Uncommitted,
        path: "src/cart.py".into(),
        version: "v1".into(),
        hunk: Some(1),
    };
    assert_eq!(actions(&driver), [revert, ReviewAction::Resolve { id: 1, resolved: true }, ReviewAction::UndoRevert]);
    assert!(
        matches!(driver.sent.last(), Some(Command::Prompt { prompt, .. }) if prompt.text.ends_with("#diff-changes"))
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn any_keys_at_any_size_do_not_panic(steps in prop::collection::vec(("[jk hlnp\\[\\]mvscrduUz?]{0,4}", prop_oneof![1..30u16, 125..175u16], 1..12u16), 0..12)) {
        let mut driver = reviewing((80, 24));
        for (keys, width, height) in steps {
            driver.size = (width, height);
            prop_assert_eq!(driver.write(&keys).press("enter").screen().split('\n').count(), usize::from(height));
        }
    }
}
