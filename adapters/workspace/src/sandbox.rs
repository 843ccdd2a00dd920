//! Confines commands on Linux.
//!
//! The first confined command starts the **holder**: this same executable under another name, with an empty environment.
//! It builds the fence once and then starts each command. When its socket closes, for whatever reason, it ends them all.
//!
//! Landlock, seccomp, capabilities and the mount and network namespaces each belong to a thread. So the holder's main
//! thread keeps the right to mount, and commands are started from threads that have given everything up.

mod client;
mod holder;
mod kernel;
mod mounts;
mod namespaces;
mod plan;
mod processes;
mod request;
mod rights;
mod syscalls;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

pub use client::{Confined, Holder};
use plan::{Plan, Role};

/// What the holder has for a name, in place of `magi`.
const NAME: &str = "magi-sandbox";
const EXECUTABLE: &str = "/proc/self/exe";
/// The lines that it sends while it starts. Any other is an error.
const UNSHARED: &str = "unshared";
const READY: &str = "ready";

/// A program that embeds magi and never asks would run its own `main` again in the holder's place.
static CAN_BE_HOLDER: AtomicBool = AtomicBool::new(false);

/// Does the holder's work if that is what this process was started for.
pub fn run_if_holder(mut arguments: impl Iterator<Item = OsString>) -> Option<ExitCode> {
    CAN_BE_HOLDER.store(true, Ordering::Relaxed);
    arguments.next().filter(|name| name == NAME)?;
    let door = UnixStream::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let ended = Plan::from_arguments(arguments).and_then(|plan| match plan.role {
        Role::Unshare => namespaces::enter(&door, plan),
        Role::HoldInNamespaces | Role::HoldWithLandlock => holder::run(&door, plan),
    });
    let Err(error) = ended else { return Some(ExitCode::SUCCESS) };
    let _ = writeln!(&door, "{error}");
    Some(ExitCode::FAILURE)
}

/// Says which step an error belongs to.
fn step<T>(what: impl std::fmt::Display, result: Result<T, impl std::fmt::Display>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("{what}: {error}")))
}
