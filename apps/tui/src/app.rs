//! Routes events and input to the parts of the screen. It does no I/O: what it wants done goes to the outbox.

mod background;
mod commands;
mod consent;
mod draw;
mod input;
mod paging;
mod reports;
mod reviewing;
mod rewinding;
mod sessions;
mod setup;
mod submit;
mod updating;

use std::time::Duration;

use ports::{
    Command, Delivery, Entry, ErrorKind, Event, Level, Outcome, SessionChoice, SkillState, Snapshot, Status, Summary,
    Timestamp,
};
use present::{Content, Transcript};
use wiring::Hosting;

use crate::activity::Activity;
use crate::composer::{Composer, mentions};
use crate::dialog::Dialog;
use crate::keys::Keymap;
use crate::menu::Item;
use crate::outbox::{Desktop, Effect, Outbox, ask};
use crate::review::Review;
use crate::view::View;
use consent::Questions;
use paging::Paging;
pub use updating::Restart;
use updating::Update;

#[derive(Default)]
pub struct App {
    pub transcript: Transcript,
    pub view: View,
    pub composer: Composer,
    pub status: Status,
    pub activity: Activity,
    pub review: Review,
    pub outbox: Outbox,
    pub hosting: Hosting,
    pub restart: Option<Restart>,
    update: Update,
    /// The last one has the keyboard.
    dialogs: Vec<Box<dyn Dialog>>,
    /// One that is on show goes before any dialog.
    questions: Questions,
    keymap: Keymap,
    paging: Paging,
    summaries: Vec<Summary>,
    /// The skills that `/` offers.
    skills: Vec<Item>,
    /// A word on the last action, which stays until the next.
    hint: Option<String>,
    /// A draft that looked like a mistyped command. Sending it again means that it is not.
    doubted: Option<String>,
    /// When Esc was last pressed with nothing to stop.
    escaped_at: Option<Timestamp>,
    is_unfocused: bool,
}

impl App {
    pub fn new(snapshot: Snapshot) -> Self {
        let mut app =
            Self { transcript: Transcript::new(&snapshot.history), status: snapshot.status, ..Self::default() };
        snapshot.live.iter().for_each(|event| app.apply(event));
        app
    }

    /// Opens the first session. The prompt goes before all that is only for the screen.
    pub fn start(&mut self, session: SessionChoice, prompt: Option<String>) {
        self.outbox.try_send(Command::Open { session: session.clone() }, |app, opened| {
            let prompt = match opened.clone() {
                Ok(()) => prompt,
                Err(error) if error.kind == ErrorKind::Busy => {
                    prompt.inspect(|prompt| app.composer.give_back(prompt));
                    return app.offer_fork(session, error, Self::finish_starting, |app| {
                        app.outbox.push(Effect::Quit(opened))
                    });
                }
                Err(_) => return app.outbox.push(Effect::Quit(opened)),
            };
            match prompt {
                Some(prompt) if app.status.model.is_some() => {
                    app.dispatch(prompt.clone(), mentions(&prompt), Delivery::Steer)
                }
                Some(prompt) => app.composer.give_back(&prompt),
                None => {}
            }
            app.finish_starting();
        });
    }

    fn finish_starting(&mut self) {
        if self.status.model.is_none() {
            setup::begin(self);
        }
        self.load_session_extras();
        consent::review_trust(self, false);
        self.outbox.send(Command::CheckSandbox);
        self.outbox.try_send(Command::CheckForUpdate, |_, _| {});
    }

    pub fn apply(&mut self, event: &Event) {
        let was_in_turn = self.activity.is_in_turn();
        self.activity.apply(event);
        self.transcript.apply(event);
        if matches!(
            event,
            Event::Entry(Entry::ToolResult(_) | Entry::Shell(_) | Entry::Changes { .. } | Entry::User(_))
        ) {
            self.refresh_review();
        }
        match event {
            Event::Summary(summary) => self.summaries.push(summary.clone()),
            Event::Opened { session, history } => {
                self.summaries.retain(|_| *session == self.status.session);
                self.transcript.replace(history);
                (self.view, self.paging, self.activity) = Default::default();
                self.questions.drop_approvals();
            }
            Event::Approval(approval) => consent::ask_approval(self, approval),
            Event::Answered { call_id, .. } => self.questions.settle(call_id),
            Event::Status(status) => self.status = status.clone(),
            Event::Update(state) => self.hear_of_update(state),
            Event::Restarting => {
                self.restart = Some(Restart::WithDaemon);
                self.outbox.push(Effect::Quit(Ok(())));
            }
            Event::Returned { texts } => {
                self.composer.give_back(&texts.join("\n\n"));
                self.composer.is_untouched = !was_in_turn;
            }
            Event::Entry(Entry::TurnEnded { outcome, .. }) if was_in_turn => match outcome {
                Outcome::Done => self.notify("the turn is done"),
                Outcome::Failed { .. } => self.notify("the turn failed"),
                Outcome::Interrupted => {}
            },
            _ => {}
        }
        self.advance_update();
    }

    /// How soon the screen changes by itself. While the user is being waited for, no clock runs.
    pub fn next_tick(&self, now: Timestamp) -> Option<Duration> {
        if self.questions.is_empty() { self.activity.next_tick(now) } else { self.questions.due_in(now) }
    }

    /// Whether leaving the session now would cut work short.
    fn is_tied(&self) -> bool {
        self.activity.is_busy() && self.hosting == Hosting::InProcess
    }

    /// The window's title.
    pub fn title(&self) -> String {
        let project = self.status.root.file_name().unwrap_or_default().to_string_lossy();
        format!("magi: {}", self.status.title.as_deref().unwrap_or(&project))
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        self.transcript.add(Content::Notice(Level::Info, text.into()));
    }

    pub fn fail(&mut self, message: impl Into<String>) {
        self.transcript.add(Content::Failure(message.into()));
        self.view.follow();
    }

    fn warn(&mut self, text: String) {
        self.transcript.add(Content::Notice(Level::Warning, text));
    }

    fn open(&mut self, dialog: impl Dialog + 'static) {
        self.dialogs.push(Box::new(dialog));
    }

    fn copy(&mut self, text: String) {
        self.hint = Some(match text.lines().count() {
            0 => "nothing to copy".to_owned(),
            lines => format!("copied {}", present::count(lines, "line")),
        });
        if !text.is_empty() {
            self.outbox.desktop(Desktop::Copy(text));
        }
    }

    fn notify(&mut self, news: &str) {
        if self.is_unfocused {
            self.outbox.desktop(Desktop::Notify(format!("{}: {news}", self.title())));
        }
    }

    fn load_session_extras(&mut self) {
        if self.status.title.is_some() {
            let session = SessionChoice::Id(self.status.session.0.clone());
            ask!(self.outbox, Summaries { session }, |app, summaries| app.summaries = summaries);
        }
        ask!(self.outbox, PromptHistory, |app, prompts| app.composer.history.load(prompts));
        ask!(self.outbox, Keys, |app, keys| app.keymap.rebind(&keys).into_iter().for_each(|problem| app.warn(problem)));
        ask!(self.outbox, Skills, |app, skills| {
            let enabled = skills.into_iter().filter(|skill| skill.state == SkillState::On);
            app.skills = enabled.map(|skill| Item::new(format!("/{}", skill.name), skill.description)).collect();
        });
    }
}

#[cfg(test)]
mod tests;
