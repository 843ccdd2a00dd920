//! magi, a terminal coding agent.

use std::process::ExitCode;

/// Runs the frontend that the command line asks for.
pub fn main() -> ExitCode {
    match cli::parse() {
        cli::Invocation::Command(command) => cli::run(command),
        cli::Invocation::Screen(_) => {
            eprintln!("magi: use `magi run PROMPT`");
            ExitCode::from(2)
        }
    }
}
