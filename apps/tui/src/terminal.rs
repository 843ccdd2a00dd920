//! The terminal itself: its modes, and putting them back however the program ends.

mod desktop;
mod input;
mod paint;

use std::fs::File;
use std::io::{self, Write};

use present::safe_line;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use rustix::termios::{OptionalActions, QueueSelector, Termios, tcflush, tcgetattr, tcgetwinsize, tcsetattr};

pub use input::{Input, Keyboard};
pub use paint::Painter;

/// In order: save the title, the other screen, no auto-wrap, mouse with drags, bracketed paste, focus, unambiguous keys.
/// Nothing is asked of the terminal, so one that never answers costs no time.
const ENTER: &str = "\x1b[22;2t\x1b[?1049h\x1b[?7l\x1b[?1002h\x1b[?1006h\x1b[?2004h\x1b[?1004h\x1b[>1u";
const LEAVE: &str = "\x1b[<u\x1b[?1004l\x1b[?2004l\x1b[?1006l\x1b[?1002l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l\x1b[23;2t";

pub struct Terminal {
    output: File,
    /// The modes to go back to, while ours are in force.
    usual: Option<Termios>,
    painter: Painter,
    title: String,
    /// Pasted images, which must last until they are sent.
    scratch: Option<tempfile::TempDir>,
}

impl Terminal {
    pub fn new(output: File, has_colour: bool) -> io::Result<Self> {
        let mut terminal =
            Self { output, usual: None, painter: Painter::new(has_colour), title: String::new(), scratch: None };
        terminal.enter()?;
        Ok(terminal)
    }

    pub fn draw(&mut self, title: String, render: impl FnOnce(&mut Buffer) -> Option<Position>) -> io::Result<()> {
        let size = tcgetwinsize(&self.output)?;
        // A serial line reports no size.
        let area = if size.ws_col == 0 { Rect::new(0, 0, 80, 24) } else { Rect::new(0, 0, size.ws_col, size.ws_row) };
        let mut codes = self.painter.frame(area, render);
        if title != self.title {
            codes += &format!("\x1b]2;{}\x07", safe_line(&title));
            self.title = title;
        }
        self.write(&codes)
    }

    /// Takes the terminal again after someone else may have changed it.
    pub fn reclaim(&mut self) -> io::Result<()> {
        self.write(LEAVE)?;
        self.enter()
    }

    /// What is on the screen can no longer be relied on.
    pub fn forget(&mut self) {
        self.painter.forget();
    }

    fn enter(&mut self) -> io::Result<()> {
        let mut raw = self.usual.get_or_insert(tcgetattr(&self.output)?).clone();
        raw.make_raw();
        tcsetattr(&self.output, OptionalActions::Now, &raw)?;
        self.title.clear();
        self.forget();
        self.write(ENTER)
    }

    /// Errors are ignored: a terminal that has gone needs no restoring.
    fn leave(&mut self) {
        if let Some(usual) = self.usual.take() {
            let _ = self.write(LEAVE);
            // Mouse reports that were on their way must not reach the shell.
            let _ = tcflush(&self.output, QueueSelector::IFlush);
            let _ = tcsetattr(&self.output, OptionalActions::Now, &usual);
        }
    }

    fn write(&mut self, codes: &str) -> io::Result<()> {
        self.output.write_all(codes.as_bytes())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.leave();
    }
}
