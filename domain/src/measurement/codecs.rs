//! Ways to say the same in fewer bytes.

use serde::de::IgnoredAny;

const MAX_INPUT_BYTES: usize = 256 << 10;
const FOLD_MARK: &str = "[the line above repeats ";
const MIN_RUN: usize = 3;

#[derive(Debug, PartialEq)]
pub enum Candidate {
    NotApplicable,
    /// The input is too large to try.
    Capped,
    /// The result might not mean the same.
    Rejected,
    Text(String),
}

pub struct Codec {
    pub name: &'static str,
    encode: fn(&str) -> Candidate,
}

pub const CODECS: &[Codec] =
    &[Codec { name: "minify_json", encode: minify_json }, Codec { name: "fold_repeats", encode: fold_repeats }];

impl Codec {
    pub fn apply(&self, text: &str) -> Candidate {
        if text.len() > MAX_INPUT_BYTES { Candidate::Capped } else { (self.encode)(text) }
    }
}

/// Only whitespace outside strings goes. Nothing is parsed into values, so every spelling stays.
fn minify_json(text: &str) -> Candidate {
    let is_json = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
    if !is_json(text) {
        return Candidate::NotApplicable;
    }
    let (mut is_in_string, mut is_escaped) = (false, false);
    let kept = text.chars().filter(|c| {
        is_in_string ^= *c == '"' && !is_escaped;
        is_escaped = is_in_string && *c == '\\' && !is_escaped;
        is_in_string || !matches!(c, ' ' | '\t' | '\n' | '\r')
    });
    Some(kept.collect::<String>()).filter(|minified| is_json(minified)).map_or(Candidate::Rejected, Candidate::Text)
}

fn fold_repeats(text: &str) -> Candidate {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let runs = || lines.chunk_by(|a, b| a == b);
    let folded = |run: &[&str]| {
        if run.len() < MIN_RUN { run.concat() } else { format!("{}{FOLD_MARK}{} more times]\n", run[0], run.len() - 1) }
    };
    match runs().any(|run| run.len() >= MIN_RUN) {
        false => Candidate::NotApplicable,
        true if text.contains(FOLD_MARK) => Candidate::Rejected,
        true => Candidate::Text(runs().map(folded).collect()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn minifying_keeps_spellings_order_and_duplicates() {
        let text = "{ \"b\" : 1.0E+999 ,\r\n\t\"a\": [ \"x \\\" y\\\\\", \"\\u00e9 \" ], \"b\": -0 }\n";
        assert_eq!(minify_json(text), Candidate::Text(r#"{"b":1.0E+999,"a":["x \" y\\","\u00e9 "],"b":-0}"#.into()));
        assert!(
            ["1 2", "{\"a\": 1} trailing", "[1, ]", ""]
                .iter()
                .all(|text| minify_json(text) == Candidate::NotApplicable)
        );
        assert_eq!(CODECS[0].apply(&" ".repeat(MAX_INPUT_BYTES + 1)), Candidate::Capped);
    }

    #[test]
    fn folding_needs_a_run_and_an_unmistakable_mark() {
        assert_eq!(
            fold_repeats("a\nb\nb\nb\nb"),
            Candidate::Text("a\nb\n[the line above repeats 2 more times]\nb".into())
        );
        assert_eq!(
            [fold_repeats("a\na\n"), fold_repeats(&format!("a\na\na\n{FOLD_MARK}"))],
            [Candidate::NotApplicable, Candidate::Rejected]
        );
    }

    proptest! {
        #[test]
        fn pretty_json_minifies_to_its_compact_form(value in prop::collection::btree_map("[ \"\\\\a]{0,4}", prop::collection::vec("[ \"\\\\\n这]{0,4}", 0..3), 0..4)) {
            prop_assert_eq!(minify_json(&serde_json::to_string_pretty(&value).unwrap()), Candidate::Text(serde_json::to_string(&value).unwrap()));
        }
    }
}
