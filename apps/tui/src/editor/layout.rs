//! Where each character of a draft stands on the screen.

use present::safe_line;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::folds::Folds;
use crate::text::{breaks, draw_line, theme};

pub struct Layout {
    rows: Vec<String>,
    /// Every place where the cursor can be.
    stops: Vec<Stop>,
    cursor: Stop,
}

#[derive(Clone, Copy, Default)]
struct Stop {
    offset: usize,
    row: usize,
    column: usize,
}

impl Layout {
    pub(super) fn new(text: &str, cursor: usize, folds: &Folds, width: usize) -> Self {
        let (mut rows, mut stops, mut offset) = (Vec::new(), Vec::new(), 0);
        for line in text.split('\n') {
            let (mut shown, mut places) = (String::new(), Vec::new());
            for (at, grapheme) in line.grapheme_indices(true) {
                places.push((offset + at, shown.len()));
                match grapheme.chars().next().and_then(|c| folds.label(c)) {
                    Some(label) => shown.push_str(label),
                    None if grapheme == "\t" => shown.push_str("    "),
                    None => shown.push_str(&safe_line(grapheme)),
                }
            }
            places.push((offset + line.len(), shown.len()));
            offset += line.len() + 1;
            // One column is kept for the cursor at the end of a row.
            let ranges = breaks(&shown, width.saturating_sub(1));
            stops.extend(places.into_iter().map(|(offset, at)| {
                let row = ranges.partition_point(|range| range.start <= at) - 1;
                Stop { offset, row: rows.len() + row, column: shown[ranges[row].start..at].width() }
            }));
            rows.extend(ranges.into_iter().map(|range| shown[range].to_owned()));
        }
        let cursor = stops.iter().find(|stop| stop.offset >= cursor).copied().unwrap_or_default();
        Self { rows, stops, cursor }
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The offset that is nearest to the cursor, `step` rows away.
    pub(super) fn beside_cursor(&self, step: isize) -> Option<usize> {
        let row = self.cursor.row.checked_add_signed(step)?;
        let stops = self.stops.iter().filter(|stop| stop.row == row);
        stops.min_by_key(|stop| stop.column.abs_diff(self.cursor.column)).map(|stop| stop.offset)
    }

    /// Draws the rows around the cursor, and gives its cell.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let skipped = (self.cursor.row + 1).saturating_sub(area.height.into());
        for (row, area) in self.rows.iter().skip(skipped).zip(area.rows()) {
            draw_line(&[Span::styled(row, theme::PLAIN)], area, buffer);
        }
        let column = self.cursor.column.min(usize::from(area.width.checked_sub(1)?)) as u16;
        Some(Position::new(area.x + column, area.y + self.cursor.row.checked_sub(skipped)? as u16))
    }
}
