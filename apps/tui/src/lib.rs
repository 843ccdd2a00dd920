//! The full-screen interface. It only sends commands and draws events.
//!
//! `event_loop` does all the waiting. `app` routes input and events to the parts: `view`, `composer` and `dialog`.

mod activity;
mod app;
mod calls;
mod clock;
mod composer;
mod dialog;
mod editor;
mod event_loop;
mod fuzzy;
mod keys;
mod menu;
mod outbox;
mod plan;
mod review;
mod session;
mod status;
mod summary;
mod terminal;
#[cfg(test)]
mod testing;
mod text;
mod view;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

use ports::{EngineError, Flags, Query, Reply, SessionChoice};
use present::{exit_code, safe};
use wiring::{Demo, Hosting, Reopening, Start};

use session::{Farewell, Screen};

const DEMO_PACE: Duration = Duration::from_millis(45);
const NO_TERMINAL: &str = "the full-screen interface needs a terminal; in a script, use `magi run PROMPT`";

enum Ending {
    /// What is to stay in the terminal.
    Words(String),
    Restart(Box<Reopening>),
}

/// `command_line` gives the arguments that open the interface again, after an update.
pub fn run(start: Start, command_line: fn(&Reopening) -> Vec<OsString>) -> ExitCode {
    // A message printed on the other screen would vanish with it.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}");
        PANIC.lock().into_iter().for_each(|mut last| *last = panic.to_string());
    }));
    let crashed = |_| {
        Err(EngineError::failed(format!(
            "a bug ended magi; `magi --continue` carries on. It {}",
            PANIC.lock().map_or_default(|last| last.clone())
        )))
    };
    let ended = std::panic::catch_unwind(|| wiring::block_on(show(start))).unwrap_or_else(crashed);
    let ended = ended.and_then(|ending| match ending {
        Ending::Words(words) => Ok(words),
        Ending::Restart(reopening) => {
            let error = wiring::restart(command_line(&reopening), &reopening.draft);
            Err(EngineError::failed(format!("the restart failed: {error}. `magi --continue` carries on")))
        }
    });
    match ended {
        Ok(farewell) => {
            let _ = io::stdout().write_all(safe(&farewell).as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "magi: {}", safe(&error.message));
            exit_code(error.kind)
        }
    }
}

async fn show(start: Start) -> Result<Ending, EngineError> {
    let (stdin, stdout) = (io::stdin(), io::stdout());
    if !stdin.is_terminal() || !stdout.is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return Err(EngineError::usage(NO_TERMINAL));
    }
    let own = |handle: &dyn AsFd| handle.as_fd().try_clone_to_owned().map(File::from).map_err(session::failed);
    let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let screen = Screen { input: own(&stdin)?, output: own(&stdout)?, has_colour };
    match start {
        Start::Session { flags, session, prompt, on_daemon, restarted } => {
            let launch = wiring::launch(Flags { is_attended: true, ..flags.clone() })?;
            let local = wiring::local_engine(launch.clone());
            let on_daemon = on_daemon || local.query(Query::PrefersDaemon).await? == Reply::PrefersDaemon(true);
            let engine = if on_daemon { wiring::daemon::engine(launch).await? } else { local };
            let shown = screen.show(engine, restarted, |app| {
                app.hosting = if on_daemon { Hosting::Daemon } else { Hosting::InProcess };
                app.start(session, prompt);
            });
            conclude(shown.await?, flags).await
        }
        Start::Attach { id, host, restarted } => {
            let shown = screen.show(wiring::daemon::attach(host.as_deref()).await?, restarted, |app| {
                app.hosting = Hosting::Attached { host };
                match id {
                    Some(id) => app.start(SessionChoice::Id(id), None),
                    None => app.choose_live_session(),
                }
            });
            conclude(shown.await?, Flags::default()).await
        }
        Start::Demo => {
            let demo = Demo::new(DEMO_PACE)?;
            let shown = screen.show(demo.engine.clone(), None, |app| {
                app.inform(Demo::LABEL);
                app.start(SessionChoice::New, Some(Demo::PROMPT.to_owned()));
            });
            shown.await.map(|_| {
                Ending::Words("That was a replay. For real work, run `magi` in a project of yours.\n".to_owned())
            })
        }
    }
}

async fn conclude(farewell: Farewell, flags: Flags) -> Result<Ending, EngineError> {
    let launch = || wiring::launch(Flags::default());
    match (farewell.restart, &farewell.hosting) {
        (None, _) => return Ok(Ending::Words(farewell.words(&flags))),
        // A daemon that cannot be asked says so to its next client.
        (Some(app::Restart::Updated), _) => _ = wiring::daemon::request_restart(&launch()?).await,
        (Some(app::Restart::WithDaemon), Hosting::Attached { host: Some(_) }) => {}
        (Some(app::Restart::WithDaemon), _) => wiring::daemon::await_return(&launch()?).await,
    }
    Ok(Ending::Restart(Box::new(farewell.reopening(flags))))
}
