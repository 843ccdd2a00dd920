//! The wiring that the frontends share. This is the only crate that knows both the domain and the adapters.

pub mod daemon;
mod demo;
mod engine;
mod process;
mod restart;
mod service;
mod start;
mod trace;

pub use demo::Demo;
pub use engine::{Hosting, local_engine};
pub use process::{StopSignals, block_on, browse, launch, run_if_helper};
pub use restart::{Reopening, Restarted, restart};
pub use service::{Connection, PersistentService};
pub use start::Start;
pub use support::bounded_lines;
pub use transport::{connection_lost, write_lines};
