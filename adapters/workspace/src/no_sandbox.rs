//! Takes the place of `sandbox` on systems that have none yet.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use ports::{Fence, SandboxLevel, ShellCommand};

pub enum Holder {}
pub enum Confined {}

pub fn run_if_holder(_: impl Iterator<Item = OsString>) -> Option<ExitCode> {
    None
}

impl Holder {
    pub fn start(_: SandboxLevel, _: &Fence, _: &Path) -> io::Result<Self> {
        Err(io::Error::other("magi has none for this system"))
    }

    pub async fn run(&self, _: &Path, _: &ShellCommand, _: [std::os::fd::OwnedFd; 3]) -> io::Result<Confined> {
        match *self {}
    }

    pub fn is_alive(&self) -> bool {
        match *self {}
    }
}

impl Confined {
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        match *self {}
    }
}
