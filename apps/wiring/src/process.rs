//! The edge of the process: the one place that reads its folder, environment and signals.

use std::io;
use std::process::{Command, Stdio};

use ports::{EngineError, Environment, Flags, Launch};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::trace;

/// The sandbox runs this executable again as its helper. `main` must call this first, and exit if it gives a status.
pub fn run_if_helper() -> Option<std::process::ExitCode> {
    workspace::run_if_holder(std::env::args_os())
}

/// Describes this process, and sends its tracing to the log file.
pub fn launch(flags: Flags) -> Result<Launch, EngineError> {
    let folder = std::env::current_dir().map_err(|error| EngineError::usage(format!("the current folder: {error}")))?;
    let environment: Environment = std::env::vars_os().collect();
    let home = match environment.get("MC_HOME") {
        Some(home) => folder.join(home),
        None => std::env::home_dir().ok_or_else(|| EngineError::usage("set HOME or MC_HOME"))?.join(".magi"),
    };
    // Our environment holds keys. This closes it, and our memory, to the user's other processes.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    crate::restart::executable();
    trace::start(&home, &environment);
    Ok(Launch { folder, home, environment, flags })
}

/// Runs `work` on this thread. An agent waits far more than it computes, and one thread starts quickest.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("the system gives a runtime");
    let result = runtime.block_on(async {
        let _file_too_large = survive_full_files();
        work.await
    });
    // A search that was interrupted may still be stuck on a slow disk.
    runtime.shutdown_background();
    result
}

/// With a handler, a file size limit fails the write as a full disk does, and does not kill the process.
pub fn survive_full_files() -> io::Result<Signal> {
    signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))
}

/// Opens a web page in the user's browser, if there is one. A server chose the address, so no other scheme is opened.
pub fn browse(url: &str) {
    let usual = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let mut command = Command::new(std::env::var_os("BROWSER").unwrap_or(usual.into()));
    if url.starts_with("https://") || url.starts_with("http://") {
        let _ = command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

/// The signals that ask a process to end.
pub struct StopSignals([Signal; 3]);

impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }
}
