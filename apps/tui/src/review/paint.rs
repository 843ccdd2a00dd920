//! How one item of a sheet looks.

use ports::{Comment, Side};
use present::{LineKind, changed_words, comment_state};
use ratatui::text::Span;

use super::sheet::{Item, Line, Sheet};
use crate::text::{Highlighter, Row, Rows, theme};

pub const COMMENT_BAR: &str = "            │ ";
/// Of a minified line, only the start is drawn.
const MAX_LINE_BYTES: usize = 2000;

pub fn rows(sheet: &Sheet, at: usize, width: usize) -> Vec<Row> {
    let pointer = |is_here| match (at == sheet.cursor && is_here, sheet.mark.is_some() && sheet.marked().contains(&at))
    {
        (true, _) => Span::styled(">", theme::HEADING.reversed()),
        (_, true) => Span::styled("|", theme::HEADING),
        _ => Span::raw(" "),
    };
    let line = |index: Option<usize>| index.map(|index| &sheet.lines[index]);
    match sheet.items[at] {
        Item::Comment { index, is_adrift } => comment(&sheet.comments[index], is_adrift, pointer(true), width),
        Item::Lines { old, new } if sheet.is_split => {
            let is_on_old = new.is_none() || (sheet.is_on_old && old.is_some());
            let half = |index, side, is_here| {
                line(index).map_or_default(|line| code(sheet, line, &[side], pointer(is_here), width / 2))
            };
            beside(half(old, Side::Old, is_on_old), half(new, Side::New, !is_on_old), width / 2)
        }
        Item::Lines { old, new } => {
            line(old.or(new)).map_or_default(|line| code(sheet, line, &[Side::Old, Side::New], pointer(true), width))
        }
    }
}

fn beside(left: Vec<Row>, right: Vec<Row>, column: usize) -> Vec<Row> {
    let row = |level: usize| {
        let mut spans = left.get(level).map_or_default(|row| row.spans.clone());
        // A wrapped row keeps its last spaces, which may reach into the other column.
        if let Some(last) = spans.last_mut() {
            last.content = last.content.trim_end().to_owned().into();
        }
        spans.push(Span::raw(" ".repeat(column.saturating_sub(spans.iter().map(Span::width).sum()))));
        spans.extend(right.get(level).into_iter().flat_map(|row| row.spans.iter().cloned()));
        Row { spans, ..Row::default() }
    };
    (0..left.len().max(right.len())).map(row).collect()
}

fn code(sheet: &Sheet, line: &Line, sides: &[Side], pointer: Span<'static>, width: usize) -> Vec<Row> {
    let (sign, colour) = match line.kind {
        LineKind::Added => ("+ ", theme::GOOD),
        LineKind::Removed => ("- ", theme::BAD),
        _ => ("  ", theme::DIM),
    };
    let numbers: String = sides
        .iter()
        .map(|side| line.number(*side).map_or("     ".to_owned(), |number| format!("{number:>4} ")))
        .collect();
    let text = &line.text[..line.text.floor_char_boundary(MAX_LINE_BYTES)];
    let mut spans = match line.kind {
        LineKind::Hunk => vec![Span::styled("⋮", theme::DIM)],
        LineKind::Remark => vec![Span::styled(text.trim_start(), theme::THOUGHT)],
        LineKind::Removed => vec![Span::styled(text, colour)],
        LineKind::Added | LineKind::Context => Highlighter::new(&sheet.path.to_string_lossy()).line(text),
    };
    if line.kind == LineKind::Context {
        spans.iter_mut().for_each(|span| span.style = span.style.dim());
    }
    if let Some(partner) = line.partner.map(|partner| &sheet.lines[partner].text) {
        let [old, new] =
            if line.kind == LineKind::Removed { changed_words(text, partner) } else { changed_words(partner, text) };
        spans = emphasised(text, &spans, if line.kind == LineKind::Removed { &old } else { &new }, colour.reversed());
    }
    spans.extend((text.len() < line.text.len()).then(|| Span::styled(" … the line goes on", theme::THOUGHT)));
    let mut rows = Rows::new(width);
    rows.line(&[pointer, Span::styled(numbers, colour), Span::styled(sign, colour.bold())], &spans);
    rows.rows
}

/// `spans`, which make up `text`, with these ranges in another style.
fn emphasised<'a>(
    text: &'a str,
    spans: &[Span<'_>],
    ranges: &[std::ops::Range<usize>],
    style: ratatui::style::Style,
) -> Vec<Span<'a>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for span in spans {
        let end = start + span.content.len();
        while start < end {
            let range = ranges.iter().find(|range| range.end > start);
            let is_inside = range.is_some_and(|range| range.start <= start);
            let stop = range.map_or(end, |range| if is_inside { range.end } else { range.start }).min(end);
            pieces.push(Span::styled(&text[start..stop], if is_inside { style } else { span.style }));
            start = stop;
        }
    }
    pieces
}

fn comment(comment: &Comment, is_adrift: bool, pointer: Span<'static>, width: usize) -> Vec<Row> {
    let (mut rows, bar) = (Rows::new(width), Span::styled(COMMENT_BAR, theme::ACCENT));
    let side = if comment.side == Side::Old { "old " } else { "" };
    let place = match (comment.end_line > comment.line, is_adrift) {
        (true, _) => format!(", on {side}lines {}-{}", comment.line, comment.end_line),
        (_, true) => format!(", on {side}line {}", comment.line),
        _ => String::new(),
    };
    let head = format!("#{} {}{place}", comment.id, comment_state(comment));
    rows.single(&[pointer, Span::styled(&COMMENT_BAR[1..], theme::ACCENT)], Span::styled(head, theme::ACCENT), "");
    let bar = std::slice::from_ref(&bar);
    comment
        .anchored_text
        .lines()
        .take(if is_adrift { 3 } else { 0 })
        .for_each(|line| rows.single(bar, Span::styled(line, theme::THOUGHT), ""));
    let style = if comment.resolved { theme::DIM } else { theme::BOLD };
    comment.text.lines().for_each(|line| rows.hanging(bar, bar, 0, &[Span::styled(line, style)]));
    rows.rows
}
