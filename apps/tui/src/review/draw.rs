//! Shares out the review screen. Only the items on show are laid out.

use ports::{DiffScope, FileDiff};
use present::{count, status_letter};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::Review;
use super::paint::{self, COMMENT_BAR};
use crate::activity::rule;
use crate::dialog::take_rows;
use crate::text::{Rows, draw_line, draw_rows, theme};

/// From this width the list stands beside the diff, and from the next the diff has two columns.
const WIDE: u16 = 130;
const VERY_WIDE: u16 = 170;
const LIST_COLUMNS: u16 = 40;
const LIST_ROWS: usize = 4;
const HINTS: &str = "c comment  ] hunk  n file  m seen  u revert  e edit  S send  q close";

impl Review {
    pub fn draw(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let width = usize::from(area.width);
        self.sheet.split(area.width >= VERY_WIDE && !self.is_narrow);
        draw_line(&self.title(width), take_rows(&mut area, 1), buffer);
        let body_height = area.height.saturating_sub(1);
        let mut body = take_rows(&mut area, body_height);
        draw_rows(&self.footer(width).rows, area, buffer);

        let list = if body.width >= WIDE {
            (body.x, body.width) = (LIST_COLUMNS + 1, body.width - LIST_COLUMNS - 1);
            Rect { x: 0, width: LIST_COLUMNS, ..body }
        } else {
            let rows = self.files.listed.len().clamp(1, LIST_ROWS).min(usize::from(body.height / 3));
            take_rows(&mut body, rows as u16)
        };
        draw_rows(&self.list(list).rows, list, buffer);
        if let Some(file) = self.files.current() {
            draw_line(&self.file_title(file, body.width.into()), take_rows(&mut body, 1), buffer);
        }
        self.draw_sheet(body, buffer)
    }

