//! Loads earlier history as the reader nears it.

use ports::{EngineError, Query, Reply};

use super::App;
use crate::outbox::{Effect, Then};

#[derive(Default)]
pub struct Paging {
    is_waiting: bool,
    has_failed: bool,
    /// What to do once all of it is there.
    when_whole: Option<Then<()>>,
}

impl App {
    pub fn with_whole_history(&mut self, then: impl FnOnce(&mut Self) + 'static) {
        self.paging.when_whole = Some(Box::new(|app, ()| then(app)));
        self.load_earlier();
    }

    pub(super) fn load_earlier(&mut self) {
        let Some(before) = self.transcript.earlier() else {
            return self.paging.when_whole.take().into_iter().for_each(|then| then(self, ()));
        };
        let is_wanted =
            self.paging.when_whole.is_some() || (!self.paging.has_failed && self.view.is_near_start(&self.transcript));
        if is_wanted && !std::mem::replace(&mut self.paging.is_waiting, true) {
            let session = self.status.session.clone();
            let then = move |app: &mut App, reply: Result<Reply, EngineError>| match reply {
                _ if app.status.session != session || app.transcript.earlier() != Some(before) => {}
                Ok(Reply::History(page)) => {
                    app.paging.is_waiting = false;
                    app.transcript.prepend(page);
                    app.load_earlier();
                }
                other => {
                    // Only a key tries again, or each frame would.
                    app.paging = Paging { has_failed: true, ..Paging::default() };
                    other.err().into_iter().for_each(|error| app.fail(error.message));
                }
            };
            self.outbox.push(Effect::Ask(Query::History { before }, Box::new(then)));
        }
    }
}
