//! Seeded properties of the small parsers, each through the door that its input really comes by.

use ports::*;
use proptest::prelude::*;
use serde_json::json;

use crate::diff::{between, without_hunk};
use crate::permissions::Rule;
use crate::secrets::is_secret_variable;
use crate::testing::{Disk, Step, World, project};
use crate::tools::{plan_text, prepare_image};

fn result_of(file: &[u8], tool: &str, arguments: serde_json::Value) -> ToolResult {
    let world = World::new([Step::calls(tool, arguments), Step::says("ok")]);
    world.disk.put("/p/a", file);
    assert_eq!(world.run().outcome(), Outcome::Done);
    (*world.results()[0]).clone()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn a_rule_that_is_saved_reads_back_the_same(text in "((run|Network|outside|read|edit|fetch|private): ?|mcp__){0,2}[a-cA-C *./:_é-]{0,12}") {
        if let Ok(rule) = text.parse::<Rule>() {
            prop_assert_eq!(rule.to_string().parse(), Ok(rule));
        }
    }

    #[test]
    fn a_model_id_reads_back_the_same(provider in "[a-z.]{1,5}", name in "[a-z/:é]{1,9}") {
        let id = ModelId { provider, name };
        prop_assert_eq!(format!(" {id}\r\n").parse(), Ok(id));
    }

    #[test]
    fn taking_back_every_hunk_gives_the_old_file(old in "([abc]?\r?\n){0,30}a?", new in "([abc]?\r?\n){0,30}a?", start in "[a\n]{0,200}", end in "([a\n]{0,200})?") {
        let (old, mut current) = (format!("{start}{old}{end}"), format!("{start}{new}{end}").into_bytes());
        for _ in 0..40 {
            let hunks = between(&old, str::from_utf8(&current).unwrap()).hunks;
            current = without_hunk(old.as_bytes(), &current, &hunks, 0).unwrap_or(current);
        }
        prop_assert_eq!(current, old.into_bytes());
    }

    #[test]
    fn a_window_of_lines_is_exactly_those_lines(lines in prop::collection::vec("[a-z é这\t]{0,9}", 1..9), first in 1..9usize, ending in "\r?\n", mark in "\u{feff}?") {
        let result = result_of(format!("{mark}{}{ending}", lines.join(&ending)).as_bytes(), "read", json!({"path": "a", "offset": first}));
        let expected: Vec<_> = lines.iter().zip(1..).skip(first - 1).map(|(line, number)| format!("{number}\t{line}")).collect();
        prop_assert_eq!(result.success.then_some(result.content), (!expected.is_empty()).then(|| expected.join("\n")));
    }

    #[test]
    fn a_plan_reads_back_the_same(steps in prop::collection::vec(("[0-9a-z这\\[-]{1,6}( [a-z]{1,4})?", 0..3usize), 0..6)) {
        let states = [StepState::Pending, StepState::InProgress, StepState::Completed];
        let steps: Vec<_> = steps.into_iter().map(|(text, state)| PlanStep { text, state: states[state] }).collect();
        prop_assert_eq!(result_of(b"", "plan", json!({"steps": plan_text(&steps)})).detail, Some(Detail::Plan { steps }));
    }

    #[test]
    fn junk_behind_a_signature_is_no_image(kind in 0..3usize, junk in prop::collection::vec(0..0xd0u8, 0..80)) {
        let signatures: [&[u8]; 3] = [b"\x89PNG\r\n\x1a\n", b"\xFF\xD8\xFF", b"RIFF\xFF\xFF\xFF\xFFWEBPVP8 "];
        prop_assert!(prepare_image(&[signatures[kind], &junk].concat()).is_err());
    }

    #[test]
    fn a_branch_is_found_through_any_pointer(branch in "[a-z/é.-]{0,8}[a-z]", ending in "(\r?\n)?", gap in " ?") {
        let (pointer, head) = (format!("gitdir:{gap}../main/.git/w{ending}"), format!("ref: refs/heads/{branch}{ending}"));
        let disk = Disk::with(&[("/p/.git", &pointer), ("/main/.git/w/HEAD", &head)]);
        prop_assert_eq!(project().branch(&disk.files()), Some(branch));
    }

    #[test]
    fn an_address_is_a_secret_exactly_if_it_holds_a_password(password in "(:[a-z@:]{1,5})?", path in "[a-z/:@]{0,8}") {
        prop_assert_eq!(is_secret_variable("SERVER", &format!("db://me{password}@host:1/{path}")), !password.is_empty());
    }
}
