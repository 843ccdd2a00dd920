//! Wraps styled text. All outside text passes through here, and loses its control codes.

use std::ops::Range;

use present::safe;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::theme;

const TAB: &str = "    ";
/// Marks the spaces that stand for a tab, so that a copy has the tab again.
const TAB_STYLE: Style = Style::new().hidden();
/// On a wider screen, the eye could not follow a row to a remark at its far end.
const EYE_SPAN: usize = 110;

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub spans: Vec<Span<'static>>,
    /// Columns of decoration at its start, which are never copied.
    pub gutter: usize,
    /// Its line goes on in the next row.
    pub wraps: bool,
}

impl Row {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| &*span.content).collect()
    }

    /// Each character as it was written, with its columns.
    pub fn characters(&self) -> impl Iterator<Item = (&str, usize)> {
        self.spans.iter().flat_map(|span| match span.style == TAB_STYLE {
            true => vec![("\t", span.width())],
            false => span.content.graphemes(true).map(|grapheme| (grapheme, grapheme.width())).collect(),
        })
    }
}

pub struct Rows {
    pub width: usize,
    pub rows: Vec<Row>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, rows: Vec::new() }
    }

    pub fn blank(&mut self) {
        self.rows.push(Row::default());
    }

    /// One line, wrapped to hang under itself.
    pub fn line(&mut self, gutter: &[Span<'static>], spans: &[Span<'_>]) {
        let indent = width(gutter);
        self.hanging(gutter, &[Span::raw(" ".repeat(indent))], indent, spans);
    }

    /// Many lines in one style. Only the first has the gutter.
    pub fn text(&mut self, mut gutter: Span<'static>, text: &str, style: Style) {
        for line in text.lines() {
            self.line(std::slice::from_ref(&gutter), &[Span::styled(line, style)]);
            gutter = Span::raw(" ".repeat(gutter.width()));
        }
    }

    /// One line with `first` before its first row and `rest` before the others. Of `first`, `hidden` columns are not copied.
    pub fn hanging(&mut self, first: &[Span<'static>], rest: &[Span<'static>], hidden: usize, spans: &[Span<'_>]) {
        let (mut text, mut runs) = (String::new(), Vec::new());
        for span in spans {
            let pieces = span.content.split('\t').flat_map(|piece| [(TAB, TAB_STYLE), (piece, span.style)]).skip(1);
            for (piece, style) in pieces {
                let start = text.len();
                text.push_str(&printable(piece));
                runs.push((start..text.len(), style));
            }
        }
        let mut ranges = breaks(&text, self.width.saturating_sub(width(first)));
        if ranges.len() > 1 && width(rest) > width(first) {
            let done = ranges[0].end;
            let others = breaks(&text[done..], self.width.saturating_sub(width(rest)));
            ranges.splice(1.., others.into_iter().map(|range| range.start + done..range.end + done));
        }
        let mut runs = &runs[..];
        for (index, range) in ranges.iter().enumerate() {
            let (lead, gutter) = if index == 0 { (first, hidden) } else { (rest, width(rest)) };
            runs = &runs[runs.partition_point(|(run, _)| run.end <= range.start)..];
            let inside = runs.iter().take_while(|(run, _)| run.start < range.end).map(|(run, style)| {
                Span::styled(text[run.start.max(range.start)..run.end.min(range.end)].to_owned(), *style)
            });
            let spans = lead.iter().cloned().chain(inside).collect();
            self.rows.push(Row { spans, gutter, wraps: index + 1 < ranges.len() });
        }
    }

    /// One row, cut if it is too long, with `right` at its far end.
    pub fn single(&mut self, gutter: &[Span<'static>], text: Span<'_>, right: &str) {
        let right = if width(gutter) + right.width() + 8 > self.width { "" } else { right };
        let room = self.width.saturating_sub(width(gutter) + right.width());
        let shown = clip(&text.content, room.saturating_sub(usize::from(!right.is_empty())));
        let reach = room.saturating_sub(self.width.saturating_sub(EYE_SPAN));
        let padding = " ".repeat(reach.saturating_sub(shown.width()).max(1));
        let mut spans = [gutter, &[Span::styled(shown, text.style)]].concat();
        spans.extend((!right.is_empty()).then(|| Span::styled(padding + &printable(right), theme::DIM)));
        self.rows.push(Row { spans, gutter: width(gutter), wraps: false });
    }
}

fn width(spans: &[Span<'_>]) -> usize {
    spans.iter().map(Span::width).sum()
}

fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let text = safe(text);
    if text.contains(['\t', '\n']) { text.replace('\t', TAB).replace('\n', "␊").into() } else { text }
}

/// `text` as one row of at most `columns`.
pub fn clip(text: &str, columns: usize) -> String {
    let text = printable(&text[..text.floor_char_boundary(columns * 32 + 32)]);
    if text.width() <= columns {
        return text.into_owned();
    }
    let mut used = 0;
    let kept = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used < columns
    });
    kept.chain((columns > 0).then_some("…")).collect()
}

