//! Picks one of many, by typing a little of it.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::{Dialog, Flow, Stroke, draw_field, draw_title};
use crate::app::App;
use crate::editor::Editor;
use crate::fuzzy;
use crate::keys::Action;
use crate::menu::{Item, Menu};
use crate::outbox::{Outbox, Then};
use crate::text::{Rows, draw_line, draw_rows, theme};

const MAX_ROWS: usize = 12;

const PREVIEW_ROWS: u16 = 5;

type Parse<T> = Box<dyn Fn(&str) -> Option<T>>;
type Fetch<T> = fn(&T, Preview, &mut Outbox);
/// Filled in when it arrives. Each choice gets a new one, so a late one is never shown for another.
pub type Preview = std::rc::Rc<std::cell::OnceCell<String>>;

pub struct Picker<T> {
    title: String,
    choices: Vec<(Item, T)>,
    /// Which of the choices the menu holds.
    ranked: Vec<usize>,
    menu: Menu,
    query: Editor,
    then: Option<Then<T>>,
    /// Makes a choice of text that fits none.
    free_text: Option<Parse<T>>,
    preview: Option<(Fetch<T>, Preview)>,
    on_escape: Option<fn(&mut App)>,
}

impl<T: 'static> Picker<T> {
    pub fn new(
        title: impl Into<String>,
        choices: impl IntoIterator<Item = (Item, T)>,
        then: impl FnOnce(&mut App, T) + 'static,
    ) -> Self {
        let (title, choices, then) = (title.into(), choices.into_iter().collect(), Some(Box::new(then) as Then<T>));
        let mut picker = Self {
            title,
            choices,
            ranked: Vec::new(),
            menu: Menu::default(),
            query: Editor::default(),
            then,
            free_text: None,
            preview: None,
            on_escape: None,
        };
        picker.rank();
        picker
    }

    pub fn or_typed(self, make: impl Fn(&str) -> Option<T> + 'static) -> Self {
        Self { free_text: Some(Box::new(make)), ..self }
    }

    pub fn on_escape(self, then: fn(&mut App)) -> Self {
        Self { on_escape: Some(then), ..self }
    }

    pub fn with_preview(mut self, fetch: Fetch<T>, outbox: &mut Outbox) -> Self {
        self.preview = Some((fetch, Preview::default()));
        self.fetch_preview(outbox);
        self
    }

    fn fetch_preview(&mut self, outbox: &mut Outbox) {
        let Some((fetch, preview)) = &mut self.preview else { return };
        *preview = Preview::default();
        self.ranked.get(self.menu.chosen).inspect(|index| fetch(&self.choices[**index].1, preview.clone(), outbox));
    }

    fn rank(&mut self) {
        self.ranked = fuzzy::rank(&self.query.text(), self.choices.iter().map(|(item, _)| &*item.label));
        self.menu = Menu::new(self.ranked.iter().map(|index| self.choices[*index].0.clone()).collect());
    }

    fn take_choice(&mut self) -> Option<T> {
        match self.ranked.get(self.menu.chosen) {
            Some(index) => Some(self.choices.swap_remove(*index).1),
            None => self.free_text.as_ref()?(self.query.text().trim()),
        }
    }
}

impl<T: 'static> Dialog for Picker<T> {
    fn height(&mut self, _: Rect) -> u16 {
        self.choices.len().clamp(1, MAX_ROWS) as u16 + 2 + if self.preview.is_some() { PREVIEW_ROWS } else { 0 }
    }

    fn draw(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        draw_title(&self.title, "Enter picks, Esc closes", &mut area, buffer);
        let cursor = draw_field(&self.query, &mut area, buffer);
        if let Some((_, preview)) = self.preview.as_ref().filter(|_| area.height > PREVIEW_ROWS) {
            area.height -= PREVIEW_ROWS;
            let mut rows = Rows::new(area.width.into());
            rows.blank();
            let lines = preview.get().into_iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
            lines
                .take(PREVIEW_ROWS.into())
                .for_each(|line| rows.single(&[Span::styled("  │ ", theme::DIM)], Span::styled(line, theme::DIM), ""));
            draw_rows(&rows.rows, Rect { y: area.bottom(), height: PREVIEW_ROWS, ..area }, buffer);
        }
        self.menu.draw(area, buffer);
        if self.ranked.is_empty() {
            let words = if self.free_text.is_some() { "  Type a full name; Enter uses it." } else { "  Nothing fits." };
            draw_line(&[Span::styled(words, theme::DIM)], area, buffer);
        }
        cursor
    }

    fn handle(&mut self, stroke: Stroke, outbox: &mut Outbox) -> Flow {
        if stroke.closes() {
            self.on_escape.into_iter().for_each(|then| outbox.act(then));
            return Flow::Close;
        } else if let Some(rows) = stroke.rows(MAX_ROWS as isize) {
            self.menu.step(rows);
        } else if stroke == Stroke::Action(Action::Send) {
            if let Some(choice) = self.take_choice()
                && let Some(then) = self.then.take()
            {
                outbox.act(|app| then(app, choice));
                return Flow::Close;
            }
        } else if stroke.edit(&mut self.query) {
            self.rank();
        }
        self.fetch_preview(outbox);
        Flow::Stay
    }
}
