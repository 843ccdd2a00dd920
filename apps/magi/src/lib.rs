//! magi, a terminal coding agent.
//!
//! Its one public API is [`PersistentService`], which runs sessions inside another program. It speaks the daemon's
//! protocol, as the types in [`wire`] and [`engine`].
//!
//! ```no_run
//! use magi_agent::engine::{Command, Entry, Event, SessionChoice};
//! use magi_agent::wire::{Call, Capabilities, Outbound, PROTOCOL, Request};
//!
//! fn main() -> Result<std::process::ExitCode, Box<dyn std::error::Error>> {
//!     // The sandbox runs this executable again as its helper. Without these lines there is no sandbox.
//!     if let Some(status) = magi_agent::run_if_helper() {
//!         return Ok(status);
//!     }
//!     let service = magi_agent::PersistentService::start(magi_agent::launch(Default::default())?)?;
//!     let mut client = service.connect(Capabilities { can_reconnect: false });
//!     let calls = [
//!         Call::Hello { protocol: PROTOCOL, client: None },
//!         Call::Subscribe,
//!         Call::Send { command: Command::Open { session: SessionChoice::New } },
//!         Call::Send { command: Command::Prompt { prompt: "Fix the build".into(), delivery: Default::default() } },
//!     ];
//!     for (id, call) in (1..).zip(calls) {
//!         client.send(Request { id, call });
//!     }
//!     while let Some(message) = client.receive() {
//!         match message {
//!             Outbound::Error { error, .. } => return Err(error.into()),
//!             Outbound::Event { event } if matches!(event.event, Event::Entry(Entry::TurnEnded { .. })) => break,
//!             other => println!("{other:?}"),
//!         }
//!     }
//!     Ok(std::process::ExitCode::SUCCESS)
//! }
//! ```

use std::process::ExitCode;

use cli::Invocation;
use daemon::Serve;
pub use ports::{self as engine, wire};
pub use wiring::{Connection, PersistentService, launch, run_if_helper};

/// Runs the frontend that the command line asks for.
#[doc(hidden)]
pub fn main() -> ExitCode {
    if let Some(status) = run_if_helper() {
        return status;
    }
    match cli::parse() {
        Invocation::Command(command) => cli::run(command),
        Invocation::Screen(start) => tui::run(start, cli::reopening_arguments),
        Invocation::Daemon { is_detached } => daemon::run(Serve::Socket { is_detached }),
        Invocation::Stdio => daemon::run(Serve::Stdio),
        Invocation::Proxy => daemon::run(Serve::Proxy),
        Invocation::Acp => daemon::run(Serve::Acp),
    }
}
