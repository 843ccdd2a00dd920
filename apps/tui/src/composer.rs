//! The draft, with its history and its completions.

mod completion;
mod history;
mod mentions;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use crate::editor::{Editor, Layout};
use crate::keys::Action;
use crate::menu::Menu;
use crate::text::{draw_line, theme};
pub use completion::{Completion, Kind};
pub use history::History;
pub use mentions::{mention, mentions};

const MARK: &str = "> ";

#[derive(Default)]
pub struct Composer {
    pub editor: Editor,
    pub history: History,
    pub completion: Completion,
    /// The draft came back from a rewind, and no key has been pressed since.
    pub is_untouched: bool,
    /// The width of the last frame, which decides what "a row up" means.
    width: usize,
}

impl Composer {
    /// Puts text that was not delivered before whatever has been typed since.
    pub fn give_back(&mut self, text: &str) {
        match self.editor.is_empty() {
            true => self.editor.set(text),
            false => self.editor.set(&format!("{text}\n\n{}", self.editor.text())),
        }
    }

    pub fn paste(&mut self, text: &str) {
        match mentions::dropped_image(text).filter(|_| !self.editor.visible().starts_with('!')) {
            Some(path) => self.attach(&path),
            None => self.editor.paste(text),
        }
    }

    pub fn attach(&mut self, path: &str) {
        let before = self.editor.before_cursor();
        let space = if before.is_empty() || before.ends_with(char::is_whitespace) { "" } else { " " };
        self.editor.paste(&format!("{space}{} ", mention(path)));
    }

    pub fn menu(&mut self) -> Option<&mut Menu> {
        self.completion.menu(self.editor.before_cursor())
    }

    pub fn act(&mut self, action: Action) {
        let step = match action {
            Action::Up => -1,
            Action::Down => 1,
            _ => return self.editor.act(action),
        };
        if !self.editor.move_by_row(step, self.width)
            && let Some(text) = self.history.step(step, self.editor.text())
        {
            self.editor.set(&text);
            self.completion.dismiss(self.editor.before_cursor());
        }
    }

    pub fn layout(&mut self, width: u16) -> Layout {
        self.width = usize::from(width).saturating_sub(MARK.len());
        self.editor.layout(self.width)
    }

    pub fn draw(&self, layout: &Layout, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let style = if self.editor.before_cursor().starts_with('!') { theme::WARNING } else { theme::HEADING };
        draw_line(&[Span::styled(MARK, style)], area, buffer);
        let indent = area.width.min(MARK.len() as u16);
        layout.draw(Rect { x: area.x + indent, width: area.width - indent, ..area }, buffer)
    }
}
