//! Approvals, the permission mode, and trust in a project's settings.

use std::collections::VecDeque;
use std::time::Duration;

use ports::{Answer, Approval, Command, Mode, Subject, Timestamp, TrustReport};
use ratatui::text::Span;

use super::App;
use crate::dialog::{Decision, Dialog, Picker, Question};
use crate::menu::Item;
use crate::outbox::ask;
use crate::text::{Rows, theme};
use crate::view::diff_rows;

/// A question waits for this long a pause in typing, or a key meant for the draft would answer it.
const PAUSE: Duration = Duration::from_millis(900);

/// A key that comes this soon after a question was on its way before anyone could read it.
const REACTION: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Questions {
    /// Each with the call that it is about, if any.
    waiting: VecDeque<(Option<String>, Box<dyn Dialog>)>,
    is_shown: bool,
    /// Absent if the user brought it up.
    appeared_at: Option<Timestamp>,
    typed_at: Option<Timestamp>,
}

impl Questions {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn note_typing(&mut self, now: Timestamp) {
        self.typed_at = Some(now);
    }

    /// How long until the first question is shown, if it is not yet.
    pub fn due_in(&self, now: Timestamp) -> Option<Duration> {
        let pause = self.typed_at.map_or(PAUSE, |typed| now.since(typed));
        (!self.is_shown && !self.waiting.is_empty()).then(|| PAUSE.saturating_sub(pause))
    }

    pub fn show_if_due(&mut self, now: Timestamp) {
        if self.due_in(now) == Some(Duration::ZERO) {
            (self.is_shown, self.appeared_at) = (true, Some(now));
        }
    }

    /// A character that is no answer is the start of some typing, whose later letters must not answer either.
    pub fn yield_to(&mut self, c: char) -> bool {
        let yields = self.shown().is_some_and(|dialog| !dialog.takes(c));
        self.is_shown &= !yields;
        yields
    }

    pub fn is_unread(&self, now: Timestamp) -> bool {
        self.appeared_at.is_some_and(|appeared| now.since(appeared) < REACTION)
    }

    pub fn shown(&mut self) -> Option<&mut Box<dyn Dialog>> {
        self.waiting.front_mut().filter(|_| self.is_shown).map(|(_, dialog)| dialog)
    }

    pub fn close_shown(&mut self) {
        self.waiting.pop_front();
        self.is_shown = false;
    }

    pub fn drop_approvals(&mut self) {
        self.is_shown &= self.waiting.front().is_some_and(|(id, _)| id.is_none());
        self.waiting.retain(|(id, _)| id.is_none());
    }

    pub fn settle(&mut self, call_id: &str) {
        self.is_shown &= self.waiting.front().is_some_and(|(id, _)| id.as_deref() != Some(call_id));
        self.waiting.retain(|(id, _)| id.as_deref() != Some(call_id));
    }

    fn put_first(&mut self, call_id: String, dialog: impl Dialog + 'static) {
        self.waiting.push_front((Some(call_id), Box::new(dialog)));
        (self.is_shown, self.appeared_at) = (true, None);
    }
}

pub fn ask_approval(app: &mut App, approval: &Approval) {
    app.questions.waiting.push_back((Some(approval.call_id.clone()), Box::new(decision(approval.clone()))));
    app.notify("it needs your approval");
}

fn decision(approval: Approval) -> Decision {
    let title = match approval.subject {
        Subject::Command { .. } => "Run this command?",
        Subject::Change { .. } => "Make this change?",
        Subject::Read { .. } => "Let the model read this file?",
        Subject::Tool { .. } => "Call this tool?",
        Subject::Fetch { .. } => "Fetch this page?",
    };
    let [shown, once, always, no, why] = std::array::from_fn(|_| approval.clone());
    Decision::new(title, move |rows| describe(&shown, rows))
        .option('y', "Yes, once", move |app| answer(app, once.call_id, Answer::Once))
        .lasting_option('a', format!("Always in this project: {}", approval.rules.join(", ")), move |app| {
            answer(app, always.call_id, Answer::Always)
        })
        .option('n', "No", move |app| answer(app, no.call_id, Answer::No { comment: String::new() }))
        .option('c', "No, with a comment", move |app| ask_comment(app, why))
        .on_escape("Esc stops the turn", |app| app.outbox.send(Command::Interrupt))
}

