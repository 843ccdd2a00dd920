//! `magi login` and `magi trust`.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use ports::{Command, Credential, Engine, Secret};
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use wiring::StopSignals;

use crate::arguments::{LoginArguments, TrustArguments};
use crate::failure::Failure;
use crate::output::{note, print};
use crate::questions::ask;

const ANSWER_PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);

pub async fn login(engine: &dyn Engine, arguments: LoginArguments) -> Result<(), Failure> {
    let LoginArguments { provider, command, base_url } = arguments;
    let known = ask!(engine, Providers);
    let names = known.iter().map(|provider| provider.name.as_str()).collect::<Vec<_>>().join(", ");
    let provider = match provider {
        Some(provider) => provider,
        None if io::stdin().is_terminal() => answer(&format!("Provider ({names}): ")).await?,
        None => return Err(Failure::usage(format!("name a provider: {names}"))),
    };
    // With nothing to store, this only checks the name, before the user goes to fetch a key.
    engine.send(Command::Login { provider: provider.clone(), base_url: base_url.clone(), credential: None }).await?;
    let credential = match command {
        Some(command) => Credential::Command(command),
        None => match hidden_answer(&format!("Key for {provider} (not shown): ")).await? {
            key if key.is_empty() && base_url.is_some() => {
                note(format_args!("Saved the address of {provider}."));
                return Ok(());
            }
            key if key.is_empty() => return Err(Failure::usage("no key was given on stdin")),
            key => Credential::Key(Secret::new(key)),
        },
    };
    engine.send(Command::Login { provider: provider.clone(), base_url: None, credential: Some(credential) }).await?;
    note(format_args!("Stored. `magi models {provider}` shows what it offers."));
    Ok(())
}

pub async fn trust(engine: &dyn Engine, arguments: TrustArguments) -> Result<(), Failure> {
    if arguments.revoke {
        engine.send(Command::Trust { text: None }).await?;
        note("This project's settings no longer apply.");
        return Ok(());
    }
    let Some(report) = ask!(engine, Trust) else {
        note("This project has no settings of its own to trust.");
        return Ok(());
    };
    print(format_args!("{}:\n{}", report.path.display(), report.text.trim_end()))?;
    // In a script, running the command is the consent, unless an answer is piped in.
    let has_answer = || {
        crate::run::speaks_within(ANSWER_PATIENCE)
            && rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0)
    };
    let must_ask = !report.trusted && !arguments.yes && (io::stdin().is_terminal() || has_answer());
    if must_ask
        && !answer("Settings can run programs and redirect your keys. Trust these? [y/N] ")
            .await?
            .starts_with(['y', 'Y'])
    {
        return Err(ports::EngineError::failed("not trusted").into());
    }
    engine.send(Command::Trust { text: Some(report.text) }).await?;
    note("Trusted, until they change.");
    Ok(())
}

/// The first line of stdin that is not empty, or what the user types.
async fn answer(question: &str) -> Result<String, Failure> {
    let (mut signals, is_typed) = (StopSignals::listen()?, io::stdin().is_terminal());
    if is_typed {
        io::stderr().write_all(question.as_bytes())?;
    }
    let reading = tokio::task::spawn_blocking(move || {
        let mut input = io::stdin().lock().take(Credential::MAX_KEY_BYTES as u64 + 1);
        let mut lines = input.by_ref().lines().map(|line| Ok(line?.trim_start_matches('\u{feff}').trim().to_owned()));
        let line = lines.find(|line: &io::Result<String>| is_typed || !line.as_ref().is_ok_and(String::is_empty));
        if input.limit() == 0 {
            Err(io::Error::other("the line is over the limit of 16 KiB"))
        } else {
            line.transpose()
        }
    });
    tokio::select! {
        line = reading => Ok(line.map_err(io::Error::other)??.unwrap_or_default()),
        () = signals.next() => Err(Failure::Interrupted),
    }
}

async fn hidden_answer(question: &str) -> Result<String, Failure> {
    let Ok(usual) = tcgetattr(io::stdin()) else { return answer(question).await };
    let mut hidden = usual.clone();
    hidden.local_modes = (hidden.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
    tcsetattr(io::stdin(), OptionalActions::Now, &hidden).map_err(io::Error::from)?;
    let line = answer(question).await;
    tcsetattr(io::stdin(), OptionalActions::Now, &usual).map_err(io::Error::from)?;
    line
}
