//! Turns a frame into the codes for the rows that changed.
//!
//! A changed row is written whole: where a terminal disagrees on an emoji's width, nothing stale is left behind.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

const MODIFIERS: &[(Modifier, &str)] = &[
    (Modifier::BOLD, ";1"),
    (Modifier::DIM, ";2"),
    (Modifier::ITALIC, ";3"),
    (Modifier::UNDERLINED, ";4"),
    (Modifier::REVERSED, ";7"),
    (Modifier::CROSSED_OUT, ";9"),
];
const COLOURS: &[(Color, &str)] =
    &[(Color::Red, ";31"), (Color::Green, ";32"), (Color::Magenta, ";35"), (Color::Cyan, ";36")];

pub struct Painter {
    has_colour: bool,
    /// The codes of each row on the screen.
    shown: Vec<String>,
    /// Blank between frames.
    canvas: Buffer,
    cursor: Option<Position>,
}

impl Painter {
    pub fn new(has_colour: bool) -> Self {
        Self { has_colour, shown: Vec::new(), canvas: Buffer::default(), cursor: None }
    }

    pub fn forget(&mut self) {
        self.shown.clear();
    }

    /// Empty if nothing has changed.
    pub fn frame(&mut self, area: Rect, render: impl FnOnce(&mut Buffer) -> Option<Position>) -> String {
        if self.canvas.area != area {
            self.canvas = Buffer::empty(area);
            self.forget();
        }
        self.shown.resize(area.height.into(), String::new());
        let cursor = render(&mut self.canvas);
        let (mut codes, mut row) = (String::new(), String::new());
        let rows = self.canvas.content.chunks_mut(usize::from(area.width).max(1));
        for (y, (cells, shown)) in rows.zip(&mut self.shown).enumerate() {
            row.clear();
            take_row(cells, self.has_colour, &mut row);
            if row != *shown {
                let _ = write!(codes, "\x1b[{}H{row}", y + 1);
                std::mem::swap(shown, &mut row);
            }
        }
        if std::mem::replace(&mut self.cursor, cursor) == cursor && codes.is_empty() {
            return codes;
        }
        let cursor = cursor.map_or_default(|cell| format!("\x1b[{};{}H\x1b[?25h", cell.y + 1, cell.x + 1));
        // Mode 2026 has the terminal show the frame all at once.
        format!("\x1b[?2026h\x1b[?25l{codes}{cursor}\x1b[?2026l")
    }
}

/// Writes a row's codes, and leaves it blank. Most cells are blank already, and are only read once.
fn take_row(cells: &mut [Cell], has_colour: bool, codes: &mut String) {
    let end = cells.iter().rposition(|cell| *cell != Cell::EMPTY).map_or(0, |last| last + 1);
    let (mut x, mut style) = (0, (Color::Reset, Modifier::empty()));
    while let Some(cell) = cells[..end].get(x) {
        if std::mem::replace(&mut style, (cell.fg, cell.modifier)) != style {
            write_style(cell, has_colour, codes);
        }
        let symbol = cell.symbol();
        match symbol.as_bytes() {
            [byte] => codes.push(char::from(*byte)),
            _ => codes.push_str(symbol),
        }
        x += if symbol.len() == 1 { 1 } else { symbol.width().max(1) };
        // Terminals disagree on the width of joined emoji, so the next column is named.
        if symbol.len() > 4 {
            let _ = write!(codes, "\x1b[{}G", x + 1);
        }
    }
    codes.push_str(if x < cells.len() { "\x1b[m\x1b[K" } else { "\x1b[m" });
    cells[..end].iter_mut().for_each(Cell::reset);
}

fn write_style(cell: &Cell, has_colour: bool, codes: &mut String) {
    codes.push_str("\x1b[0");
    codes.extend(MODIFIERS.iter().filter(|(modifier, _)| cell.modifier.contains(*modifier)).map(|(_, code)| *code));
    codes.extend(COLOURS.iter().filter(|(colour, _)| has_colour && cell.fg == *colour).map(|(_, code)| *code));
    // Inline code and the chosen row must still stand out.
    codes.push_str(if !has_colour && cell.fg == Color::Cyan && cell.modifier.is_empty() { ";1m" } else { "m" });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::theme;

    fn frame(painter: &mut Painter, rows: [&str; 2]) -> String {
        painter.frame(Rect::new(0, 0, 9, 2), |buffer| {
            (0..).zip(rows).for_each(|(y, text)| buffer.set_string(0, y, text, theme::ALARM));
            None
        })
    }

    #[test]
    fn only_changed_rows_are_drawn() {
        let mut painter = Painter::new(true);
        assert!(frame(&mut painter, ["one", "这two"]).contains("\x1b[0;1;31m这two"));
        let second = frame(&mut painter, ["one", "three"]);
        assert!(second.contains("three") && !second.contains("one"));
        assert_eq!(frame(&mut painter, ["one", "three"]), "");
    }

    #[test]
    fn without_colour_emphasis_remains() {
        assert!(frame(&mut Painter::new(false), ["one", ""]).contains("\x1b[0;1mone"));
    }
}
