//! Explains why an edit's text was not found, by showing the lines that it most likely meant.

use std::collections::HashMap;

use crate::secrets::CUT;
use crate::text::head;

const MAX_SHOWN_LINES: usize = 30;
const MAX_LINE_BYTES: usize = 300;
/// Bounds the slow comparison, which is the last resort.
const MAX_COMPARED_LINES: usize = 20_000;

/// Completes a sentence that starts with the file's name.
pub fn explain(text: &str, wanted: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    let wanted: Vec<_> = wanted.trim_matches('\n').lines().map(squeezed).collect();
    let Some(start) = by_equal_lines(&lines, &wanted).or_else(|| by_likeness(&lines, &wanted)) else {
        return "holds nothing like old_text. Read the file again.".to_owned();
    };
    let block = &lines[start..lines.len().min(start + wanted.len())];
    let cause = match squeezed(&block.concat()).contains(&wanted.concat()) {
        true if block.iter().any(|line| line.contains('\t')) => {
            "differs from old_text in whitespace: the file has tabs. Its lines are"
        }
        true => "differs from old_text in whitespace. Its lines are",
        false => "does not hold old_text. The nearest lines are",
    };
    let numbered = block.iter().take(MAX_SHOWN_LINES).zip(start + 1..);
    let shown = |(line, n): (&&str, usize)| match head(line, MAX_LINE_BYTES) {
        start if start.len() < line.len() => format!("{n}\t{start}{CUT}"),
        _ => format!("{n}\t{line}"),
    };
    format!("{cause}:\n{}", numbered.map(shown).collect::<Vec<_>>().join("\n"))
}

fn squeezed(line: &str) -> String {
    line.split_whitespace().collect()
}

/// Each line that is also wanted votes for where the block would start. A lone brace has little say.
fn by_equal_lines(lines: &[&str], wanted: &[String]) -> Option<usize> {
    let offsets: HashMap<_, _> =
        wanted.iter().map(String::as_str).zip(0..).filter(|(line, _)| line.len() > 2).collect();
    let mut votes: HashMap<usize, usize> = HashMap::new();
    for (index, line) in lines.iter().map(|line| squeezed(line)).enumerate() {
        if let Some(offset) = offsets.get(line.as_str()) {
            *votes.entry(index.saturating_sub(*offset)).or_default() += line.len();
        }
    }
    votes.into_iter().max_by_key(|(start, weight)| (*weight, std::cmp::Reverse(*start))).map(|(start, _)| start)
}

fn by_likeness(lines: &[&str], wanted: &[String]) -> Option<usize> {
    let (offset, longest) = wanted.iter().enumerate().max_by_key(|(_, line)| line.len())?;
    let likeness = |line: &&str| match squeezed(head(line, MAX_LINE_BYTES)) {
        line if line.contains(longest.as_str()) => 1.0,
        line => strsim::sorensen_dice(&line, head(longest, MAX_LINE_BYTES)),
    };
    let scored = lines.iter().take(MAX_COMPARED_LINES).map(likeness).enumerate().filter(|(_, score)| *score > 0.4);
    scored.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(index, _)| index.saturating_sub(offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    const GO: &str = "func a() {\n\treturn 1\n}\n\nfunc total() {\n\tsum := 0\n}\n";

    #[test]
    fn spaces_for_tabs_are_named_and_the_real_lines_shown() {
        let message = explain(GO, "    sum := 0\n}");
        assert_eq!(
            message,
            "differs from old_text in whitespace: the file has tabs. Its lines are:\n6\t\tsum := 0\n7\t}"
        );
    }

    #[test]
    fn an_invented_middle_shows_the_real_block() {
        let message = explain(GO, "func total() {\n\tinvented()\n}");
        assert_eq!(message, "does not hold old_text. The nearest lines are:\n5\tfunc total() {\n6\t\tsum := 0\n7\t}");
        assert!(explain(GO, "func totals() {").ends_with("\n5\tfunc total() {"));
        assert!(explain(GO, "zzzzzz").contains("nothing like"));
    }
}
