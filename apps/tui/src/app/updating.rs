//! `/update`: waits for rest, installs, waits for rest again, and has the program start anew.

use ports::wire::VERSION;
use ports::{Command, UpdateState};

use super::App;
use crate::outbox::Effect;

#[derive(Default, PartialEq)]
pub enum Update {
    #[default]
    None,
    Wanted,
    /// With cargo's last line.
    Installing(String),
    Installed,
}

pub fn begin(app: &mut App) {
    match app.hosting {
        wiring::Hosting::Attached { host: Some(_) } => app.hint = Some("run `magi update` on that machine".to_owned()),
        _ if app.update == Update::None => {
            app.update = Update::Wanted;
            app.advance_update();
        }
        _ => {}
    }
}

impl Update {
    pub fn label(&self) -> Option<String> {
        match self {
            Self::None => None,
            Self::Wanted => Some("the update starts after this turn".to_owned()),
            Self::Installing(line) => Some(format!("updating: {}", present::safe_line(line.trim()))),
            Self::Installed => Some("updated; magi restarts after this turn".to_owned()),
        }
    }
}

impl App {
    /// After a restart.
    pub fn come_back(&mut self, draft: &str) {
        self.composer.give_back(draft);
        self.hint = Some(format!("restarted as magi {VERSION}"));
    }

    pub(super) fn hear_of_update(&mut self, state: &UpdateState) {
        // Another client of the session may have asked for it.
        if self.update == Update::None {
            return;
        }
        self.update = Update::None;
        match state {
            UpdateState::Installing { line } => self.update = Update::Installing(line.clone()),
            UpdateState::Installed { .. } => self.update = Update::Installed,
            UpdateState::Current | UpdateState::Available { .. } => self.inform("magi is up to date."),
            UpdateState::ByHand { advice } => self.inform(advice.clone()),
            UpdateState::Failed { cause } => self.fail(format!("magi is not updated: {cause}")),
        }
    }

    pub(super) fn advance_update(&mut self) {
        match self.update {
            _ if !self.activity.is_at_rest() => {}
            Update::Wanted => {
                self.update = Update::Installing("looking for a newer version".to_owned());
                self.outbox.try_send(Command::Update, |app, sent| {
                    sent.unwrap_or_else(|error| app.hear_of_update(&UpdateState::Failed { cause: error.message }))
                });
            }
            Update::Installed => {
                self.restart = Some(Restart::Updated);
                self.outbox.push(Effect::Quit(Ok(())));
            }
            Update::None | Update::Installing(_) => {}
        }
    }
}

/// Why the program is to start anew.
#[derive(Clone, Copy, PartialEq)]
pub enum Restart {
    Updated,
    WithDaemon,
}
