//! Where a draft goes when it leaves the composer. Wherever that is, it can be had back.

use ports::{Command, Delivery, ErrorKind, Prompt};

use super::commands::{Run, Slash};
use super::{App, commands, setup};
use crate::composer::mentions;
use crate::keys::Action;

impl App {
    /// Only what can be seen of the draft has a meaning: a folded paste runs no command and attaches no file.
    pub(super) fn submit(&mut self, delivery: Delivery) {
        let editor = &mut self.composer.editor;
        let seen = editor.visible().trim_end().to_owned();
        if editor.before_cursor().ends_with('\\') && !seen.starts_with('!') {
            editor.act(Action::Backspace);
            return editor.act(Action::Newline);
        }
        if seen.trim_start_matches('!').is_empty() {
            return;
        }
        if let Some(doubt) = commands::doubt(&seen, &self.skills).filter(|_| self.doubted.as_ref() != Some(&seen)) {
            (self.hint, self.doubted) = (Some(doubt), Some(seen));
            return;
        }
        let mut text = self.take_draft().trim_end().to_owned();
        if text.starts_with(['!', '/']) && !seen.starts_with(['!', '/']) {
            text.insert(0, ' ');
        }
        self.dispatch(text, mentions(&seen), delivery);
    }

    pub(super) fn dispatch(&mut self, text: String, mentions: Vec<String>, delivery: Delivery) {
        self.view.follow();
        let (text, delivery) = match commands::find(&text) {
            Some((Slash { run: Run::Alone(run), .. }, _)) => return run(self),
            Some((Slash { run: Run::WithWords(run), .. }, words)) => return run(self, words),
            Some((Slash { name, .. }, words)) => (format!("{name} {words}").trim_end().to_owned(), Delivery::FollowUp),
            None => (text, delivery),
        };
        self.send(text.clone(), mentions, delivery);
        self.remember(text);
    }

    pub(super) fn send(&mut self, text: String, mentions: Vec<String>, delivery: Delivery) {
        let command = match text.strip_prefix('!').filter(|_| !text.starts_with("![")) {
            Some(rest) => {
                Command::Shell { command: rest.trim_prefix('!').trim().to_owned(), share: !rest.starts_with('!') }
            }
            None => Command::Prompt { prompt: Prompt { mentions, ..text.as_str().into() }, delivery },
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
        let text = self.take_draft();
        self.remember(text);
    }

    /// Undo brings it back.
    fn take_draft(&mut self) -> String {
        self.composer.history.leave().into_iter().for_each(|left_behind| self.remember(left_behind));
        let text = self.composer.editor.text();
        self.composer.editor.set("");
        text
    }

    fn remember(&mut self, text: String) {
        if self.composer.history.add(&text) {
            // The history is a convenience. If the disk is full, the session's log says so.
            self.outbox.try_send(Command::Remember { text }, |_, _| {});
        }
    }
}
