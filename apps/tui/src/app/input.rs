//! What each key does on the main screen.

use ports::{Command, Delivery, Timestamp};

use super::{App, commands, consent, reports, rewinding};
use crate::composer::Kind;
use crate::dialog::{Find, Flow, Picker, Stroke};
use crate::keys::Action;
use crate::menu::Item;
use crate::outbox::{Desktop, Effect, ask};
use crate::terminal::Input;

const DOUBLE_PRESS: std::time::Duration = std::time::Duration::from_secs(1);

impl App {
    pub fn handle(&mut self, input: Input, now: Timestamp) {
        let stroke = match input {
            Input::Focus(is_focused) => return self.is_unfocused = !is_focused,
            Input::Point(..) if self.review.is_open => return,
            Input::Point(gesture, column, row) => {
                return self
                    .view
                    .point(&self.transcript, gesture, column, row)
                    .into_iter()
                    .for_each(|text| self.copy(text));
            }
            Input::Key(key) => match (key.text(), self.keymap.action(key)) {
                (Some(c), _) => Stroke::Char(c),
                (None, Some(Action::Suspend)) => return self.outbox.desktop(Desktop::Suspend),
                (None, Some(Action::Redraw)) => return self.outbox.desktop(Desktop::Redraw),
                (None, Some(action)) => Stroke::Action(action),
                (None, None) => return,
            },
            Input::Paste(text) => Stroke::Paste(text),
            Input::OverlongPaste => return self.refuse_paste(),
            Input::Scroll(rows) => Stroke::Scroll(rows),
        };
        let has_yielded = matches!(stroke, Stroke::Char(c) if self.questions.yield_to(c));
        let is_unread = self.questions.is_unread(now);
        if let Some(question) = self.questions.shown() {
            if (!is_unread || stroke.closes()) && question.handle(stroke, &mut self.outbox) == Flow::Close {
                self.questions.close_shown();
            }
            return;
        }
        if !matches!(stroke, Stroke::Scroll(_) | Stroke::Action(Action::Send)) {
            self.questions.note_typing(now);
        }
        // A slip of the finger must not revert a hunk behind the question.
        if has_yielded && self.review.is_open && !self.review.is_writing() {
            return;
        }
        if let Some(dialog) = self.dialogs.last_mut() {
            if dialog.handle(stroke, &mut self.outbox) == Flow::Close {
                self.dialogs.pop();
            }
            return;
        }
        if self.review.is_open {
            return self.review.handle(stroke).into_iter().for_each(|wish| self.grant(wish));
        }
        let is_idle_escape =
            stroke == Stroke::Action(Action::Interrupt) && !self.activity.is_busy() && self.composer.editor.is_empty();
        let earlier = std::mem::replace(&mut self.escaped_at, is_idle_escape.then_some(now));
        if is_idle_escape && earlier.is_some_and(|earlier| now.since(earlier) < DOUBLE_PRESS) {
            return rewinding::choose_turn(self);
        }
        if !matches!(stroke, Stroke::Scroll(_)) {
            self.hint = None;
            self.view.selection.clear();
            // `/redo` must not become the end of the prompt that `/undo` gave back.
            if std::mem::take(&mut self.composer.is_untouched) && stroke == Stroke::Char('/') {
                self.shelve_draft();
            }
        }
        match stroke {
            Stroke::Char('?') if self.composer.editor.is_empty() => reports::help(self),
            Stroke::Char(c) => self.composer.editor.type_char(c),
            Stroke::Paste(text) => self.composer.paste(&text),
            Stroke::Scroll(rows) => self.view.scroll(&self.transcript, rows),
            Stroke::Action(action) if self.complete(action) => {}
            Stroke::Action(action) => self.act(action),
        }
        self.fetch_completions();
    }