    fn title(&self, width: usize) -> Vec<Span<'static>> {
        let branch = if let DiffScope::Branch(Some(base)) = &self.scope {
            format!("since {}", present::safe_line(base))
        } else {
            "branch".to_owned()
        };
        let tabs = [
            ("uncommitted", self.scope == DiffScope::Uncommitted),
            ("last turn", self.scope == DiffScope::LastTurn),
            (&branch, matches!(self.scope, DiffScope::Branch(_))),
        ];
        let tab = |(name, is_chosen)| {
            if is_chosen {
                Span::styled(format!("[{name}]"), theme::HEADING)
            } else {
                Span::styled(format!(" {name} "), theme::DIM)
            }
        };
        let mut spans: Vec<_> = [Span::styled("Review ", theme::BOLD)].into_iter().chain(tabs.map(tab)).collect();
        let (files, open) = (&self.files, || self.files.comments.iter().filter(|comment| !comment.resolved));
        let seen = files.listed.iter().filter(|file| files.is_seen(file)).count();
        let sent = open().filter(|comment| comment.sent).count();
        let totals = format!("{seen} of {} seen, {} waiting, {sent} sent", files.listed.len(), open().count() - sent);
        let spare = width.saturating_sub(spans.iter().map(Span::width).sum());
        spans.extend((spare > totals.len()).then(|| Span::styled(format!("{totals:>spare$}"), theme::DIM)));
        spans
    }

    fn footer(&self, width: usize) -> Rows {
        let mut rows = Rows::new(width);
        let text = match &self.news {
            _ if self.is_writing() => {
                Span::styled("Enter saves, Ctrl-J adds a line, Esc keeps it as a draft", theme::DIM)
            }
            Some(Ok(news)) => Span::styled(*news, theme::ACCENT),
            Some(Err(problem)) => Span::styled(problem, theme::ALARM),
            None if self.sheet.comment().is_some() => {
                Span::styled("c edit  r resolve or reopen  d delete  S send", theme::DIM)
            }
            None => Span::styled(HINTS, theme::DIM),
        };
        rows.single(&[], text, if self.news.is_none() { "? keys" } else { "" });
        rows
    }

    fn list(&self, area: Rect) -> Rows {
        let (files, mut rows, height) = (&self.files, Rows::new(area.width.into()), usize::from(area.height));
        match &files.changed {
            None => rows.text(Span::raw("  "), "Looking…", theme::DIM),
            Some(Err(problem)) => rows.text(Span::raw("  "), problem, theme::ALARM),
            Some(Ok(_)) if files.listed.is_empty() => {
                rows.text(Span::raw("  "), "No changes here. Tab shows another view.", theme::DIM)
            }
            Some(Ok(_)) => {}
        }
        let first = files.chosen.saturating_sub(height / 2).min(files.listed.len().saturating_sub(height));
        for (index, file) in files.listed.iter().enumerate().skip(first).take(height) {
            let (is_chosen, is_seen) = (index == files.chosen, files.is_seen(file));
            let style = [(is_chosen, theme::HEADING), (is_seen, theme::DIM)]
                .into_iter()
                .find(|(applies, _)| *applies)
                .map_or(theme::PLAIN, |(_, style)| style);
            let marks = format!(
                "{}{}{} ",
                if is_chosen { ">" } else { " " },
                if is_seen { "✓" } else { " " },
                status_letter(file.status)
            );
            let comments = Some(files.comments_on(&file.path).count())
                .filter(|number| *number > 0)
                .map(|number| count(number, "comment") + "  ");
            let size = format!("{}+{} -{}", comments.unwrap_or_default(), file.added, file.removed);
            // The end of a path says the most.
            let path = file.path.to_string_lossy();
            let cut = path.ceil_char_boundary(path.len().saturating_sub(rows.width.saturating_sub(size.len() + 6)));
            rows.single(
                &[Span::styled(marks, style)],
                Span::styled(format!("{}{}", if cut > 0 { "…" } else { "" }, &path[cut..]), style),
                &size,
            );
        }
        rows
    }

    fn file_title(&self, file: &FileDiff, width: usize) -> Vec<Span<'static>> {
        let from = file.renamed_from.as_ref().map_or_default(|from| format!(", was {from}"));
        let remark = file.remark.as_ref().map_or_default(|remark| format!(": {remark}"));
        let hunk = self
            .sheet
            .line()
            .zip(self.sheet.lines.last())
            .map(|(line, last)| format!("hunk {} of {}", line.hunk + 1, last.hunk + 1));
        rule(
            Some(Span::styled(format!("{}{from}{remark}", file.path.display()), theme::BOLD)),
            &hunk.unwrap_or_default(),
            width,
        )
    }

    fn draw_sheet(&mut self, mut area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let (width, height, sheet) = (usize::from(area.width), usize::from(area.height), &mut self.sheet);
        let indent = area.width.min(Span::raw(COMMENT_BAR).width() as u16);
        self.draft.width = usize::from(area.width - indent);
        let draft = self.draft.action.is_some().then(|| self.draft.editor.layout(self.draft.width));
        let draft_rows = draft.as_ref().map_or(0, |draft| draft.height().min(height / 2).max(1));

        let draw_draft = |area: &mut Rect, buffer: &mut Buffer| {
            let field = take_rows(area, draft_rows as u16);
            field.rows().for_each(|row| draw_line(&[Span::styled(COMMENT_BAR, theme::HEADING)], row, buffer));
            draft.as_ref()?.draw(Rect { x: field.x + indent, width: field.width - indent, ..field }, buffer)
        };
        // The agent may take the change back while a comment on it is typed.
        let Some(end) = sheet.items.len().checked_sub(1) else { return draw_draft(&mut area, buffer) };
        // The cursor's item and the next stay on show.
        let last = (sheet.cursor + usize::from(draft.is_none())).min(end);
        let mut used = draft_rows;
        let fitting = (0..=last).rev().take_while(|at| {
            used += paint::rows(sheet, *at, width).len();
            used <= height
        });
        let lowest_top = fitting.last().unwrap_or(last).min(sheet.cursor);
        sheet.top = sheet.top.min(sheet.cursor.saturating_sub(1)).max(lowest_top);

        let mut cursor = None;
        for at in sheet.top..sheet.items.len().min(sheet.top + height) {
            let rows = paint::rows(sheet, at, width);
            draw_rows(&rows, take_rows(&mut area, rows.len().min(height.saturating_sub(draft_rows)) as u16), buffer);
            if at == sheet.cursor {
                cursor = draw_draft(&mut area, buffer);
            }
        }
        cursor
    }
}
