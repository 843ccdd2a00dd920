//! Draws Markdown as rows.

mod table;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Highlighter, Rows, theme};
use table::Table;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
const CODE_INDENT: &str = "  ";
const CODE_GOES_ON: &str = "  ↳ ";
/// Deeper lists and quotes are drawn at this depth.
const MAX_DEPTH: usize = 12;

pub fn markdown(text: &str, rows: &mut Rows) {
    let text = &with_pipes_in_code_escaped(text);
    let mut writer = Writer {
        rows,
        line: Vec::new(),
        styles: Vec::new(),
        nests: Vec::new(),
        within: Within::Prose,
        gap: Gap::Start,
    };
    let (mut events, mut literal) = (Parser::new_ext(text, OPTIONS).into_offset_iter(), Vec::new());
    for (event, range) in events.by_ref() {
        let marks = |length: usize| Event::Text(text[range.start..range.start + length].into());
        writer.event(match event {
            Event::Start(ref tag @ (Tag::Emphasis | Tag::Strong)) if is_part_of_a_name(text, &range) => {
                literal.push(range.clone());
                marks(if *tag == Tag::Strong { 2 } else { 1 })
            }
            Event::End(tag @ (TagEnd::Emphasis | TagEnd::Strong))
                if literal.pop_if(|open| *open == range).is_some() =>
            {
                marks(if tag == TagEnd::Strong { 2 } else { 1 })
            }
            event => event,
        });
    }
    writer.flush();
    // Footnotes and link addresses, which may belong to another piece of the answer.
    let mut definitions: Vec<_> =
        events.reference_definitions().iter().map(|(_, definition)| definition.span.clone()).collect();
    definitions.sort_by_key(|range| range.start);
    definitions.into_iter().for_each(|range| writer.write(&[Span::styled(&text[range], theme::DIM)], ""));
}

/// `__init__.py` and `a*b*c` are emphasis to Markdown, but not to a programmer.
fn is_part_of_a_name(text: &str, range: &Range<usize>) -> bool {
    let is_glued = text[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric());
    is_glued || (text[range.clone()].starts_with("__") && !text[range.clone()].contains(' '))
}

/// In a table, Markdown ends a cell at a `|` even inside code, and drops the cells that are then too many.
fn with_pipes_in_code_escaped(text: &str) -> String {
    let escaped = |line: &str| {
        let is_row = line.starts_with('|') && line.matches('`').count().is_multiple_of(2);
        let part = |(index, part): (usize, &str)| {
            if is_row && index % 2 == 1 { part.replace("\\|", "|").replace('|', "\\|") } else { part.to_owned() }
        };
        line.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
    };
    if text.contains("```") { text.to_owned() } else { text.split_inclusive('\n').map(escaped).collect() }
}