    fn act(&mut self, action: Action) {
        let is_tied = self.is_tied();
        let (transcript, view, is_empty) = (&self.transcript, &mut self.view, self.composer.editor.is_empty());
        match action {
            Action::Send => self.submit(Delivery::Steer),
            Action::FollowUp if self.activity.is_in_turn() => self.submit(Delivery::FollowUp),
            Action::Withdraw => self.outbox.send(Command::Withdraw),
            Action::Interrupt if self.activity.is_busy() || self.update != super::Update::None => {
                self.outbox.send(Command::Interrupt)
            }
            Action::Interrupt | Action::Latest => view.follow(),
            Action::Clear if !is_empty => {
                self.shelve_draft();
                self.hint = Some(format!("{} brings the draft back", self.keymap.key(Action::Up)));
            }
            Action::Clear if self.activity.is_busy() => self.outbox.send(Command::Interrupt),
            Action::Leave if is_empty && is_tied => self.hint = Some("stop the turn first, or use /quit".to_owned()),
            Action::Clear | Action::Leave if is_empty => self.outbox.push(Effect::Quit(Ok(()))),
            Action::NextMode => consent::next_mode(self),
            Action::History => self.search_prompts(),
            Action::Editor => self.edit_draft(),
            Action::PasteImage => self.paste_image(),
            Action::Help => reports::help(self),
            Action::OpenOutput => view.layouts.toggle_all(),
            Action::PageUp => view.scroll(transcript, -view.page()),
            Action::PageDown => view.scroll(transcript, view.page()),
            Action::ScrollUp => view.scroll(transcript, -1),
            Action::ScrollDown => view.scroll(transcript, 1),
            Action::Top => self.with_whole_history(|app| app.view.go_to_start(&app.transcript)),
            Action::PreviousPrompt => self.with_whole_history(|app| app.view.go_to_prompt(&app.transcript, false)),
            Action::NextPrompt => view.go_to_prompt(transcript, true),
            Action::Search => {
                self.with_whole_history(|_| {});
                self.open(Find::default());
            }
            Action::Copy => self.copy(transcript.last_answer().to_owned()),
            editing => self.composer.act(editing),
        }
    }

    /// Lets an open completion list take the action, and says whether it did.
    fn complete(&mut self, action: Action) -> bool {
        let composer = &mut self.composer;
        let Some(menu) = composer.menu() else { return false };
        match action {
            Action::Up => menu.step(-1),
            Action::Down => menu.step(1),
            Action::Interrupt => composer.completion.dismiss(composer.editor.before_cursor()),
            Action::FollowUp | Action::Send => {
                // A skill may want arguments, so only our own commands run at once.
                let is_command = composer.completion.accept(&mut composer.editor) == Some(Kind::Command);
                return !(action == Action::Send && is_command && commands::find(&composer.editor.text()).is_some());
            }
            _ => return false,
        }
        true
    }

    fn fetch_completions(&mut self) {
        let Some(word) = self.composer.completion.track(self.composer.editor.before_cursor()) else { return };
        match word.kind {
            Kind::Command => self.composer.completion.offer(&word, commands::offers(&word.query, &self.skills)),
            Kind::File => {
                let pattern = word.query.clone();
                ask!(self.outbox, Files { pattern }, |app, names| {
                    app.composer.completion.offer(&word, names.into_iter().map(|name| Item::new(name, "")).collect());
                });
            }
        }
    }

    fn search_prompts(&mut self) {
        let item = |text: &str| Item::new(&text[..text.floor_char_boundary(500)], "");
        let choices = self.composer.history.newest_first().into_iter().map(|text| (item(&text), text));
        self.open(Picker::new("Earlier prompts", choices, |app, text| {
            app.shelve_draft();
            app.composer.editor.set(&text);
        }));
    }

    fn edit_draft(&mut self) {
        let then = |app: &mut Self, edited: Result<String, String>| match edited {
            Ok(text) => app.composer.editor.set(text.trim_end()),
            Err(problem) => app.fail(problem),
        };
        self.outbox.desktop(Desktop::Edit(self.composer.editor.text(), Box::new(then)));
    }

    fn refuse_paste(&mut self) {
        let refusal = "that paste is over the limit of 8 MiB, and is left out; save it as a file, and name that";
        match self.review.is_open {
            true => self.review.report(Err(refusal.to_owned())),
            false => self.fail(refusal),
        }
    }

    fn paste_image(&mut self) {
        self.outbox.desktop(Desktop::PasteImage(Box::new(|app, saved| match saved {
            Ok(path) => app.composer.attach(&path),
            Err(problem) => app.hint = Some(problem),
        })));
    }
}
