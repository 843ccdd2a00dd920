//! Text chosen with the mouse. It is held by block and row, so it stays with its text while more arrives.

use std::ops::Range;

use present::Transcript;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::{Layouts, Place};
use crate::text::{Row, theme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Press,
    Drag,
    Release,
}

type Point = (Place, usize);

#[derive(Default)]
pub struct Selection {
    start: Option<Point>,
    /// Absent until the mouse has moved.
    end: Option<Point>,
}

impl Selection {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Whether a gesture has just ended.
    pub(super) fn point(&mut self, gesture: Gesture, place: Place, column: usize) -> bool {
        match gesture {
            Gesture::Press => *self = Self { start: Some((place, column)), end: None },
            Gesture::Drag => self.end = Some((place, column)),
            Gesture::Release => return self.start.is_some(),
        }
        false
    }

    /// Without gutters, and with wrapped lines whole again.
    pub(super) fn text(&self, transcript: &Transcript, layouts: &mut Layouts) -> Option<String> {
        let ((first, _), (last, _)) = self.ends()?;
        let places: Vec<_> = layouts.walk(transcript, first, true).take_while(|place| *place <= last).collect();
        let mut text = String::new();
        for place in places {
            let row = &layouts.rows(transcript, place.block)[place.row];
            let (columns, mut column) = (self.columns(place, row)?, 0);
            for (grapheme, width) in row.characters() {
                column += width;
                text.extend((column > columns.start && column - width < columns.end).then_some(grapheme));
            }
            text.extend((!row.wraps && place != last).then_some('\n'));
        }
        Some(text)
    }

    pub(super) fn mark(&self, place: Place, row: &Row, area: Rect, buffer: &mut Buffer) {
        if let Some(columns) = self.columns(place, row) {
            buffer.set_style(super::search::cells(area, columns), theme::CHOSEN);
        }
    }

    fn ends(&self) -> Option<(Point, Point)> {
        let (start, end) = self.start.zip(self.end)?;
        Some((start.min(end), start.max(end)))
    }

    fn columns(&self, place: Place, row: &Row) -> Option<Range<usize>> {
        let ((first, from), (last, to)) =
            self.ends().filter(|((first, _), (last, _))| (*first..=*last).contains(&place))?;
        let end = row.text().width().min(if place == last { to + 1 } else { usize::MAX });
        Some(row.gutter.max(if place == first { from } else { 0 })..end)
    }
}
