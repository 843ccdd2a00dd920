//! A list with one chosen row.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;
use ratatui::widgets::{Clear, Widget};
use unicode_width::UnicodeWidthStr;

use crate::text::{Rows, clip, draw_rows, theme};

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub label: String,
    pub detail: String,
}

impl Item {
    pub fn new(label: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { label: label.into(), detail: detail.into() }
    }
}

#[derive(Default)]
pub struct Menu {
    pub items: Vec<Item>,
    pub chosen: usize,
}

impl Menu {
    pub fn new(items: Vec<Item>) -> Self {
        Self { items, chosen: 0 }
    }

    /// A single step goes round at the ends.
    pub fn step(&mut self, by: isize) {
        let (count, target) = (self.items.len().max(1) as isize, self.chosen as isize + by);
        self.chosen = if by.abs() == 1 { target.rem_euclid(count) } else { target.clamp(0, count - 1) } as usize;
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let first = self.chosen.saturating_sub(height / 2).min(self.items.len().saturating_sub(height));
        let shown = || self.items.iter().enumerate().skip(first).take(height);
        let widest = |part: fn(&Item) -> &str| shown().map(|(_, item)| clip(part(item), width).width()).max();
        let for_details = widest(|item| &item.detail).unwrap_or(0).min(width / 3);
        let column = widest(|item| &item.label).unwrap_or(0).min(width.saturating_sub(for_details + 4));
        let below = self.items.len().saturating_sub(first + height);
        let more =
            |index| if below > 0 && index + 1 == first + height { format!("{below} more") } else { String::new() };
        let mut rows = Rows::new(width);
        for (index, item) in shown() {
            let (mark, style) = if index == self.chosen { ("> ", theme::HEADING) } else { ("  ", theme::PLAIN) };
            let label = clip(&item.label, column);
            let label =
                Span::styled(format!("{mark}{label}{}  ", " ".repeat(column - label.width().min(column))), style);
            rows.single(&[label], Span::styled(&item.detail, theme::DIM), &more(index));
        }
        Clear.render(area, buffer);
        draw_rows(&rows.rows, area, buffer);
    }
}
