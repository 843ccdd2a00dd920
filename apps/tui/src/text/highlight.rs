//! Colours keywords, strings, numbers and comments, a line at a time.
//!
//! A grammar engine would cost more start-up time and memory than all the rest of magi.

mod languages;

use ratatui::style::Style;
use ratatui::text::Span;

use super::theme;
use languages::{LANGUAGES, Language};

/// Longer lines are data, not code.
const MAX_LINE_BYTES: usize = 2000;

pub struct Highlighter {
    language: Option<&'static Language>,
    is_diff: bool,
    /// What ends the comment or string that the last line left open.
    open: Option<(&'static str, Style)>,
}

impl Highlighter {
    /// `name` is a language, or a file's path.
    pub fn new(name: &str) -> Self {
        let name = name.split([' ', ',']).next().and_then(|name| name.rsplit(['.', '/']).next()).unwrap_or_default();
        let is_named = |language: &&Language| language.names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        Self { language: LANGUAGES.iter().find(is_named), is_diff: matches!(name, "diff" | "patch"), open: None }
    }

    pub fn line<'a>(&mut self, line: &'a str) -> Vec<Span<'a>> {
        let Some(language) = self.language.filter(|_| line.len() <= MAX_LINE_BYTES) else {
            let style = match line.as_bytes().first().filter(|_| self.is_diff) {
                Some(b'+') => theme::GOOD,
                Some(b'-') => theme::BAD,
                _ => theme::PLAIN,
            };
            return vec![Span::styled(line, style)];
        };
        let (mut spans, mut plain_from, mut at) = (Vec::new(), 0, 0);
        while at < line.len() {
            let (length, style) = self.token(language, &line[..at], &line[at..]);
            if style != theme::PLAIN {
                spans.extend([Span::raw(&line[plain_from..at]), Span::styled(&line[at..at + length], style)]);
                plain_from = at + length;
            }
            at += length;
        }
        spans.push(Span::raw(&line[plain_from..]));
        spans.retain(|span| !span.content.is_empty());
        spans
    }

    /// The length and the style of what `rest` starts with.
    fn token(&mut self, language: &Language, before: &str, rest: &str) -> (usize, Style) {
        if let Some((end, style)) = self.open {
            let length = rest.find(end).map(|at| at + end.len());
            self.open.take_if(|_| length.is_some());
            return (length.unwrap_or(rest.len()), style);
        }
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return (word.len(), theme::NUMBER);
        } else if !word.is_empty() {
            return (word.len(), if language.has_keyword(word) { theme::KEYWORD } else { theme::PLAIN });
        }
        if let Some((start, end)) = language.blocks.iter().find(|(start, _)| rest.starts_with(start)) {
            let style = if start == end { theme::STRING } else { theme::COMMENT };
            self.open = Some((end, style));
            return (start.len(), style);
        }
        // In `$#` and `a#b` a hash starts no comment.
        let is_glued = rest.starts_with('#') && !before.is_empty() && !before.ends_with(char::is_whitespace);
        if language.comment.is_some_and(|start| rest.starts_with(start)) && !is_glued {
            return (rest.len(), theme::COMMENT);
        }
        let first = rest.chars().next().unwrap_or_default();
        let is_quote = language.quotes.contains(first);
        let string = quoted(rest, first).filter(|length| is_quote || (first == '\'' && *length <= 4));
        string.map_or((first.len_utf8(), theme::PLAIN), |length| (length, theme::STRING))
    }
}

/// The length of the string that `text` starts with, if it ends on this line.
fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let mut inside = text.strip_prefix(['"', '\'', '`'])?.char_indices();
    let end = inside.find(|(_, c)| {
        let ends = *c == quote && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        ends
    });
    end.map(|(at, _)| at + 2)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn coloured(name: &str, code: &str) -> Vec<String> {
        let mut highlighter = Highlighter::new(name);
        let spans = code.lines().flat_map(|line| highlighter.line(line)).filter(|span| span.style != theme::PLAIN);
        spans.map(|span| span.content.into_owned()).collect()
    }

    #[test]
    fn lifetimes_escapes_and_open_comments_are_told_apart() {
        assert_eq!(
            coloured("src/a.rs", "fn f<'a>(x: &'a u8) { \"a\\\"b\"; '\"'; 12 /* a\nb */ iffy } // end"),
            ["fn", "\"a\\\"b\"", "'\"'", "12", "/*", " a", "b */", "// end"]
        );
        assert_eq!(coloured("Bash", "if [ $# ]; # why"), ["if", "# why"]);
    }

    proptest! {
        #[test]
        fn the_text_is_never_changed(line in "(if|a|1|这| |\"|'|`|\\\\|/|\\*|#|-){0,30}", index in 0..LANGUAGES.len()) {
            let spans = Highlighter::new(LANGUAGES[index].names).line(&line);
            prop_assert_eq!(spans.iter().map(|span| &*span.content).collect::<String>(), &*line);
        }
    }
}
