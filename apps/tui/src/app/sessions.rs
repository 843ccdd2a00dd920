//! The commands on sessions: switching, forking, naming, exporting, and the running summary.

use ports::{Command, SessionChoice, SessionId, SummaryState};
use present::{Transcript, age, export, live_word};
use ratatui::text::Span;

use super::App;
use crate::dialog::{Pager, Picker, Preview, Question};
use crate::menu::Item;
use crate::outbox::{Desktop, Effect, Outbox, ask};
use crate::text::theme;
use crate::{clock, summary};

const PREVIEW_ENTRIES: usize = 12;

/// The open session, if it has been stored.
pub fn own(app: &mut App) -> Option<SessionChoice> {
    app.hint = app.status.title.is_none().then(|| "this session is still empty".to_owned());
    app.status.title.is_some().then(|| SessionChoice::Id(app.status.session.0.clone()))
}

pub fn switch(app: &mut App, session: SessionChoice) {
    if app.is_tied() {
        return app.hint = Some("stop the turn first".to_owned());
    }
    app.outbox.try_send(Command::Open { session: session.clone() }, |app, opened| match opened {
        Ok(()) => app.load_session_extras(),
        Err(error) if error.kind == ports::ErrorKind::Busy => {
            app.offer_fork(session, error, App::load_session_extras, |_| {})
        }
        Err(error) => app.fail(error.message),
    });
}

pub fn resume(app: &mut App, id: &str) {
    if !id.is_empty() {
        return switch(app, SessionChoice::Id(id.to_owned()));
    }
    ask!(app.outbox, Sessions { all: false }, |app, sessions| {
        let others = sessions.into_iter().filter(|session| session.header.id != app.status.session);
        let choices: Vec<_> = others
            .map(|session| (Item::new(session.header.title, age(session.updated, clock::now())), session.header.id))
            .collect();
        if choices.is_empty() {
            return app.hint = Some("this project has no other session".to_owned());
        }
        let picker = Picker::new("Resume", choices, |app, id| switch(app, SessionChoice::Id(id.0)));
        let picker = picker.with_preview(preview, &mut app.outbox);
        app.open(picker);
    });
}

fn preview(id: &SessionId, preview: Preview, outbox: &mut Outbox) {
    let (session, last) = (SessionChoice::Id(id.0.clone()), Some(PREVIEW_ENTRIES));
    ask!(outbox, Stored { session, last }, |_app, conversation| {
        _ = preview
            .set(Transcript::new(&ports::Page { start: 0, entries: conversation.entries }).last_answer().to_owned());
    });
}

pub fn fork(app: &mut App) {
    let Some(session) = own(app) else { return };
    ask!(app.outbox, Turns, |app, turns| {
        let choices = (1..=turns.len())
            .rev()
            .zip(turns)
            .map(|(number, turn)| (Item::new(turn.prompt, format!("turn {number}")), number));
        app.open(Picker::new("Fork after", choices, |app, turn| {
            app.outbox.send_then(Command::Fork { session, turn: Some(turn) }, |app| {
                app.load_session_extras();
                app.inform("This is a fork. The files are as they were a moment ago.")
            });
        }));
    });
}

pub fn rename(app: &mut App, name: &str) {
    let Some(session) = own(app) else { return };
    let rename = |app: &mut App, name: String| {
        let news = format!("renamed to {name}");
        app.outbox.send_then(Command::Rename { session, name }, |app| app.hint = Some(news));
    };
    if name.is_empty() {
        app.open(Question::new("This session's name", "", rename))
    } else {
        rename(app, name.to_owned())
    }
}

pub fn export(app: &mut App, name: &str) {
    let Some(session) = own(app) else { return };
    let name = if name.is_empty() { format!("magi-{}.md", app.status.session) } else { name.to_owned() };
    ask!(app.outbox, Stored { session, last: None }, |app, conversation| {
        let text = if name.to_lowercase().ends_with(".html") {
            export::html(&conversation)
        } else {
            export::markdown(&conversation, true)
        };
        let news = format!("Exported to {name}.");
        let then = |app: &mut App, saved: Result<(), String>| match saved {
            Ok(()) => app.inform(news),
            Err(problem) => app.fail(problem),
        };
        app.outbox.desktop(Desktop::Save(name.into(), text, Box::new(then)));
    });
}

pub fn summary(app: &mut App, word: &str) {
    let (entries, is_on) = (app.summaries.clone(), app.status.summaries == SummaryState::On);
    match word {
        "start" => app
            .outbox
            .send_then(Command::Summarise { is_on: true }, |app| app.inform("Summaries are on for this session.")),
        "stop" => app
            .outbox
            .send_then(Command::Summarise { is_on: false }, |app| app.inform("Summaries are off for this session.")),
        "" => app.open(Pager::new("Summary", move |rows| {
            summary::write(&entries, clock::now(), rows);
            let state = if is_on {
                "An entry is added after each turn. /summary stop ends that."
            } else {
                "/summary start has one written after each turn."
            };
            rows.text(Span::raw(""), state, theme::DIM);
        })),
        _ => app.hint = Some("say /summary, /summary start or /summary stop".to_owned()),
    }
}

impl App {
    /// For `magi attach` with no id. Nothing is open yet, so with no choice there is nothing to stay for.
    pub fn choose_live_session(&mut self) {
        ask!(self.outbox, Live, |app, sessions| {
            if sessions.is_empty() {
                let nothing = ports::EngineError::usage(
                    "the daemon has no session; start one with `magi --daemon` or `magi run --detach`",
                );
                return app.outbox.push(Effect::Quit(Err(nothing)));
            }
            let choices = sessions.into_iter().map(|live| {
                (Item::new(live.title, format!("{:15}  {}", live_word(live.state), live.root.display())), live.session)
            });
            let picker =
                Picker::new("The daemon's sessions", choices, |app, id| app.start(SessionChoice::Id(id.0), None));
            app.open(picker.on_escape(|app| app.outbox.push(Effect::Quit(Ok(())))));
        });
    }

    /// The session is held by another magi.
    pub(super) fn offer_fork(
        &mut self,
        session: SessionChoice,
        error: ports::EngineError,
        then: fn(&mut App),
        otherwise: impl FnOnce(&mut App) + Clone + 'static,
    ) {
        let decision = crate::dialog::Decision::new("This session is in use", move |rows| {
            rows.text(Span::raw("  "), &error.message, theme::PLAIN)
        });
        let fork = move |app: &mut App| app.outbox.send_then(Command::Fork { session, turn: None }, then);
        self.open(
            decision
                .option('f', "Work in a fork of it", fork)
                .option('n', "Leave it", otherwise.clone())
                .on_escape("Esc leaves it", otherwise),
        );
    }
}
