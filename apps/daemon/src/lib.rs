//! The frontends that run a service: the daemon, the same protocol on stdio, and the Agent Client Protocol.

mod acp;

use std::io::{self, Write};
use std::process::ExitCode;

use ports::{EngineError, Flags, Launch};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wiring::PersistentService;
use wiring::daemon::{READY, connect_or_start, failed};

/// Each session holds several handles, and the usual limit is 1,024.
const WANTED_HANDLES: u64 = 16_384;

pub enum Serve {
    /// A detached one was started by a client, which waits for its first line.
    Socket {
        is_detached: bool,
    },
    Stdio,
    /// Joins stdio to this machine's daemon, for a client that comes through `ssh`.
    Proxy,
    Acp,
}

pub fn run(serve: Serve) -> ExitCode {
    let is_detached = matches!(serve, Serve::Socket { is_detached: true });
    let served = wiring::launch(Flags { is_attended: true, ..Flags::default() }).and_then(|launch| match serve {
        Serve::Socket { is_detached } => socket(launch, is_detached).map_err(failed),
        Serve::Stdio => PersistentService::start(launch).and_then(|service| service.serve_stdio()).map_err(failed),
        Serve::Proxy => wiring::block_on(proxy(&launch)).map_err(failed),
        Serve::Acp => wiring::block_on(acp::serve(launch)).map_err(|error| EngineError::failed(error.to_string())),
    });
    let Err(error) = served else { return ExitCode::SUCCESS };
    let _ = if is_detached {
        writeln!(io::stdout(), "{error}")
    } else {
        writeln!(io::stderr(), "magi: {}", present::safe(&error.message))
    };
    ExitCode::FAILURE
}

fn socket(launch: Launch, is_detached: bool) -> io::Result<()> {
    if is_detached {
        rustix::process::setsid()?;
    }
    let limit = getrlimit(Resource::Nofile);
    let wanted = WANTED_HANDLES.min(limit.maximum.unwrap_or(u64::MAX));
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|current| current.max(wanted)), ..limit });
    let folder = launch.environment.user_home().map_or(launch.folder.clone(), Into::into);
    let service = PersistentService::start(Launch { folder, ..launch })?;
    service.serve_socket(move || {
        let _ = if is_detached {
            writeln!(io::stdout(), "{READY}")
        } else {
            writeln!(io::stderr(), "magi: the daemon is listening")
        };
    })?;
    let wants_restart = service.wants_restart();
    drop(service);
    // The process stays the same one, which is what systemd watches.
    if wants_restart { Err(wiring::restart(vec!["daemon".into(), "run".into()], "")) } else { Ok(()) }
}

async fn proxy(launch: &Launch) -> io::Result<()> {
    let mut daemon = connect_or_start(launch).await?;
    let ((mut from_daemon, mut to_daemon), mut stdin, mut stdout) =
        (daemon.split(), tokio::io::stdin(), tokio::io::stdout());
    tokio::select! {
        ended = tokio::io::copy(&mut stdin, &mut to_daemon) => ended.map(drop),
        ended = tokio::io::copy(&mut from_daemon, &mut stdout) => ended.map(drop),
    }
}
