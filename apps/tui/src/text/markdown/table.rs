use pulldown_cmark::Alignment;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::text::{Row, Rows, theme};

const GAP: &str = "  ";
const MIN_COLUMN: usize = 4;

pub struct Table<'a> {
    alignments: Vec<Alignment>,
    /// Row by row, the head first.
    pub cells: Vec<Vec<Span<'a>>>,
}

impl Table<'_> {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, cells: Vec::new() }
    }

    pub fn lines(&self, room: usize) -> Vec<Vec<Span<'static>>> {
        let widths = self.widths(room);
        let mut lines = Vec::new();
        for (index, cells) in self.cells.chunks(widths.len().max(1)).enumerate() {
            let wrapped: Vec<_> = cells.iter().zip(&widths).map(|(cell, width)| wrap(cell, *width)).collect();
            for level in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
                let columns = wrapped.iter().zip(widths.iter().zip(&self.alignments));
                let padded = columns.map(|(rows, (width, alignment))| pad(rows.get(level), *width, *alignment));
                lines.push(padded.collect::<Vec<_>>().join(&Span::raw(GAP)));
            }
            if index == 0 {
                let rules: Vec<_> = widths.iter().map(|width| "─".repeat(*width)).collect();
                lines.push(vec![Span::styled(rules.join(GAP), theme::DIM)]);
            }
        }
        lines
    }

    /// Narrow columns get what they need, and the wide ones share the rest.
    fn widths(&self, room: usize) -> Vec<usize> {
        let count = self.alignments.len();
        let need = |cell: &Vec<Span<'_>>| cell.iter().map(Span::width).sum::<usize>();
        let column = |index| self.cells.iter().skip(index).step_by(count).map(need).max().unwrap_or(0);
        let needs: Vec<usize> = (0..count).map(column).collect();
        let fits = |cap: &usize| needs.iter().map(|need| need.min(cap) + GAP.len()).sum::<usize>() <= room + GAP.len();
        let cap = (MIN_COLUMN..=room).rev().find(fits).unwrap_or(MIN_COLUMN);
        needs.iter().map(|need| cap.min(*need)).collect()
    }
}

fn wrap(cell: &[Span<'_>], width: usize) -> Vec<Row> {
    let mut rows = Rows::new(width);
    rows.line(&[], cell);
    rows.rows
}

fn pad(row: Option<&Row>, width: usize, alignment: Alignment) -> Vec<Span<'static>> {
    let mut spans = row.map_or_default(|row| row.spans.clone());
    if let Some(last) = spans.last_mut() {
        last.content = last.content.trim_end().to_owned().into();
    }
    let spare = width.saturating_sub(spans.iter().map(|span| span.content.width()).sum());
    let left = match alignment {
        Alignment::Right => spare,
        Alignment::Center => spare / 2,
        Alignment::Left | Alignment::None => 0,
    };
    [vec![Span::raw(" ".repeat(left))], spans, vec![Span::raw(" ".repeat(spare - left))]].concat()
}
