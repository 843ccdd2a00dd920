//! Fetches what the review screen shows, and does what it asks for.

use ports::{COMMENTS_TAG, Command, Delivery, DiffScope, Query, Reply};
use ratatui::text::Span;
use wiring::Hosting;

use super::App;
use crate::dialog::Pager;
use crate::outbox::{Desktop, Effect, ask};
use crate::review::{KEYS, Wish};
use crate::text::theme;

impl App {
    pub(super) fn open_review(&mut self, base: &str) {
        let base = (!base.is_empty()).then(|| DiffScope::Branch(Some(base.to_owned())));
        // With no branch there is probably no git, and so only the last turn.
        self.review.open(base.or(self.status.branch.is_none().then_some(DiffScope::LastTurn)));
        self.refresh_review();
    }

    /// One fetch runs at a time. Whatever happens meanwhile leads to one more.
    pub(super) fn refresh_review(&mut self) {
        let Some(scope) = self.review.start_fetch() else { return };
        let query = Query::Diff { scope: scope.clone() };
        let then = |app: &mut App, reply: Result<Reply, ports::EngineError>| {
            let files = reply.map(|reply| if let Reply::Diff(files) = reply { files } else { Vec::new() });
            if app.review.take_diff(scope, files.map_err(|error| error.message)) {
                app.refresh_review();
            }
        };
        self.outbox.push(Effect::Ask(query, Box::new(then)));
        self.refresh_comments();
    }

    fn refresh_comments(&mut self) {
        ask!(self.outbox, Comments, |app, comments| app.review.take_comments(comments));
    }

    pub(super) fn grant(&mut self, wish: Wish) {
        match wish {
            Wish::Refresh => self.refresh_review(),
            Wish::Act(mut action, news) => {
                if let ports::ReviewAction::Add { path, .. } = &mut action {
                    *path = self.status.root.join(&path);
                }
                self.outbox.try_send(Command::Review { action }, move |app, done| {
                    app.review.report(done.map(|()| news).map_err(|error| error.message));
                    app.refresh_review();
                });
            }
            Wish::Edit(..) if matches!(self.hosting, Hosting::Attached { host: Some(_) }) => {
                self.review.report(Err("that file is on the other machine".to_owned()))
            }
            Wish::Edit(path, line) => {
                let then = |app: &mut App, opened: Result<(), String>| {
                    app.review.report(opened.map(|()| ""));
                    app.refresh_review();
                };
                self.outbox.desktop(Desktop::Open(self.status.root.join(path), line, Box::new(then)));
            }
            Wish::Send => self.send(format!("Address my review comments. {COMMENTS_TAG}"), Vec::new(), Delivery::Steer),
            Wish::Help => self.open(Pager::new("Review keys", |rows| {
                KEYS.iter().for_each(|(keys, help)| {
                    rows.text(Span::styled(format!("  {keys:12}"), theme::ACCENT), help, theme::PLAIN)
                });
            })),
        }
    }
}
