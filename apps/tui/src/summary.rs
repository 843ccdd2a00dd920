//! The running summary. It stands beside the transcript when there is room, and never over it.

use ports::{Summary, Timestamp};
use present::age;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::text::{Rows, draw_line, draw_rows, theme};

const MIN_SCREEN: u16 = 130;
const COLUMNS: u16 = 44;

pub fn write(entries: &[Summary], now: Timestamp, rows: &mut Rows) {
    for entry in entries {
        rows.text(Span::raw(""), &age(entry.at, now), theme::DIM);
        rows.text(Span::raw(""), &entry.text, theme::PLAIN);
        rows.blank();
    }
}

/// Draws the newest entries, and gives what is left of `area`.
pub fn draw_beside(entries: &[Summary], now: Timestamp, area: Rect, buffer: &mut Buffer) -> Rect {
    if entries.is_empty() || area.width < MIN_SCREEN {
        return area;
    }
    let (left, height) = (area.width - COLUMNS, usize::from(area.height));
    let mut rows = Rows::new(usize::from(COLUMNS) - 3);
    write(&entries[entries.len().saturating_sub(height / 3 + 1)..], now, &mut rows);
    Rect { x: left + 1, width: 1, ..area }
        .rows()
        .for_each(|cell| draw_line(&[Span::styled("│", theme::DIM)], cell, buffer));
    draw_rows(
        &rows.rows[rows.rows.len().saturating_sub(height)..],
        Rect { x: left + 3, width: COLUMNS - 3, ..area },
        buffer,
    );
    Rect { width: left, ..area }
}
