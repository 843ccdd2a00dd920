//! Shows something in full, and asks for one of a few answers.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::{Dialog, Flow, Stroke, draw_title, take_rows};
use crate::app::App;
use crate::keys::Action;
use crate::outbox::{Outbox, Then};
use crate::text::{Rows, draw_rows, theme};

pub struct Decision {
    title: String,
    write: Box<dyn Fn(&mut Rows)>,
    body: Rows,
    top: usize,
    /// Each with its key. There is no default, so a stray Enter decides nothing.
    options: Vec<(char, String, Then<()>)>,
    /// The option whose key only points at it.
    lasting: Option<usize>,
    chosen: Option<usize>,
    escape_hint: &'static str,
    on_escape: Option<Then<()>>,
}

impl Decision {
    /// `write` is called again for each width.
    pub fn new(title: impl Into<String>, write: impl Fn(&mut Rows) + 'static) -> Self {
        Self {
            title: title.into(),
            write: Box::new(write),
            body: Rows::new(0),
            top: 0,
            options: Vec::new(),
            lasting: None,
            chosen: None,
            escape_hint: "Esc closes",
            on_escape: None,
        }
    }

    pub fn option(mut self, key: char, label: impl Into<String>, then: impl FnOnce(&mut App) + 'static) -> Self {
        self.options.push((key, label.into(), Box::new(|app, ()| then(app))));
        self
    }

    /// It takes Enter too, since its key may be only the first letter of a word.
    pub fn lasting_option(self, key: char, label: impl Into<String>, then: impl FnOnce(&mut App) + 'static) -> Self {
        Self { lasting: Some(self.options.len()), ..self.option(key, label, then) }
    }

    pub fn on_escape(self, escape_hint: &'static str, then: impl FnOnce(&mut App) + 'static) -> Self {
        Self { escape_hint, on_escape: Some(Box::new(|app, ()| then(app))), ..self }
    }

    fn position(&self, c: char) -> Option<usize> {
        self.options.iter().position(|(key, ..)| key.eq_ignore_ascii_case(&c))
    }

    fn option_rows(&self, width: u16) -> Rows {
        let mut rows = Rows::new(width.into());
        rows.blank();
        for (index, (key, label, _)) in self.options.iter().enumerate() {
            let (mark, style) = if self.chosen == Some(index) { ('>', theme::HEADING) } else { (' ', theme::PLAIN) };
            let hint = Span::styled(if self.chosen == Some(index) { "  (Enter)" } else { "" }, theme::DIM);
            rows.line(&[Span::styled(format!("{mark} {key}  "), theme::HEADING)], &[Span::styled(label, style), hint]);
        }
        rows
    }
}

impl Dialog for Decision {
    fn height(&mut self, screen: Rect) -> u16 {
        if self.body.width != usize::from(screen.width) {
            self.body = Rows::new(screen.width.into());
            (self.write)(&mut self.body);
        }
        u16::try_from(1 + self.body.rows.len() + self.option_rows(screen.width).rows.len()).unwrap_or(u16::MAX)
    }

    fn draw(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let mut options = self.option_rows(area.width);
        options.rows.truncate(usize::from(area.height / 2).max(self.options.len() + 1));
        let room = area.height.saturating_sub(options.rows.len() as u16 + 1);
        let unseen = self.body.rows.len().saturating_sub(room.into());
        self.top = self.top.min(unseen);
        // What is approved must not hide below the edge unannounced.
        if self.top < unseen {
            options.rows[0].spans =
                vec![Span::styled(format!("  {} more rows: PgDn", unseen - self.top), theme::WARNING)];
        }
        draw_title(&self.title, self.escape_hint, &mut area, buffer);
        draw_rows(&self.body.rows[self.top..], take_rows(&mut area, room), buffer);
        draw_rows(&options.rows, area, buffer);
        None
    }

    fn takes(&self, c: char) -> bool {
        self.position(c).is_some()
    }

    fn handle(&mut self, stroke: Stroke, outbox: &mut Outbox) -> Flow {
        let count = self.options.len();
        let picked = match stroke {
            _ if stroke.closes() => {
                self.on_escape.take().into_iter().for_each(|then| outbox.act(|app| then(app, ())));
                return Flow::Close;
            }
            Stroke::Char(c) => {
                self.chosen = self.position(c);
                self.chosen.filter(|_| self.chosen != self.lasting)
            }
            Stroke::Action(Action::Send) => self.chosen,
            Stroke::Action(action @ (Action::Up | Action::Down)) => {
                let step = if action == Action::Up { count - 1 } else { 1 };
                self.chosen = Some(
                    self.chosen.map_or(if action == Action::Up { step } else { 0 }, |chosen| (chosen + step) % count),
                );
                None
            }
            _ => {
                self.top = self.top.saturating_add_signed(stroke.rows(10).unwrap_or(0));
                None
            }
        };
        let Some(index) = picked else { return Flow::Stay };
        let (.., then) = self.options.swap_remove(index);
        outbox.act(|app| then(app, ()));
        Flow::Close
    }
}
