//! The search bar.

use std::cell::Cell;
use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::{Dialog, Flow, Stroke, draw_field, draw_title};
use crate::editor::Editor;
use crate::keys::Action;
use crate::outbox::Outbox;

#[derive(Default)]
pub struct Find {
    query: Editor,
    is_missing: Rc<Cell<bool>>,
}

impl Dialog for Find {
    fn height(&mut self, _: Rect) -> u16 {
        2
    }

    fn draw(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let title = if self.is_missing.get() && !self.query.is_empty() { "Search: no match" } else { "Search" };
        draw_title(title, "Enter or Up: earlier, Down: later, Esc closes", &mut area, buffer);
        draw_field(&self.query, &mut area, buffer)
    }

    fn handle(&mut self, stroke: Stroke, outbox: &mut Outbox) -> Flow {
        let forwards = match stroke {
            _ if stroke.closes() => {
                outbox.act(|app| app.view.search.set(""));
                return Flow::Close;
            }
            Stroke::Action(Action::Send | Action::Up | Action::Search) => false,
            Stroke::Action(Action::Down) => true,
            Stroke::Scroll(rows) => {
                outbox.act(move |app| app.view.scroll(&app.transcript, rows));
                return Flow::Stay;
            }
            stroke => {
                if !stroke.edit(&mut self.query) {
                    return Flow::Stay;
                }
                let query = self.query.text();
                outbox.act(move |app| app.view.search.set(&query));
                false
            }
        };
        let is_missing = self.is_missing.clone();
        outbox.act(move |app| {
            app.with_whole_history(move |app| is_missing.set(!app.view.find(&app.transcript, forwards)))
        });
        Flow::Stay
    }
}
