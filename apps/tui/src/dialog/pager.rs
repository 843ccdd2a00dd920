//! Shows text that may be longer than the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::{Dialog, Flow, Stroke, draw_title};
use crate::keys::Action;
use crate::outbox::Outbox;
use crate::text::{Rows, draw_rows};

pub struct Pager {
    title: &'static str,
    write: Box<dyn Fn(&mut Rows)>,
    rows: Rows,
    top: usize,
    page: isize,
}

impl Pager {
    /// `write` is called again for each width.
    pub fn new(title: &'static str, write: impl Fn(&mut Rows) + 'static) -> Self {
        Self { title, write: Box::new(write), rows: Rows::new(0), top: 0, page: 1 }
    }
}

impl Dialog for Pager {
    fn height(&mut self, screen: Rect) -> u16 {
        if self.rows.width != usize::from(screen.width) {
            self.rows = Rows::new(screen.width.into());
            (self.write)(&mut self.rows);
        }
        u16::try_from(self.rows.rows.len() + 1).unwrap_or(u16::MAX)
    }

    fn draw(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let below = self.rows.rows.len().saturating_sub(usize::from(area.height).saturating_sub(1));
        (self.top, self.page) = (self.top.min(below), area.height.saturating_sub(2).max(1) as isize);
        draw_title(
            self.title,
            if self.top < below { "PgDn for more, Esc closes" } else { "Esc closes" },
            &mut area,
            buffer,
        );
        draw_rows(&self.rows.rows[self.top..], area, buffer);
        None
    }

    fn handle(&mut self, stroke: Stroke, _: &mut Outbox) -> Flow {
        let rows = if stroke == Stroke::Char(' ') { Some(self.page) } else { stroke.rows(self.page) };
        self.top = self.top.saturating_add_signed(rows.unwrap_or(0));
        let closes = stroke.closes() || matches!(stroke, Stroke::Char('q' | '?') | Stroke::Action(Action::Send));
        if closes { Flow::Close } else { Flow::Stay }
    }
}
