//! magi, a terminal coding agent.

use std::process::ExitCode;

use cli::Invocation;

/// Runs the frontend that the command line asks for.
pub fn main() -> ExitCode {
    if let Some(status) = wiring::run_if_helper() {
        return status;
    }
    match cli::parse() {
        Invocation::Command(command) => cli::run(command),
        Invocation::Screen { flags, session, prompt } => tui::run(tui::Start::Session { flags, session, prompt }),
        Invocation::DemoScreen => tui::run(tui::Start::Demo),
    }
}
