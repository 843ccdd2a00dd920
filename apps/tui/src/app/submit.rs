//! Where a draft goes when it leaves the composer. Wherever that is, it can be had back.

use ports::{Command, Delivery, ErrorKind, Prompt};

use super::{App, commands, setup};
use crate::composer::mentions;

impl App {
    pub(super) fn submit(&mut self, delivery: Delivery) {
        let text = self.composer.editor.text();
        let is_lone_word =
            text.trim_end().strip_prefix('/').is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || c == '-'));
        if is_lone_word
            && commands::find(&text).is_none()
            && self.skills.iter().all(|skill| skill.label != text.trim_end())
        {
            self.hint = Some(format!("{} is not a command or a skill; see /help", text.trim_end()));
        } else if !text.trim().is_empty() {
            let text = self.composer.take();
            self.dispatch(text.trim_end().to_owned(), delivery);
        }
    }

    pub(super) fn dispatch(&mut self, text: String, delivery: Delivery) {
        self.view.follow();
        if let Some((command, argument)) = commands::find(&text) {
            (command.run)(self, argument);
        } else {
            self.send(text.clone(), delivery);
            self.remember(text);
        }
    }

    pub(super) fn send(&mut self, text: String, delivery: Delivery) {
        let command = match text.strip_prefix('!') {
            Some(rest) => Command::Shell {
                command: rest.strip_prefix('!').unwrap_or(rest).trim().to_owned(),
                share: !rest.starts_with('!'),
            },
            None => Command::Prompt { prompt: Prompt { mentions: mentions(&text), ..text.as_str().into() }, delivery },
        };
        self.outbox.try_send(command, move |app, sent| {
            let Err(error) = sent else { return };
            app.composer.give_back(&text);
            if error.kind == ErrorKind::NoProvider {
                setup::begin(app);
            }
            if error.kind != ErrorKind::NoProvider || app.status.model.is_some() {
                app.fail(error.message);
            }
        });
    }

    /// Moves the draft to the history.
    pub fn shelve_draft(&mut self) {
        let text = self.composer.take();
        self.remember(text);
    }

    fn remember(&mut self, text: String) {
        if self.composer.history.add(&text) {
            // The history is a convenience. If the disk is full, the session's log says so.
            self.outbox.try_send(Command::Remember { text }, |_, _| {});
        }
    }
}
