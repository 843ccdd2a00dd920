//! The window onto the transcript. It lays out only the blocks that it shows, so a frame never costs more than a screen.

mod block;
mod call;
mod layouts;
mod search;
mod selection;

use present::{BlockId, Content, Transcript};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::text::draw_line;
pub use block::write_whole;
pub use call::diff_rows;
pub use layouts::Layouts;
pub use search::Search;
pub use selection::{Gesture, Selection};

/// A row of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    block: BlockId,
    row: usize,
}

#[derive(Default)]
pub struct View {
    pub layouts: Layouts,
    pub selection: Selection,
    pub search: Search,
    /// The first row on show. With none, the view follows the end.
    top: Option<Place>,
    /// The rows of the last frame.
    shown: Vec<Place>,
    height: usize,
}

impl View {
    pub fn is_following(&self) -> bool {
        self.top.is_none()
    }

    pub fn follow(&mut self) {
        self.top = None;
    }

    pub fn page(&self) -> isize {
        self.height.saturating_sub(2).max(1) as isize
    }

    /// Whether the start of what is loaded is on show, or nearly.
    pub fn is_near_start(&self, transcript: &Transcript) -> bool {
        self.shown.first().is_none_or(|first| first.block < transcript.ids().start + 20)
    }

    pub fn scroll(&mut self, transcript: &Transcript, rows: isize) {
        let Some(from) = self.top.or(self.shown.first().copied()).filter(|_| rows < 0 || self.top.is_some()) else {
            return;
        };
        let walk = self.layouts.walk(transcript, from, rows > 0);
        self.top = walk.take(rows.unsigned_abs() + 1).last().or(Some(from));
    }

    pub fn go_to_start(&mut self, transcript: &Transcript) {
        self.top = Some(Place { block: transcript.ids().start, row: 0 });
    }

    pub fn go_to_prompt(&mut self, transcript: &Transcript, forwards: bool) {
        let Some(from) = self.top.or(self.shown.first().copied()) else { return };
        let is_prompt =
            |id: &BlockId| transcript.get(*id).is_some_and(|block| matches!(block.content, Content::Prompt(_)));
        let ids = transcript.ids();
        let found = match forwards {
            true => (from.block + 1..ids.end).find(is_prompt),
            false => (ids.start..from.block + BlockId::from(from.row > 1)).rfind(is_prompt).or(Some(ids.start)),
        };
        self.top = found.map(|block| Place { block, row: 0 });
    }

    /// Goes to the next match of the search, and says whether there was one.
    pub fn find(&mut self, transcript: &Transcript, forwards: bool) -> bool {
        let Some(&last) = self.shown.last() else { return false };
        let Some(found) = self.search.step(transcript, &mut self.layouts, last, forwards) else { return false };
        if !self.shown.contains(&found) {
            self.top = Some(found);
            self.scroll(transcript, -self.page() / 2);
        }
        true
    }

    /// Gives the text to copy when a drag ends. A click opens or folds a block.
    pub fn point(&mut self, transcript: &Transcript, gesture: Gesture, column: u16, row: u16) -> Option<String> {
        let (row, last) = (usize::from(row), self.shown.len().checked_sub(1)?);
        if gesture == Gesture::Press && row >= self.height {
            self.selection.clear();
            return None;
        }
        if gesture == Gesture::Drag && (row == 0 || row > last) {
            self.scroll(transcript, if row == 0 { -1 } else { 1 });
        }
        let place = self.shown[row.min(last)];
        if !self.selection.point(gesture, place, column.into()) {
            return None;
        }
        let text = self.selection.text(transcript, &mut self.layouts);
        if text.is_none() && row <= last {
            self.top = self.shown.first().copied();
            self.layouts.toggle(place.block);
        }
        text
    }

    pub fn draw(&mut self, transcript: &Transcript, area: Rect, buffer: &mut Buffer) {
        self.height = area.height.into();
        self.shown = self.visible(transcript);
        for (place, area) in self.shown.iter().zip(area.rows()) {
            let rows = self.layouts.rows(transcript, place.block);
            draw_line(&rows[place.row].spans, area, buffer);
            self.search.mark(*place, &rows[place.row], area, buffer);
            self.selection.mark(*place, &rows[place.row], area, buffer);
        }
        self.layouts.keep_only(self.shown.first().zip(self.shown.last()).map(|(first, last)| first.block..=last.block));
    }

    fn visible(&mut self, transcript: &Transcript) -> Vec<Place> {
        if let Some(top) = self.top {
            let mut places: Vec<_> = self.layouts.walk(transcript, top, true).take(self.height + 1).collect();
            if places.len() > self.height {
                places.pop();
                return places;
            }
            self.top = None;
        }
        let end = Place { block: transcript.ids().end - 1, row: usize::MAX };
        let mut places: Vec<_> = self.layouts.walk(transcript, end, false).take(self.height).collect();
        places.reverse();
        places
    }
}
