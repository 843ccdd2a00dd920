use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use futures::channel::mpsc::UnboundedSender;
use futures::stream::BoxStream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Confinement, Environment, Fence, Sandbox};

/// Runs commands with no terminal. What they leave running ends when the shell is dropped.
#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait Shell: Send + Sync {
    /// It gets no input, and both of its outputs come as one.
    async fn start(&self, command: ShellCommand) -> io::Result<ShellStream>;

    /// It reads what is sent, and its two outputs are kept apart.
    async fn converse(&self, command: ShellCommand) -> io::Result<Pipes>;

    /// Tries to build the fence, to learn how much of it holds here. Later calls give the same answer.
    async fn sandbox(&self, fence: Arc<Fence>) -> Sandbox;

    /// The folder that confined commands have for temporary files.
    fn temp_folder(&self) -> io::Result<PathBuf>;

    /// Ends what commands have left running, and removes the temp folder.
    fn close(&self);

    /// A new private file for output that is too long to keep in memory. The oldest go, until the rest fit the quota.
    fn save_output(&self, kept: Quota) -> io::Result<SavedOutput>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCommand {
    pub script: String,
    pub folder: PathBuf,
    /// The whole environment: nothing is inherited.
    pub environment: Environment,
    /// If this cannot be met, the command does not run.
    pub confinement: Option<Confinement>,
}

/// Output, then one `Exited` as soon as the shell itself has ended. Dropping it sooner kills the process group.
pub type ShellStream = BoxStream<'static, ShellEvent>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShellEvent {
    Output(Vec<u8>),
    /// Standard error, where it is kept apart.
    Complaint(Vec<u8>),
    Exited(Exit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    Interrupted,
}

pub struct Pipes {
    /// The input ends when the last sender is dropped.
    pub input: UnboundedSender<Vec<u8>>,
    pub events: ShellStream,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub files: usize,
    pub bytes: u64,
}

pub struct SavedOutput {
    pub path: PathBuf,
    pub file: Box<dyn Write + Send>,
}
