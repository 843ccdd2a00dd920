//! What is to be timed, in terms that each way in can carry out.

use serde_json::Value;

use crate::harness::{Bench, Client, Step};

pub struct Task {
    pub work: Work,
    /// It is done in the project's latest session, and not in a new one.
    pub resumes: bool,
    /// Puts back, before each round, what the last one used up.
    pub reset: Box<dyn Fn(&Bench)>,
}

pub enum Work {
    Turn(Turn),
    Errand(Errand),
}

pub struct Turn {
    pub prompt: String,
    pub script: Vec<Step>,
    pub span: Span,
    /// What the screen shows at its end.
    pub last_words: &'static str,
    pub is_in_worktree: bool,
    /// What its answer must fit.
    pub schema: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    PromptToEnd,
    LaunchToEnd,
    LaunchToQuestion,
    /// The script's command writes to the pipe `started` when it is ready for that.
    InterruptToEnd,
}

/// A feature that is no turn. A way in that lacks it has nothing here.
#[derive(Default)]
pub struct Errand {
    /// Each with what the screen then shows.
    pub keys: Vec<(String, String)>,
    pub arguments: Vec<&'static str>,
    pub requests: Option<fn(&mut Client)>,
    /// A method, and its parameters beside the session's id.
    pub editor: Option<(&'static str, Value)>,
}

impl Task {
    pub fn resuming(self) -> Self {
        Self { resumes: true, ..self }
    }

    pub fn after(self, reset: impl Fn(&Bench) + 'static) -> Self {
        Self { reset: Box::new(reset), ..self }
    }

    /// A turn whose calls fail would be quick.
    pub fn check(&self, bench: &Bench) {
        if let Work::Turn(Turn { span: Span::PromptToEnd | Span::LaunchToEnd, .. }) = self.work {
            let log = std::fs::read_to_string(bench.logs().last().unwrap()).unwrap();
            let signs = [r#""success":false"#, r#""failed""#, "is not checked"];
            let failure = log.lines().find(|line| signs.iter().any(|sign| line.contains(sign)));
            assert_eq!(failure, None);
        }
    }
}

impl Turn {
    pub fn of(script: impl IntoIterator<Item = Step>) -> Self {
        let (prompt, script) = ("go".to_owned(), script.into_iter().collect());
        Self { prompt, script, span: Span::PromptToEnd, last_words: "done", is_in_worktree: false, schema: None }
    }

    pub fn task(self) -> Task {
        Task { work: Work::Turn(self), resumes: false, reset: Box::new(|_| {}) }
    }
}

impl Errand {
    pub fn keys(mut self, keys: &str, shown: impl Into<String>) -> Self {
        self.keys.push((keys.to_owned(), shown.into()));
        self
    }

    pub fn command(self, line: &'static str) -> Self {
        Self { arguments: line.split(' ').collect(), ..self }
    }

    pub fn requests(self, requests: fn(&mut Client)) -> Self {
        Self { requests: Some(requests), ..self }
    }

    pub fn task(self) -> Task {
        Task { work: Work::Errand(self), resumes: false, reset: Box::new(|_| {}) }
    }
}
