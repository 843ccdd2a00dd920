//! Reaching a daemon: this machine's, which is started if need be, or another's through the user's own `ssh`.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use ports::wire::{Call, VERSION, Variables};
use ports::{Engine, EngineError, ErrorKind, Flags, Launch};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::time::{sleep, timeout};
use transport::{RemoteEngine, SocketFolder, Welcome};

const ANSWER_TIME: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(20);

/// What a daemon that was started in the background prints once it listens. Anything else is its error.
pub const READY: &str = "ready";

pub fn failed(error: io::Error) -> EngineError {
    EngineError::failed(format!("the daemon: {error}"))
}

/// A connection that has not said hello, or `None` if no daemon runs.
pub async fn find(launch: &Launch) -> Result<Option<RemoteEngine>, EngineError> {
    Ok(SocketFolder::new(&launch.home).connect().await.map_err(failed)?.map(remote))
}

/// `None` if no daemon runs.
pub async fn greet(launch: &Launch) -> Result<Option<Welcome>, EngineError> {
    let Some(engine) = find(launch).await? else { return Ok(None) };
    timeout(ANSWER_TIME, engine.hello()).await.map_err(|_| EngineError::failed("it does not answer"))?.map(Some)
}

/// Whether there was a daemon to ask.
pub async fn request_restart(launch: &Launch) -> Result<bool, EngineError> {
    let Some(engine) = find(launch).await? else { return Ok(false) };
    engine.call(Call::Restart).await?;
    await_return(launch).await;
    Ok(true)
}

/// Waits out the moment in which a restarting daemon does not listen, so that nobody starts a second.
pub async fn await_return(launch: &Launch) {
    let polling = async {
        while !matches!(greet(launch).await, Ok(Some(_)) | Err(EngineError { kind: ErrorKind::Protocol, .. })) {
            sleep(RETRY_PAUSE).await;
        }
    };
    let _ = timeout(ANSWER_TIME, polling).await;
}

pub async fn connect_or_start(launch: &Launch) -> io::Result<UnixStream> {
    let sockets = SocketFolder::new(&launch.home);
    if sockets.is_outdated() {
        // If it will not, the handshake says what to do.
        let _ = timeout(ANSWER_TIME, request_restart(launch)).await;
    }
    if let Some(stream) = sockets.connect().await? {
        return Ok(stream);
    }
    let _starting = sockets.starting()?;
    if sockets.connect().await?.is_none() {
        let mut command = Command::new(crate::restart::executable());
        command.args(["daemon", "run", "--detached"]).env("MC_HOME", &launch.home).current_dir("/");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let first_line = BufReader::new(child.stdout.take().expect("it is piped")).lines().next_line().await?;
        if first_line.as_deref() != Some(READY) {
            return Err(io::Error::other(first_line.unwrap_or_else(|| "it died as it started".to_owned())));
        }
    }
    sockets.connect().await?.ok_or_else(|| io::Error::other("it ended as soon as it had started"))
}

/// An engine in this machine's daemon, with the folder, environment and flags of this process.
pub async fn engine(launch: Launch) -> Result<Arc<dyn Engine>, EngineError> {
    let engine = remote(connect_or_start(&launch).await.map_err(failed)?);
    let text = |(name, value): (&std::ffi::OsString, &std::ffi::OsString)| {
        Some((name.to_str()?.to_owned(), value.to_str()?.to_owned()))
    };
    let environment = Some(Variables(launch.environment.iter().filter_map(text).collect()));
    begin(
        engine,
        Call::Launch { folder: Some(launch.folder), environment, flags: Flags { is_attended: true, ..launch.flags } },
    )
    .await
}

/// An engine for joining sessions that exist, here or on `host`.
pub async fn attach(host: Option<&str>) -> Result<Arc<dyn Engine>, EngineError> {
    match host {
        Some(host) => engine_over_ssh(host).await,
        None => engine(crate::launch(Flags::default())?).await,
    }
}

/// Nothing of this machine's environment is sent. `ssh` keeps the terminal until it has connected, to ask for a password.
async fn engine_over_ssh(host: &str) -> Result<Arc<dyn Engine>, EngineError> {
    let mut command = Command::new("ssh");
    // A command's shell often lacks the folder that cargo installs to.
    command.args(["-T", "--", host, r#"env PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin" magi daemon proxy"#]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| EngineError::failed(format!("ssh: {error}")))?;
    let (output, input) = child.stdout.take().zip(child.stdin.take()).expect("both are piped");
    let launch =
        Call::Launch { folder: None, environment: None, flags: Flags { is_attended: true, ..Flags::default() } };
    begin(RemoteEngine::new(output, input), launch)
        .await
        .map_err(|error| EngineError { message: format!("{host}: {error}"), ..error })
}

async fn begin(engine: RemoteEngine, launch: Call) -> Result<Arc<dyn Engine>, EngineError> {
    let Welcome { version, will_restart, .. } = engine.hello().await?;
    if version != VERSION && !will_restart {
        return Err(EngineError::failed(format!(
            "the daemon is magi {version}, and this is {VERSION}. End it with `magi daemon stop`; the next use starts a new one"
        )));
    }
    engine.call(launch).await?;
    Ok(Arc::new(engine))
}

pub fn remote(stream: UnixStream) -> RemoteEngine {
    let (reader, writer) = stream.into_split();
    RemoteEngine::new(reader, writer)
}
