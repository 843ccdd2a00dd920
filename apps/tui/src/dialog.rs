//! What takes the keyboard for a while. The draft waits untouched beneath.

mod decision;
mod find;
mod pager;
mod picker;
mod question;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use crate::activity::rule;
use crate::editor::Editor;
use crate::keys::Action;
use crate::outbox::Outbox;
use crate::text::{draw_line, theme};
pub use decision::Decision;
pub use find::Find;
pub use pager::Pager;
pub use picker::{Picker, Preview};
pub use question::Question;

pub trait Dialog {
    /// How many rows it wants, at the bottom of `screen`.
    fn height(&mut self, screen: Rect) -> u16;

    /// Gives the cursor's cell, if it has one.
    fn draw(&mut self, area: Rect, buffer: &mut Buffer) -> Option<Position>;

    fn handle(&mut self, stroke: Stroke, outbox: &mut Outbox) -> Flow;

    /// Whether this character means anything to it.
    fn takes(&self, _: char) -> bool {
        true
    }
}

/// Input, as the keymap reads it.
#[derive(Clone, Debug, PartialEq)]
pub enum Stroke {
    Char(char),
    Action(Action),
    Paste(String),
    /// The wheel, in rows.
    Scroll(isize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Close,
}

impl Stroke {
    pub fn closes(&self) -> bool {
        matches!(self, Self::Action(Action::Interrupt | Action::Clear))
    }

    /// How many rows it moves, in a list whose page has this many.
    pub fn rows(&self, page: isize) -> Option<isize> {
        match self {
            Self::Scroll(rows) => Some(*rows),
            Self::Action(Action::Up | Action::ScrollUp) => Some(-1),
            Self::Action(Action::Down | Action::ScrollDown) => Some(1),
            Self::Action(Action::PageUp) => Some(-page),
            Self::Action(Action::PageDown) => Some(page),
            _ => None,
        }
    }

    /// Applies it to a field of one line, and says whether the text changed.
    fn edit(self, field: &mut Editor) -> bool {
        let before = field.text();
        match self {
            Self::Char(c) => field.type_char(c),
            Self::Paste(text) => field.paste(&text.trim().replace(['\r', '\n'], " ")),
            Self::Action(action) if action != Action::Newline => field.act(action),
            _ => {}
        }
        field.text() != before
    }
}

/// Takes rows off the top of `area`.
pub fn take_rows(area: &mut Rect, rows: u16) -> Rect {
    let taken = Rect { height: rows.min(area.height), ..*area };
    (area.y, area.height) = (area.y + taken.height, area.height - taken.height);
    taken
}

fn draw_title(title: &str, hint: &str, area: &mut Rect, buffer: &mut Buffer) {
    draw_line(&rule(Some(Span::styled(title, theme::HEADING)), hint, area.width.into()), take_rows(area, 1), buffer);
}

fn draw_field(field: &Editor, area: &mut Rect, buffer: &mut Buffer) -> Option<Position> {
    let row = take_rows(area, 1);
    draw_line(&[Span::styled("> ", theme::HEADING)], row, buffer);
    let row = Rect { x: row.x + 2, width: row.width.checked_sub(2)?, ..row };
    field.layout(row.width.into()).draw(row, buffer)
}
