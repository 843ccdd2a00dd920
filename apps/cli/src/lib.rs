//! The command line. It parses, routes and prints; every decision is the engine's.

mod arguments;
mod failure;
mod inspect;
mod output;
mod review;
mod run;
mod sessions;
mod setup;

use std::process::ExitCode;

use clap::Parser;
use ports::{Flags, SessionChoice};

use arguments::{Arguments, Subcommand};
use failure::Failure;

/// What the command line asks for.
pub enum Invocation {
    Command(Command),
    /// The TUI is wanted.
    Screen {
        flags: Flags,
        session: SessionChoice,
        prompt: Option<String>,
    },
    DemoScreen,
}

pub struct Command {
    subcommand: Subcommand,
    flags: Flags,
}

/// Exits by itself on wrong usage, `--help` and `--version`.
pub fn parse() -> Invocation {
    let Arguments { prompt, session, root, subcommand } = Arguments::parse().checked();
    let flags = Flags { root, ..session.flags() };
    match subcommand {
        None => Invocation::Screen { flags, session: session.choice(), prompt },
        Some(Subcommand::Demo { json: false }) if output::is_interactive() => Invocation::DemoScreen,
        Some(subcommand) => Invocation::Command(Command { subcommand, flags }),
    }
}

pub fn run(command: Command) -> ExitCode {
    wiring::block_on(route(command)).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

async fn route(Command { subcommand, flags }: Command) -> Result<(), Failure> {
    let engine = || wiring::launch(flags.clone()).map(wiring::local_engine);
    match subcommand {
        Subcommand::Run(arguments) => run::run(arguments, flags.root).await,
        Subcommand::Demo { json } => run::demo(json).await,
        Subcommand::Context { full, json } => inspect::context(&*engine()?, full, json).await,
        Subcommand::Skills { json } => inspect::skills(&*engine()?, json).await,
        Subcommand::Models { provider, json } => inspect::models(&*engine()?, provider, json).await,
        Subcommand::Sessions(command) => sessions::run(&*engine()?, command).await,
        Subcommand::Review(command) => review::review(&*engine()?, command).await,
        Subcommand::Rewind(arguments) => review::rewind(&*engine()?, arguments).await,
        Subcommand::Login(arguments) => setup::login(&*engine()?, arguments).await,
        Subcommand::Trust(arguments) => setup::trust(&*engine()?, arguments).await,
    }
}
