//! The command line. It parses, routes and prints; every decision is the engine's.

mod arguments;
mod failure;
mod inspect;
mod mcp;
mod output;
mod questions;
mod reopen;
mod review;
mod run;
mod service;
mod sessions;
mod setup;
mod upkeep;

use std::process::ExitCode;

use ports::Flags;
use wiring::Start;

use arguments::{Arguments, DaemonCommand, Subcommand};
use failure::Failure;
pub use reopen::arguments as reopening_arguments;

/// What the command line asks for.
pub enum Invocation {
    Command(Command),
    Screen(Start),
    Daemon { is_detached: bool },
    Stdio,
    Proxy,
    Acp,
}

pub struct Command {
    subcommand: Subcommand,
    flags: Flags,
}

/// Exits by itself on wrong usage, `--help` and `--version`.
pub fn parse() -> Invocation {
    let (Arguments { prompt, mut session, daemon, root, subcommand }, handover) = arguments::parse();
    let restarted = handover.restarted.then(|| wiring::Restarted::taking(handover.draft.as_deref()));
    let prompt = prompt.or_else(|| session.swallowed_prompt());
    let flags = Flags { root, ..session.flags() };
    match subcommand {
        None => Invocation::Screen(Start::Session {
            flags,
            session: session.choice(),
            prompt,
            on_daemon: daemon,
            restarted,
        }),
        Some(Subcommand::Attach { id, ssh, json: false }) if id.is_some() || output::is_interactive() => {
            Invocation::Screen(Start::Attach { id, host: ssh, restarted })
        }
        Some(Subcommand::Daemon(DaemonCommand::Run { detached })) => Invocation::Daemon { is_detached: detached },
        Some(Subcommand::Daemon(DaemonCommand::Proxy)) => Invocation::Proxy,
        Some(Subcommand::Serve { stdio: true, .. }) => Invocation::Stdio,
        Some(Subcommand::Acp) => Invocation::Acp,
        Some(Subcommand::Demo { json: false }) if output::is_interactive() => Invocation::Screen(Start::Demo),
        Some(subcommand) => Invocation::Command(Command { subcommand, flags }),
    }
}

pub fn run(command: Command) -> ExitCode {
    wiring::block_on(route(command)).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

async fn route(Command { subcommand, flags }: Command) -> Result<(), Failure> {
    let launch = || wiring::launch(flags.clone());
    let engine = || launch().map(wiring::local_engine);
    match subcommand {
        Subcommand::Daemon(DaemonCommand::Start) => service::start(launch()?).await,
        Subcommand::Daemon(DaemonCommand::Stop { force }) => service::stop(launch()?, force).await,
        Subcommand::Daemon(DaemonCommand::Status { json }) => service::status(launch()?, json).await,
        Subcommand::Attach { id, ssh, json } => {
            let engine = wiring::daemon::attach(ssh.as_deref()).await?;
            match id {
                Some(id) => service::follow(&*engine, id).await,
                None => service::list(&*engine, json).await,
            }
        }
        Subcommand::Serve { .. } => Ok(output::print(format_args!("{:#}", ports::wire::schema()))?),
        Subcommand::Daemon(DaemonCommand::Run { .. } | DaemonCommand::Proxy) | Subcommand::Acp => {
            unreachable!("`parse` hands these to another frontend")
        }
        Subcommand::Run(arguments) => run::run(arguments, flags.root).await,
        Subcommand::Demo { json } => run::demo(json).await,
        Subcommand::Context { full, json } => inspect::context(&*engine()?, full, json).await,
        Subcommand::Skills { json } => inspect::skills(&*engine()?, json).await,
        Subcommand::Models { provider, json } => inspect::models(&*engine()?, provider, json).await,
        Subcommand::Update { check } => upkeep::update(launch()?, check).await,
        Subcommand::Doctor { json } => upkeep::doctor(launch()?, json).await,
        Subcommand::Completions { shell } => Ok(output::print(arguments::completions(shell).trim_end())?),
        Subcommand::Mcp(command) => mcp::run(&*engine()?, command).await,
        Subcommand::Sessions(command) => sessions::run(&*engine()?, command).await,
        Subcommand::Review(command) => review::review(&*engine()?, command).await,
        Subcommand::Rewind(arguments) => review::rewind(&*engine()?, arguments).await,
        Subcommand::Login(arguments) => setup::login(&*engine()?, arguments).await,
        Subcommand::Trust(arguments) => setup::trust(&*engine()?, arguments).await,
    }
}
