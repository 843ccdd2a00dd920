//! What the command line tells the full-screen interface.

use ports::{Flags, SessionChoice};

use crate::Restarted;

pub enum Start {
    Session {
        flags: Flags,
        session: SessionChoice,
        prompt: Option<String>,
        on_daemon: bool,
        restarted: Option<Restarted>,
    },
    Attach {
        id: Option<String>,
        host: Option<String>,
        restarted: Option<Restarted>,
    },
    Demo,
}