/// Where to wrap: after a space, beside a wide character, or else anywhere. A row keeps the spaces that end it.
pub fn breaks(text: &str, columns: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    // No character has more columns than bytes.
    if text.len() > columns {
        let (mut used, mut chance, mut has_word) = (0, None, false);
        for (at, grapheme) in text.grapheme_indices(true) {
            let (width, is_space) = (grapheme.width(), grapheme == " ");
            if width > 1 && at > start {
                chance = Some((at, used));
            }
            if used + width > columns && !is_space && at > start {
                let (end, spent) = chance.take().unwrap_or((at, used));
                ranges.push(start..end);
                (start, used) = (end, used - spent);
            }
            used += width;
            has_word |= !is_space;
            if (is_space && has_word) || width > 1 {
                chance = Some((at + grapheme.len(), used));
            }
        }
    }
    ranges.push(start..text.len());
    ranges
}

pub fn draw_line(spans: &[Span<'_>], area: Rect, buffer: &mut Buffer) {
    let mut x = area.x;
    for span in spans.iter().filter(|_| !area.is_empty()) {
        // Most text is one column for each byte, and need not be split into graphemes and measured.
        if span.content.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            let start = buffer.index_of(area.x, area.y);
            let cells = &mut buffer.content[start..][usize::from(x - area.x)..area.width.into()];
            for (cell, byte) in cells.iter_mut().zip(span.content.bytes()) {
                cell.set_char(byte.into()).set_style(span.style);
                x += 1;
            }
        } else {
            x = buffer.set_stringn(x, area.y, &span.content, usize::from(area.right() - x), span.style).0;
        }
    }
}

pub fn draw_rows<'a>(rows: impl IntoIterator<Item = &'a Row>, area: Rect, buffer: &mut Buffer) {
    rows.into_iter().zip(area.rows()).for_each(|(row, area)| draw_line(&row.spans, area, buffer));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn words_stay_whole_and_control_codes_become_symbols() {
        let mut rows = Rows::new(12);
        rows.text(Span::raw("> "), "one two three\x1b[2J\n这个不会这个不会", theme::PLAIN);
        let texts: Vec<_> = rows.rows.iter().map(Row::text).collect();
        assert_eq!(texts, ["> one two ", "  three␛[2J", "  这个不会这", "  个不会"]);
        assert_eq!(clip("这个不会", 6), "这个…");
    }

    proptest! {
        #[test]
        fn wrapping_loses_nothing_and_fits(text in "(a|bc| |这|e\u{301}|👩‍👩‍👧){0,40}", columns in 2..20usize) {
            let rows: Vec<_> = breaks(&text, columns).into_iter().map(|range| &text[range]).collect();
            prop_assert_eq!(rows.concat(), &*text);
            prop_assert!(rows.iter().all(|row| row.trim_end().width() <= columns), "{rows:?}");
        }
    }
}
