//! Every rule and decision of magi. It does no I/O and needs no runtime: all of that comes in through [`Outside`].
//!
//! To follow a prompt, start at `service`, then read `turn`.

mod archive;
mod aside;
mod checkpoints;
mod compaction;
mod coordinator;
mod diagnostics;
mod diff;
mod history;
mod hooks;
mod hub;
mod instructions;
mod mcp;
mod measurement;
mod models;
mod outside;
mod permissions;
mod project;
mod prompt;
#[cfg(test)]
mod properties;
mod review;
mod secrets;
mod service;
mod session;
mod settings;
mod skills;
mod subagents;
mod summaries;
#[cfg(test)]
mod testing;
mod text;
mod titles;
mod tokens;
mod tools;
mod turn;
mod updates;

pub use coordinator::Coordinator;
pub use outside::Outside;
pub use service::SessionEngine;
pub use settings::settings_schema;
