use ports::{FileCounts, LineCounts, Measurement};
use serde_json::json;

use crate::output::{print, print_json, print_table};

const CAVEAT: &str = "These are local estimates with the o200k tokenizer, not billing.";

pub fn show(report: &Measurement, json: bool) -> std::io::Result<()> {
    if json {
        let mut object = json!(report);
        object["note"] = CAVEAT.into();
        return print_json(&object);
    }
    let head = ["tool", "results", "tokens", "codec", "applicable", "chosen", "rejected", "capped", "saved"]
        .map(str::to_owned);
    let rows =
        report.tools.iter().flat_map(|tool| tool.codecs.iter().map(move |codec| (tool, codec))).map(|(tool, codec)| {
            let [results, tokens, applicable, chosen, rejected, capped, saved] = [
                tool.tool_results,
                tool.baseline_tokens,
                codec.applicable,
                codec.chosen,
                codec.rejected,
                codec.capped,
                codec.saved_tokens,
            ]
            .map(|number| number.to_string());
            [tool.tool.clone(), results, tokens, codec.codec.clone(), applicable, chosen, rejected, capped, saved]
        });
    print_table([head].into_iter().chain(rows))?;
    let Measurement { tool_results, baseline_tokens, saved_tokens, files, lines, .. } = report;
    let (
        FileCounts { excluded, too_large, over_limits, selected, scanned, unreadable, unstable },
        LineCounts { malformed, too_long, invalid_results },
    ) = (files, lines);
    print(format_args!(
        "\n{saved_tokens} of {baseline_tokens} tokens could have been saved, in {tool_results} tool results.\n\
         Files selected: {selected}; of those {scanned} scanned, {unreadable} unreadable, {unstable} unstable.\n\
         Files not selected: {excluded} excluded, {too_large} too large, {over_limits} over the limits.\n\
         Lines skipped: {malformed} malformed, {too_long} too long, {invalid_results} invalid results.\n{CAVEAT}"
    ))
}
