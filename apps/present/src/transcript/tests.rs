use ports::{Timestamp, ToolCall, ToolResult};
use proptest::prelude::*;

use super::*;

fn said(text: &str, tools: &[&str]) -> Entry {
    let call = |tool: &&str| Part::Call(ToolCall { id: (*tool).into(), tool: (*tool).into(), ..ToolCall::default() });
    let parts = [Part::Text { text: text.into(), native: None }].into_iter().chain(tools.iter().map(call)).collect();
    Entry::Assistant(Arc::new(AssistantMessage { parts, ..AssistantMessage::default() }))
}

fn result(id: &str) -> Entry {
    Entry::ToolResult(Arc::new(ToolResult { call_id: id.into(), ..ToolResult::default() }))
}

fn contents(transcript: &Transcript) -> Vec<Content> {
    transcript.blocks.iter().map(|block| block.content.clone()).collect()
}

fn pieces(text: &str) -> Vec<String> {
    let transcript = Transcript::new(&Page { start: 0, entries: vec![said(text, &[])] });
    let text = |content| if let Content::Answer(text) = content { text } else { panic!("not an answer") };
    contents(&transcript).into_iter().map(text).collect()
}

#[test]
fn an_answer_is_cut_between_blocks_but_not_inside_a_list_or_short_code() {
    assert_eq!(
        pieces("a\n\n1. b\n\n1. c\n\n````\n```\n\nd\n````\n\ne\n"),
        ["a\n\n1. b\n\n1. c\n\n", "````\n```\n\nd\n````\n\n", "e\n"]
    );
}

#[test]
fn huge_code_and_huge_lines_become_small_pieces() {
    let code = pieces(&format!("```rust\n{}```\n", "let a = 1;\n".repeat(10_000)));
    assert!(code.iter().all(|piece| piece.starts_with("```rust\n") && piece.len() < 5000));
    assert_eq!(code.concat().matches("let a").count(), 10_000);
    assert!(pieces(&"这".repeat(100_000)).iter().all(|piece| piece.len() < 40_000));
}

#[test]
fn a_retry_voids_the_deltas_and_keeps_what_came_between() {
    let mut transcript = Transcript::default();
    transcript.apply(&Event::TextDelta { text: "half".into() });
    transcript.apply(&Event::Notice { level: Level::Info, text: "note".into() });
    transcript.apply(&Event::Retrying { attempt: 2, max_attempts: 8, wait_ms: 0, at: Timestamp(0), reason: "".into() });
    assert_eq!(contents(&transcript), [Content::Notice(Level::Info, "note".into())]);
}

#[test]
fn reads_share_a_block_and_results_find_their_calls_across_pages() {
    let mut transcript =
        Transcript::new(&Page { start: 2, entries: vec![result("grep"), result("edit"), said("x", &[])] });
    transcript.prepend(Page { start: 0, entries: vec![said("", &["read", "grep", "edit"]), result("read")] });
    let done = |content: &Content| match content {
        Content::Calls(calls) => calls.iter().filter_map(Call::result).count(),
        _ => 0,
    };
    assert_eq!(contents(&transcript).iter().map(done).collect::<Vec<_>>(), [2, 1, 0]);
    assert_eq!((transcript.ids(), transcript.earlier()), (-2..1, None));
}

proptest! {
    #[test]
    fn deltas_split_as_the_whole_does_and_lose_nothing(deltas in prop::collection::vec("(a|这|\n|\n\n|```|~~~|- |\\|| ){0,5}", 1..30)) {
        let whole = format!("a{}", deltas.concat());
        let mut transcript = Transcript::default();
        ["a".to_owned()].into_iter().chain(deltas).for_each(|text| transcript.apply(&Event::TextDelta { text }));
        prop_assert_eq!(contents(&transcript), pieces(&whole).into_iter().map(Content::Answer).collect::<Vec<_>>());
        prop_assert_eq!(pieces(&whole).concat(), whole);
    }
}
