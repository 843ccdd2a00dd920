//! `magi update` and `magi doctor`.

use std::io::{self, IsTerminal};

use futures::StreamExt;
use ports::wire::VERSION;
use ports::{Command, Engine, EngineError, Event, Finding, Health, Launch, UpdateState};
use wiring::{StopSignals, daemon};

use crate::failure::Failure;
use crate::output::{note, print, print_json};
use crate::questions::ask;

pub async fn update(launch: Launch, only_check: bool) -> Result<(), Failure> {
    let engine = wiring::local_engine(launch.clone());
    match if only_check { ask!(engine, Update) } else { install(&*engine).await? } {
        UpdateState::Available { name } => {
            Ok(print(format_args!("A newer magi is out, {name}. `magi update` installs it."))?)
        }
        UpdateState::ByHand { advice } if only_check => Ok(print(advice)?),
        UpdateState::ByHand { advice: cause } | UpdateState::Failed { cause } => Err(EngineError::failed(cause).into()),
        UpdateState::Installed { version } => {
            print(format_args!("Installed magi {version}."))?;
            if daemon::request_restart(&launch).await? {
                note("The daemon restarts as soon as it is idle.");
            }
            Ok(())
        }
        UpdateState::Current | UpdateState::Installing { .. } => {
            Ok(print(format_args!("magi {VERSION} is up to date."))?)
        }
    }
}

async fn install(engine: &dyn Engine) -> Result<UpdateState, Failure> {
    let (mut events, mut signals, mut is_interrupted) =
        (engine.subscribe().await?.events, StopSignals::listen()?, false);
    engine.send(Command::Update).await?;
    loop {
        tokio::select! {
            Some(numbered) = events.next() => match numbered.event {
                Event::Update(UpdateState::Installing { line }) => note(line),
                Event::Update(UpdateState::Failed { .. }) if is_interrupted => return Err(Failure::Interrupted),
                Event::Update(state) => return Ok(state),
                _ => {}
            },
            () = signals.next() => {
                is_interrupted = true;
                engine.send(Command::Close).await?;
            }
        }
    }
}

pub async fn doctor(launch: Launch, json: bool) -> Result<(), Failure> {
    let engine = wiring::local_engine(launch.clone());
    let mut findings = ask!(engine, Doctor);
    engine.send(Command::Close).await?;
    findings.extend([of_daemon(&launch).await, of_terminal(&launch)]);
    if json {
        print_json(&findings)?;
    } else {
        findings.iter().try_for_each(show)?;
    }
    match findings.iter().filter(|finding| finding.health == Health::Failure).count() {
        0 => Ok(()),
        failures => Err(EngineError::failed(format!("{} failed", present::count(failures, "check"))).into()),
    }
}

fn show(Finding { topic, health, detail, fix }: &Finding) -> io::Result<()> {
    let mark = match health {
        Health::Ok => "ok",
        Health::Warning => "note",
        Health::Failure => "FAIL",
    };
    print(format_args!("{mark:4}  {topic:8}  {detail}"))?;
    if fix.is_empty() { Ok(()) } else { print(format_args!("{:16}fix: {fix}", "")) }
}

async fn of_daemon(launch: &Launch) -> Finding {
    let (restart, kill) = ("magi daemon stop", "End the process `magi daemon run`; the next use starts a new one");
    match daemon::greet(launch).await {
        Ok(None) => Finding::fine("daemon", "it is not running, and starts when it is needed"),
        Ok(Some(welcome)) if welcome.version == VERSION => {
            Finding::fine("daemon", format!("it runs as process {}", welcome.process))
        }
        Ok(Some(welcome)) => {
            Finding::failure("daemon", format!("it is magi {}, and this is {VERSION}", welcome.version), restart)
        }
        Err(error) => Finding::failure("daemon", error.message, kill),
    }
}

fn of_terminal(launch: &Launch) -> Finding {
    let variable = |name| launch.environment.get(name);
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or("C");
    let size = rustix::termios::tcgetwinsize(io::stdin()).map_or_default(|size| (size.ws_col, size.ws_row));
    let warning = |detail: &str, fix| Finding::warning("terminal", detail, fix);
    match variable("TERM").unwrap_or("unset") {
        _ if !io::stdin().is_terminal() => {
            warning("there is none here, so only the commands work", "Run `magi` in a terminal")
        }
        "dumb" => {
            Finding::failure("terminal", "TERM is dumb, so the interface does not start", "export TERM=xterm-256color")
        }
        _ if !locale.to_lowercase().replace('-', "").contains("utf8") => {
            warning(&format!("the locale is {locale}, and the interface draws in UTF-8"), "export LANG=C.UTF-8")
        }
        term => Finding::fine("terminal", format!("{term}, {}x{}", size.0, size.1)),
    }
}