/// The content of each code block.
pub fn code_blocks(text: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new_ext(text, OPTIONS) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(String::new()),
            (Event::Text(text), Some(code)) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

struct Writer<'a, 'b> {
    rows: &'b mut Rows,
    line: Vec<Span<'a>>,
    /// Each open inline style, with the address if it is a link.
    styles: Vec<(Style, Option<String>)>,
    nests: Vec<Nest>,
    within: Within<'a>,
    gap: Gap,
}

enum Nest {
    Quote,
    /// `marker` waits for the item's first row, and `indent` is its width.
    List {
        next: Option<u64>,
        marker: Option<String>,
        indent: usize,
    },
}

enum Within<'a> {
    Prose,
    Code(Highlighter, String),
    Table(Table<'a>),
}

#[derive(PartialEq)]
enum Gap {
    Start,
    None,
    Wanted,
}

impl<'a> Writer<'a, '_> {
    fn event(&mut self, event: Event<'a>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.within {
                Within::Code(_, code) => code.push_str(&text),
                _ => self.line.push(Span::styled(text, self.style())),
            },
            Event::Code(text) => self.line.push(Span::styled(text, self.style().patch(theme::ACCENT))),
            // Models write `Vec<T>` without backticks, and mean it as text.
            Event::Html(text) | Event::InlineHtml(text) => {
                for line in text.split_inclusive('\n') {
                    self.line.push(Span::styled(line.trim_end_matches(['\r', '\n']).to_owned(), self.style()));
                    if line.ends_with('\n') {
                        self.flush();
                    }
                }
            }
            Event::SoftBreak | Event::HardBreak => self.flush(),
            Event::Rule => {
                self.write(&[Span::styled("─".repeat(self.rows.width.min(40)), theme::DIM)], "");
                self.gap = Gap::Wanted;
            }
            Event::TaskListMarker(is_done) => self.line.push(Span::raw(if is_done { "[x] " } else { "[ ] " })),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'a>) {
        let style = self.style();
        match tag {
            Tag::Emphasis => self.styles.push((style.italic(), None)),
            Tag::Strong => self.styles.push((style.bold(), None)),
            Tag::Strikethrough => self.styles.push((style.crossed_out(), None)),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.styles.push((style.underlined(), Some(dest_url.into_string())));
            }
            Tag::TableHead => self.styles.push((theme::BOLD, None)),
            Tag::TableRow | Tag::TableCell => {}
            block => {
                self.flush();
                self.start_block(block);
            }
        }
    }

    fn start_block(&mut self, tag: Tag<'a>) {
        match tag {
            Tag::Heading { .. } => self.styles.push((theme::HEADING, None)),
            Tag::BlockQuote(_) => {
                self.leave_gap();
                self.nests.push(Nest::Quote);
            }
            Tag::List(next) => self.nests.push(Nest::List { next, marker: None, indent: 0 }),
            Tag::Item => {
                if let Some(Nest::List { next, marker, indent }) = self.nests.last_mut() {
                    *indent = marker.insert(next.map_or("- ".to_owned(), |number| format!("{number}. "))).len();
                    *next = next.map(|number| number + 1);
                }
            }
            Tag::CodeBlock(kind) => {
                let language = if let CodeBlockKind::Fenced(name) = &kind { &**name } else { "" };
                self.within = Within::Code(Highlighter::new(language), String::new());
            }
            Tag::Table(alignments) => self.within = Within::Table(Table::new(alignments)),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match (tag, &mut self.within) {
            (TagEnd::TableCell, Within::Table(table)) => table.cells.push(std::mem::take(&mut self.line)),
            (TagEnd::TableRow, _) => {}
            (TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::TableHead, _) => {
                drop(self.styles.pop())
            }
            (TagEnd::Link | TagEnd::Image, _) => {
                // A link's words must not hide where it leads.
                let address = self.styles.pop().and_then(|(_, address)| address);
                let address = address.filter(|address| self.line.last().is_none_or(|span| span.content != **address));
                self.line.extend(address.map(|address| Span::styled(format!(" ({address})"), theme::DIM)));
            }
            (TagEnd::Item, _) => {
                if matches!(self.nests.last(), Some(Nest::List { marker: Some(_), .. })) {
                    self.line.push(Span::raw(""));
                }
                self.flush();
            }
            (block, _) => self.end_block(block),
        }
    }

    fn end_block(&mut self, tag: TagEnd) {
        self.flush();
        match std::mem::replace(&mut self.within, Within::Prose) {
            Within::Code(mut colours, code) => {
                code.lines().for_each(|line| self.write(&colours.line(line), CODE_INDENT))
            }
            Within::Table(table) => {
                let room = self.rows.width.saturating_sub(self.nests.len() * 4);
                table.lines(room).iter().for_each(|line| self.write(line, ""));
            }
            Within::Prose => {}
        }
        match tag {
            TagEnd::Heading(_) => drop(self.styles.pop()),
            TagEnd::BlockQuote(_) | TagEnd::List(_) => drop(self.nests.pop()),
            _ => {}
        }
        let is_inner_list = matches!(tag, TagEnd::List(_)) && !self.nests.is_empty();
        if self.gap == Gap::None && !is_inner_list {
            self.gap = Gap::Wanted;
        }
    }

    fn style(&self) -> Style {
        self.styles.last().map_or(theme::PLAIN, |(style, _)| *style)
    }

    fn flush(&mut self) {
        let line = std::mem::take(&mut self.line);
        if !line.is_empty() {
            self.write(&line, "");
        }
    }

    fn leave_gap(&mut self) {
        if self.gap == Gap::Wanted {
            self.rows.blank();
            self.gap = Gap::Start;
        }
    }

    fn write(&mut self, spans: &[Span<'_>], indent: &'static str) {
        self.leave_gap();
        self.gap = Gap::None;
        let (mut first, mut rest, mut hidden) = (Vec::new(), Vec::new(), 0);
        for nest in self.nests.iter_mut().take(MAX_DEPTH) {
            let (marker, margin) = match nest {
                Nest::Quote => (None, Span::styled("│ ", theme::DIM)),
                Nest::List { marker, indent, .. } => (marker.take(), Span::raw(" ".repeat(*indent))),
            };
            // A list's markers and indentation are part of its text, but not around code.
            if matches!(nest, Nest::Quote) || !indent.is_empty() {
                hidden += margin.width();
            }
            first.push(marker.map_or_else(|| margin.clone(), Span::raw));
            rest.push(margin);
        }
        first.push(Span::raw(indent));
        rest.push(Span::styled(if indent.is_empty() { "" } else { CODE_GOES_ON }, theme::DIM));
        self.rows.hanging(&first, &rest, hidden + indent.len(), spans);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::Row;

    fn drawn(text: &str, width: usize) -> String {
        let mut rows = Rows::new(width);
        markdown(text, &mut rows);
        rows.rows.iter().map(|row| row.text().trim_end().to_owned() + "\n").collect()
    }

    #[test]
    fn every_kind_of_block() {
        let text = "# Title\nA **bold** [link](http://a.b) to Vec<T> &#27;[2J that wraps.\n\n1. one\n   - inner item that is \
                    long enough to wrap\n1. [x] two\n\n> quoted\n\n```rust\nfn a() {\n\tb\n}\n```\n\n---\n\n| Name | 数 |\n\
                    | --- | ---: |\n| a cell that is far too long for it | 12 |\n| b | 3 |\n";
        insta::assert_snapshot!(drawn(text, 32));
        assert_eq!(code_blocks(text), ["fn a() {\n\tb\n}\n"]);
    }

    #[test]
    fn nothing_that_was_written_disappears() {
        let text = "__init__.py a*b*c **bold** note[^1]\n\n| a |\n| - |\n| `x|y` z |\n\n[^1]: foot\n";
        assert_eq!(drawn(text, 40), "__init__.py a*b*c bold note^1 (foot)\n\na\n─────\nx|y z\n\n[^1]: foot\n");
    }

    proptest! {
        #[test]
        fn no_text_panics_or_keeps_a_control_code(text in "(a|这|\n|> |- |```|\\||-\\||\\*|<b>|&#27;|\x07|\t| ){0,40}", width in 0..30usize) {
            let mut rows = Rows::new(width);
            markdown(&text, &mut rows);
            prop_assert!(!rows.rows.iter().map(Row::text).any(|row| row.contains(char::is_control)));
        }
    }
}
