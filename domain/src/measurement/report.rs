//! Counts each result as it was and as each codec would have it, and adds up.

use ports::{CodecRow, Measurement, Scan, ScanFault, StoredOutput, Tokenizer, ToolRow};
use serde_json::json;

use super::codecs::{CODECS, Candidate};
use crate::text::one_line;

/// A tool's name is the one thing from a session that the report shows, and a model can make one up.
const MAX_NAME_CHARS: usize = 64;

pub fn of_scan(scan: Result<Scan, ScanFault>, tokenizer: &dyn Tokenizer) -> Measurement {
    let mut report = Measurement::default();
    match scan {
        Err(ScanFault::Unreadable) => report.files.unreadable = 1,
        Err(ScanFault::Unstable) => report.files.unstable = 1,
        Ok(Scan { outputs, lines }) => {
            (report.files.scanned, report.lines) = (1, lines);
            report = outputs.iter().map(|output| of_output(output, tokenizer)).fold(report, merge);
        }
    }
    report
}

fn of_output(output: &StoredOutput, tokenizer: &dyn Tokenizer) -> Measurement {
    let count = |text: &str| {
        tokenizer.count(&json!({"type": "function_call_output", "call_id": output.call_id, "output": text}).to_string())
    };
    let baseline_tokens = count(&output.text);
    let candidates: Vec<_> = CODECS.iter().map(|codec| codec.apply(&output.text)).collect();
    let sizes: Vec<_> = candidates
        .iter()
        .map(|candidate| if let Candidate::Text(text) = candidate { Some(count(text)) } else { None })
        .collect();
    let is_single = |best: &u64| sizes.iter().filter(|size| **size == Some(*best)).count() == 1;
    let best = sizes.iter().flatten().min().copied().filter(|best| *best < baseline_tokens && is_single(best));
    let saved_tokens = best.map_or(0, |best| baseline_tokens - best);

    let codecs = CODECS.iter().zip(candidates.iter().zip(&sizes)).map(|(codec, (candidate, size))| {
        let is_chosen = size.is_some() && *size == best;
        CodecRow {
            codec: codec.name.to_owned(),
            applicable: size.is_some().into(),
            chosen: is_chosen.into(),
            rejected: (*candidate == Candidate::Rejected).into(),
            capped: (*candidate == Candidate::Capped).into(),
            saved_tokens: if is_chosen { saved_tokens } else { 0 },
        }
    });
    let is_name = output.tool.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let tool = if is_name { one_line(&output.tool, MAX_NAME_CHARS) } else { "(other)".to_owned() };
    let tools = vec![ToolRow { tool, tool_results: 1, baseline_tokens, saved_tokens, codecs: codecs.collect() }];
    Measurement { tool_results: 1, baseline_tokens, saved_tokens, tools, ..Measurement::default() }
}

pub fn merge(mut total: Measurement, part: Measurement) -> Measurement {
    macro_rules! add {
        ($to:expr, $from:expr; $($($field:ident).+),+) => { $($to.$($field).+ += $from.$($field).+;)+ };
    }
    add!(total, part; tool_results, baseline_tokens, saved_tokens, files.scanned, files.unreadable, files.unstable);
    add!(total, part; lines.malformed, lines.too_long, lines.invalid_results);
    for row in part.tools {
        match total.tools.binary_search_by(|known| known.tool.cmp(&row.tool)) {
            Err(at) => total.tools.insert(at, row),
            Ok(at) => {
                add!(total.tools[at], row; tool_results, baseline_tokens, saved_tokens);
                for (sum, codec) in total.tools[at].codecs.iter_mut().zip(row.codecs) {
                    add!(sum, codec; applicable, chosen, rejected, capped, saved_tokens);
                }
            }
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use ports::mock::MockTokenizer;

    use super::*;

    fn measured(texts: &[&str], count: fn(&str) -> u64) -> Measurement {
        let mut tokenizer = MockTokenizer::new();
        tokenizer
            .expect_count()
            .withf(|item| item.starts_with(r#"{"type":"function_call_output","call_id":"c","output":"#))
            .returning(count);
        let output = |text: &&str| StoredOutput { call_id: "c".into(), tool: "bash".into(), text: (*text).into() };
        of_scan(Ok(Scan { outputs: texts.iter().map(output).collect(), ..Scan::default() }), &tokenizer)
    }

    #[test]
    fn only_a_single_best_that_is_smaller_counts_as_saved() {
        let report = measured(&["[ 1 ]", "[1]", "a\na\na\n", "text"], |item| item.len() as u64);
        let codecs: Vec<_> =
            report.tools[0].codecs.iter().map(|row| (row.applicable, row.chosen, row.saved_tokens)).collect();
        assert_eq!((report.tool_results, report.saved_tokens, codecs), (4, 2, vec![(2, 1, 2), (1, 0, 0)]));

        let tie = measured(&["[\n1,\n1,\n1,\n1]"], |item| if item.contains(r"1,\n1,") { 9 } else { 5 });
        assert_eq!((tie.baseline_tokens, tie.saved_tokens), (9, 0));
    }
}
