//! Shares the screen out, from the bottom up. On a tiny one, the draft is the last to go.

use ports::Timestamp;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::App;
use crate::activity::rule;
use crate::keys::Action;
use crate::status::status_line;
use crate::text::{Rows, draw_line, draw_rows, theme};

const MENU_ROWS: usize = 8;
const PLAN_ROWS: usize = 6;

fn take_bottom(area: &mut Rect, rows: usize) -> Rect {
    let height = rows.min(area.height.into()) as u16;
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

impl App {
    /// Gives the cursor's cell, if it is to be shown.
    pub fn draw(&mut self, buffer: &mut Buffer, now: Timestamp) -> Option<Position> {
        let mut area = buffer.area;
        self.questions.show_if_due(now);
        let cursor = match self.questions.shown().or(self.dialogs.last_mut()) {
            Some(dialog) => {
                let height = dialog.height(area);
                let cursor = dialog.draw(take_bottom(&mut area, height.into()), buffer);
                if self.review.is_open {
                    self.review.draw(area, buffer);
                } else {
                    self.draw_transcript(area, buffer, now);
                }
                cursor
            }
            None if self.review.is_open => self.review.draw(area, buffer),
            None => self.draw_main(area, buffer, now),
        };
        self.load_earlier();
        cursor
    }

    fn draw_main(&mut self, mut area: Rect, buffer: &mut Buffer, now: Timestamp) -> Option<Position> {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        draw_line(&status_line(&self.status, width), take_bottom(&mut area, usize::from(height > 2)), buffer);
        let draft = self.composer.layout(area.width);
        let cursor = self.composer.draw(&draft, take_bottom(&mut area, draft.height().min(height / 2).max(1)), buffer);
        let rule_row = take_bottom(&mut area, 1);

        let mut queue = Rows::new(width);
        crate::plan::write(&self.status.plan, (height / 4).min(PLAN_ROWS), &mut queue);
        self.activity.queue_rows(&self.keymap, &mut queue);
        draw_rows(&queue.rows, take_bottom(&mut area, queue.rows.len()), buffer);
        self.draw_transcript(area, buffer, now);
        if let Some(menu) = self.composer.menu() {
            menu.draw(take_bottom(&mut area, menu.items.len().min(MENU_ROWS)), buffer);
        }

        let question = (!self.questions.is_empty())
            .then(|| Span::styled("a question waits for a pause in your typing", theme::WARNING));
        let left = question
            .or(self.hint.as_deref().map(Span::raw))
            .or(self.update.label().map(Span::raw))
            .or(self.activity.label(now));
        let right = match (self.view.is_following(), self.activity.is_busy() || self.update != super::Update::None) {
            (false, _) => format!("more below: {}", self.keymap.key(Action::Latest)),
            (true, true) => format!("{} stops", self.keymap.key(Action::Interrupt)),
            (true, false) => String::new(),
        };
        draw_line(&rule(left, &right, width), rule_row, buffer);
        cursor
    }

    fn draw_transcript(&mut self, area: Rect, buffer: &mut Buffer, now: Timestamp) {
        let area = crate::summary::draw_beside(&self.summaries, now, area, buffer);
        self.view.layouts.prepare(area.width.into(), now, self.keymap.key(Action::OpenOutput));
        self.view.draw(&self.transcript, area, buffer);
        if self.transcript.ids().is_empty() && self.status.root.is_absolute() {
            let mut rows = Rows::new(area.width.into());
            rows.blank();
            let folder = Span::styled(self.status.folder.display().to_string(), theme::PLAIN);
            rows.line(
                &[Span::raw("  ")],
                &[Span::styled("magi", theme::HEADING), Span::styled(" in ", theme::DIM), folder],
            );
            rows.text(Span::raw("  "), "Say what to do. / for commands, @ for files, ! for the shell.", theme::DIM);
            draw_rows(&rows.rows, area, buffer);
        }
    }
}
