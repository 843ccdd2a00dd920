//! The flat keys and values at the top of a Markdown file.
//!
//! A YAML parser would refuse what real skills hold, such as an unquoted `Deploy: fast` or `[a] [b]`.

const MARKER: &str = "---";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Frontmatter<'a> {
    /// Keys are in lower case.
    pub fields: Vec<(String, String)>,
    /// The keys that hold a map, which is not read.
    pub nested: Vec<String>,
    pub body: &'a str,
}

impl Frontmatter<'_> {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.fields.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}

pub fn parse(text: &str) -> Result<Frontmatter<'_>, String> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().unwrap_or_default();
    if opening.trim() != MARKER {
        let is_near_miss = opening.starts_with("--") || opening.starts_with(['—', '–']) || opening.starts_with("+++");
        return match is_near_miss {
            true => Err(format!("its frontmatter must open with a line of exactly {MARKER}")),
            false => Ok(Frontmatter { body: text, ..Frontmatter::default() }),
        };
    }
    let (mut header, mut length) = (Vec::new(), opening.len());
    for line in lines {
        length += line.len();
        if line.trim_end() == MARKER {
            let mut parsed = Frontmatter { body: &text[length..], ..Frontmatter::default() };
            for (key, value) in fields(&header) {
                match value {
                    Some(value) => parsed.fields.push((key, value)),
                    None => parsed.nested.push(key),
                }
            }
            return Ok(parsed);
        }
        header.push(line.trim_end());
    }
    Err(format!("its frontmatter is never closed by a line of exactly {MARKER}"))
}

fn fields(lines: &[&str]) -> Vec<(String, Option<String>)> {
    let is_inner = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']) || line.starts_with("- ");
    let field = |block: &[&str]| {
        let (key, first) = key_and_rest(block[0]).filter(|_| !is_inner(&block[0]))?;
        Some((key.to_lowercase(), value(first, &block[1..])))
    };
    lines.chunk_by(|_, next| is_inner(next)).filter_map(field).collect()
}

fn key_and_rest(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
    is_key.then(|| (key, rest.trim()))
}

/// A list's items are joined with commas. `None` for a nested map.
fn value(first: &str, inner: &[&str]) -> Option<String> {
    let style = first
        .split(" #")
        .next()
        .unwrap_or_default()
        .trim_end_matches(|c: char| "+- ".contains(c) || c.is_ascii_digit());
    let trimmed = || inner.iter().map(|line| line.trim());
    let opening = trimmed().find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let is_nested = key_and_rest(opening).is_some() && !opening.starts_with(['"', '\'']);
    match style {
        "|" => Some(literal(inner)),
        ">" => Some(folded(trimmed())),
        _ if first.is_empty() && opening.starts_with("- ") => {
            Some(trimmed().filter_map(|line| line.strip_prefix("- ")).collect::<Vec<_>>().join(", "))
        }
        _ if first.is_empty() && is_nested => None,
        _ => Some(unquoted(folded([first].into_iter().chain(trimmed())))),
    }
}

fn literal(lines: &[&str]) -> String {
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines.iter().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    lines.iter().map(|line| line.get(margin..).unwrap_or_default()).collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// Lines join with a space, and an empty one is a line break.
fn folded<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<_> = lines.collect();
    let paragraphs: Vec<_> = lines.split(|line| line.is_empty()).map(|paragraph| paragraph.join(" ")).collect();
    paragraphs.join("\n").trim().to_owned()
}

fn unquoted(text: String) -> String {
    let between = |quote: char| text.strip_circumfix(quote, quote);
    if let Some(inside) = between('\'').filter(|inside| !inside.replace("''", "").contains('\'')) {
        return inside.replace("''", "'");
    }
    match between('"') {
        Some(inside) => serde_json::from_str(&text.replace('\n', "\\n"))
            .unwrap_or_else(|_| if inside.contains('"') { text.clone() } else { inside.to_owned() }),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn values_are_read_as_their_authors_meant_them() {
        for (written, meant) in [
            ("description: Deploy: fast and safe", Some("Deploy: fast and safe")),
            ("description: [a] [b]", Some("[a] [b]")),
            ("Description :  C# and F# ", Some("C# and F#")),
            (r#"description: "say \"hi\": now""#, Some(r#"say "hi": now"#)),
            (r#"description: "a" or "b""#, Some(r#""a" or "b""#)),
            (r#"description: "C:\path""#, Some(r"C:\path")),
            ("description: 'it''s'", Some("it's")),
            ("description: >-\n  one\n  two: 2\n\n  three\nname: x", Some("one two: 2\nthree")),
            ("description: |2 # note\n  one\n    two\n", Some("one\n  two")),
            ("description: one\n  two", Some("one two")),
            ("description:\n  \"one: 1\n  two\"", Some("one: 1 two")),
            ("description:\n  Use it when: asked", Some("Use it when: asked")),
            ("metadata:\n  description: nested", None),
            ("description:\n  short: nested", None),
            ("# description: a comment", None),
        ] {
            assert_eq!(parse(&format!("---\n{written}\n---\n")).unwrap().get("description"), meant, "{written}");
        }
    }

    #[test]
    fn a_malformed_marker_is_named() {
        for text in ["--\na: b\n---\n", "----\na: b\n----\n", "--- a: b\n---\n", "---\na: b\n--\nbody", "---\na: b"] {
            assert!(parse(text).unwrap_err().contains("exactly ---"), "{text}");
        }
    }

    proptest! {
        #[test]
        fn any_text_parses_or_is_refused(lines in prop::collection::vec("---|[ \u{a0}\t]{0,3}[a-c:>|'\"#é -]{0,9}", 0..9)) {
            let text = lines.join("\n");
            if let Ok(parsed) = parse(&text) {
                prop_assert!(text.ends_with(parsed.body));
            }
        }

        #[test]
        fn what_is_written_is_read_back_however_it_is_saved(
            fields in prop::collection::vec(("[a-z][a-z-]{0,6}", "[a-zé\\[][a-z:#,'\"\\] 这]{0,20}[a-z]", 0..5u8), 0..5),
            body in "[a-z-]{0,9}",
            ending in prop::sample::select(vec!["\n", "\r\n", " \n"]),
            start in prop::sample::select(vec!["", "\u{feff}", "\n\n"]),
        ) {
            let line = |(key, value, style): &(String, String, u8)| match style {
                0 => format!("{key}: {value}\n"),
                1 => format!("{key}: {}\n\n", serde_json::json!(value)),
                2 => format!("{key}: '{}'\n", value.replace('\'', "''")),
                3 => format!("{key}: >\n  {value}\n"),
                _ => format!("{key}: |-\n\t{value}\nnested:\n  {key}: other\n"),
            };
            let text = format!("{start}---\n{}---\n{body}", fields.iter().map(line).collect::<String>()).replace('\n', ending);
            let fields = fields.into_iter().map(|(key, value, _)| (key, value)).collect();
            prop_assert_eq!(parse(&text).map(|parsed| (parsed.fields, parsed.body)), Ok((fields, &*body)));
        }
    }
}
