//! Finds text in the transcript, in any letter case, folded output included.

use std::ops::Range;

use ports::Detail;
use present::{BlockId, Content, Transcript};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::{Layouts, Place};
use crate::text::{Row, theme};

#[derive(Default)]
pub struct Search {
    /// In lower case.
    query: String,
    found: Option<Place>,
    /// The query has changed, so the row that was found may match again.
    is_new: bool,
}

impl Search {
    pub fn set(&mut self, query: &str) {
        (self.query, self.is_new) = (query.to_lowercase(), true);
        self.found.take_if(|_| query.is_empty());
    }

    /// The next match after the last one, or else after `origin`. It goes round at the ends.
    pub(super) fn step(
        &mut self,
        transcript: &Transcript,
        layouts: &mut Layouts,
        origin: Place,
        forwards: bool,
    ) -> Option<Place> {
        let (from, ids) = (self.found.unwrap_or(origin), transcript.ids());
        let may_stay = std::mem::take(&mut self.is_new);
        let count = Some(ids.end - ids.start).filter(|count| *count > 0 && !self.query.is_empty())?;
        let found = (0..=count).find_map(|distance| {
            let block =
                ids.start + (from.block - ids.start + if forwards { distance } else { -distance }).rem_euclid(count);
            let is_onward =
                |row: &usize| distance > 0 || if *row == from.row { may_stay } else { (*row > from.row) == forwards };
            let mut rows = self.matches(transcript, layouts, block).into_iter().filter(is_onward);
            if forwards { rows.next() } else { rows.next_back() }.map(|row| Place { block, row })
        });
        self.found = found.or(self.found);
        found
    }

    fn matches(&self, transcript: &Transcript, layouts: &mut Layouts, id: BlockId) -> Vec<usize> {
        let holds = |text: &str| text.to_lowercase().contains(&self.query);
        if !transcript.get(id).is_some_and(|block| texts(&block.content).into_iter().any(holds)) {
            return Vec::new();
        }
        let matching = |layouts: &mut Layouts| {
            let rows = layouts.rows(transcript, id);
            (0..rows.len()).filter(|row| self.starts_in(&rows[*row..])).collect::<Vec<_>>()
        };
        if matching(layouts).is_empty() && !layouts.is_open(id) {
            layouts.toggle(id);
        }
        matching(layouts)
    }

    /// Whether a match starts in the first of these rows. It may run on into the second.
    fn starts_in(&self, rows: &[Row]) -> bool {
        let own = rows[0].text().to_lowercase();
        let next =
            rows.get(1).filter(|_| rows[0].wraps).map(|row| row.text().chars().skip(row.gutter).collect::<String>());
        (own.clone() + &next.unwrap_or_default().to_lowercase()).find(&self.query).is_some_and(|at| at < own.len())
    }

    pub(super) fn mark(&self, place: Place, row: &Row, area: Rect, buffer: &mut Buffer) {
        if self.query.is_empty() {
            return;
        }
        let (text, is_current) = (row.text().to_lowercase(), self.found == Some(place));
        for (at, found) in text.match_indices(&self.query) {
            let start = text[..at].width();
            let style = if is_current { theme::CHOSEN.bold() } else { theme::ACCENT.underlined() };
            buffer.set_style(cells(area, start..start + found.width()), style);
        }
    }
}

fn texts(content: &Content) -> Vec<&str> {
    match content {
        Content::Prompt(message) => vec![&message.text],
        Content::Report(headline, detail) => vec![headline, detail],
        Content::Changes(text)
        | Content::Reasoning(text)
        | Content::Answer(text)
        | Content::Notice(_, text)
        | Content::Failure(text) => {
            vec![text]
        }
        Content::Calls(calls) => {
            let outputs = calls.iter().filter_map(|call| call.result()).map(|result| match &result.detail {
                Some(Detail::Change { diff, .. }) => &**diff,
                _ => &result.content,
            });
            calls.iter().map(|call| &*call.title).chain(outputs).collect()
        }
    }
}

pub fn cells(row: Rect, columns: Range<usize>) -> Rect {
    let [start, end] = [columns.start, columns.end].map(|column| column.min(row.width.into()) as u16);
    Rect { x: row.x + start, width: end.saturating_sub(start), ..row }
}
