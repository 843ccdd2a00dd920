//! Loads earlier history as the reader nears it.

use super::App;
use crate::outbox::{Then, ask};

#[derive(Default)]
pub struct Paging {
    is_waiting: bool,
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
        let is_wanted = self.paging.when_whole.is_some() || self.view.is_near_start(&self.transcript);
        if is_wanted && !std::mem::replace(&mut self.paging.is_waiting, true) {
            let session = self.status.session.clone();
            ask!(self.outbox, History { before }, |app, page| {
                if app.status.session == session && app.transcript.earlier() == Some(before) {
                    app.paging.is_waiting = false;
                    app.transcript.prepend(page);
                    app.load_earlier();
                }
            });
        }
    }
}
