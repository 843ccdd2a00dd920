//! What the screen wants done. The event loop does it, so everything else here can be tested with no terminal.

use std::collections::VecDeque;

use ports::{Command, EngineError, Query, Reply};

use crate::app::App;

/// What to do with a result when it comes.
pub type Then<T> = Box<dyn FnOnce(&mut App, T)>;

pub enum Effect {
    Send(Command, Then<Result<(), EngineError>>),
    Ask(Query, Then<Result<Reply, EngineError>>),
    /// Lets a part of the screen act on the whole.
    Act(Then<()>),
    Desktop(Desktop),
    Quit(Result<(), EngineError>),
}

/// A job for the terminal, or for what lies around it.
pub enum Desktop {
    Copy(String),
    Notify(String),
    /// Has the user edit this text in their editor.
    Edit(String, Then<Result<String, String>>),
    /// Opens a file in their editor, at a line.
    Open(std::path::PathBuf, usize, Then<Result<(), String>>),
    /// Writes a new file, whose name may start with `~`.
    Save(std::path::PathBuf, String, Then<Result<(), String>>),
    /// Saves the clipboard's image, and gives its path.
    PasteImage(Then<Result<String, String>>),
    Suspend,
    Redraw,
}

#[derive(Default)]
pub struct Outbox(pub VecDeque<Effect>);

impl Outbox {
    pub fn push(&mut self, effect: Effect) {
        self.0.push_back(effect);
    }

    pub fn desktop(&mut self, job: Desktop) {
        self.push(Effect::Desktop(job));
    }

    pub fn act(&mut self, action: impl FnOnce(&mut App) + 'static) {
        self.push(Effect::Act(Box::new(|app, ()| action(app))));
    }

    pub fn try_send(&mut self, command: Command, then: impl FnOnce(&mut App, Result<(), EngineError>) + 'static) {
        self.push(Effect::Send(command, Box::new(then)));
    }

    /// A failure is shown, and `then` is skipped.
    pub fn send_then(&mut self, command: Command, then: impl FnOnce(&mut App) + 'static) {
        self.try_send(command, |app, result| match result {
            Ok(()) => then(app),
            Err(error) => app.fail(error.message),
        });
    }

    pub fn send(&mut self, command: Command) {
        self.send_then(command, |_| {});
    }

    /// A failure is shown, and `then` is skipped.
    pub fn ask(&mut self, query: Query, then: impl FnOnce(&mut App, Reply) + 'static) {
        let then = |app: &mut App, result: Result<Reply, EngineError>| match result {
            Ok(reply) => then(app, reply),
            Err(error) => app.fail(error.message),
        };
        self.push(Effect::Ask(query, Box::new(then)));
    }
}

/// Asks the engine, and takes the reply of the same name apart: `ask!(outbox, Skills, |app, skills| …)`.
macro_rules! ask {
    ($outbox:expr, $name:ident $({ $($fields:tt)* })?, |$app:ident, $value:pat_param| $then:expr) => {
        $outbox.ask(ports::Query::$name $({ $($fields)* })?, move |$app, reply| {
            if let ports::Reply::$name($value) = reply {
                $then
            }
        })
    };
}
pub(crate) use ask;
