//! Asks for one line of text.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::{Dialog, Flow, Stroke, draw_field, draw_title, take_rows};
use crate::app::App;
use crate::editor::Editor;
use crate::keys::Action;
use crate::outbox::{Outbox, Then};
use crate::text::{Rows, draw_rows, theme};

pub struct Question {
    title: String,
    help: String,
    answer: Editor,
    is_secret: bool,
    then: Option<Then<String>>,
    on_escape: Option<Then<()>>,
}

impl Question {
    pub fn new(
        title: impl Into<String>,
        help: impl Into<String>,
        then: impl FnOnce(&mut App, String) + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            help: help.into(),
            answer: Editor::default(),
            is_secret: false,
            then: Some(Box::new(then)),
            on_escape: None,
        }
    }

    pub fn on_escape(self, then: impl FnOnce(&mut App) + 'static) -> Self {
        Self { on_escape: Some(Box::new(|app, ()| then(app))), ..self }
    }

    pub fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    fn help(&self, width: u16) -> Rows {
        let mut rows = Rows::new(width.into());
        rows.text(Span::raw(""), &self.help, theme::DIM);
        rows
    }
}

impl Dialog for Question {
    fn height(&mut self, screen: Rect) -> u16 {
        self.help(screen.width).rows.len() as u16 + 2
    }

    fn draw(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        draw_title(&self.title, "Esc cancels", &mut area, buffer);
        let help = self.help(area.width);
        let height = area.height.saturating_sub(1);
        draw_rows(&help.rows, take_rows(&mut area, height), buffer);
        let mut stars = Editor::default();
        stars.set(&"*".repeat(self.answer.text().chars().count().min(60)));
        draw_field(if self.is_secret { &stars } else { &self.answer }, &mut area, buffer)
    }

    fn handle(&mut self, stroke: Stroke, outbox: &mut Outbox) -> Flow {
        if stroke.closes() {
            self.on_escape.take().into_iter().for_each(|then| outbox.act(|app| then(app, ())));
            return Flow::Close;
        }
        if let Some(then) = self.then.take_if(|_| stroke == Stroke::Action(Action::Send)) {
            let answer = self.answer.text().trim().to_owned();
            outbox.act(|app| then(app, answer));
            return Flow::Close;
        }
        stroke.edit(&mut self.answer);
        Flow::Stay
    }
}