fn ask_comment(app: &mut App, approval: Approval) {
    let [call_id, answered] = [(); 2].map(|()| approval.call_id.clone());
    let question =
        Question::new("What should it do instead?", "", |app, comment| answer(app, answered, Answer::No { comment }));
    let back = move |app: &mut App| app.questions.put_first(approval.call_id.clone(), decision(approval));
    app.questions.put_first(call_id, question.on_escape(back));
}

fn answer(app: &mut App, call_id: String, answer: Answer) {
    app.outbox.send(Command::Answer { call_id, answer });
}

fn describe(approval: &Approval, rows: &mut Rows) {
    rows.text(Span::raw("  "), &format!("magi asks because {}.", approval.cause), theme::WARNING);
    if let Some(reason) = &approval.reason {
        rows.single(&[Span::styled("  The model says: ", theme::DIM)], Span::raw(reason), "");
    }
    match &approval.subject {
        Subject::Command { script } => rows.text(Span::styled("  $ ", theme::DIM), script, theme::BOLD),
        Subject::Tool { name, arguments } => {
            rows.text(Span::raw("  "), name, theme::BOLD);
            rows.text(Span::raw("    "), arguments, theme::PLAIN);
        }
        Subject::Read { path } | Subject::Fetch { url: path } => rows.text(Span::raw("  "), path, theme::BOLD),
        Subject::Change { path, diff } => {
            rows.text(Span::raw("  "), path, theme::BOLD);
            diff_rows(diff, usize::MAX, "", rows);
        }
    }
}

/// `full` is not in the round: it takes an explicit choice.
pub fn next_mode(app: &mut App) {
    let mode = match app.status.mode {
        Mode::Workspace => Mode::ReadOnly,
        Mode::ReadOnly => Mode::Ask,
        Mode::Ask | Mode::Full => Mode::Workspace,
    };
    app.outbox.send(Command::SetMode { mode });
}

pub fn choose_mode(app: &mut App, word: &str) {
    let modes = [
        (Mode::Workspace, "Works in the project unasked, inside the sandbox"),
        (Mode::ReadOnly, "Looks and plans; changes nothing"),
        (Mode::Ask, "Asks before every change and command"),
        (Mode::Full, "No sandbox and no questions"),
    ];
    let set = |app: &mut App, mode| app.outbox.send(Command::SetMode { mode });
    match word.parse() {
        Ok(mode) => set(app, mode),
        Err(_) if word.is_empty() => {
            app.open(Picker::new("Permissions", modes.map(|(mode, help)| (Item::new(mode.as_str(), help), mode)), set))
        }
        Err(problem) => app.fail(problem),
    }
}

/// Unless the user asked, only settings that are not trusted yet are brought up.
pub fn review_trust(app: &mut App, was_asked: bool) {
    ask!(app.outbox, Trust, |app, report| match report {
        Some(report) if was_asked => app.open(trust(report)),
        Some(report) if !report.trusted => app.questions.waiting.push_back((None, Box::new(trust(report)))),
        _ => app.hint = was_asked.then(|| "this project has no settings of its own".to_owned()),
    });
}

fn trust(report: TrustReport) -> Decision {
    let TrustReport { path, text, .. } = report.clone();
    let decision = Decision::new("Trust this project's settings?", move |rows| {
        rows.text(Span::raw("  "), "Settings can run programs and redirect your keys.", theme::WARNING);
        rows.text(Span::raw("  "), &path.display().to_string(), theme::BOLD);
        rows.text(Span::raw("    "), &text, theme::PLAIN);
    });
    let set = |text: Option<String>, news: &'static str| {
        move |app: &mut App| app.outbox.send_then(Command::Trust { text }, move |app| app.inform(news))
    };
    decision
        .lasting_option(
            'y',
            "Yes, until they change",
            set(Some(report.text), "They apply now. Guides, skills and tools that they add come with /new."),
        )
        .option('n', "No, work without them", set(None, "They do not apply. /trust asks again."))
}
