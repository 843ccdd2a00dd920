//! The cargo install that this executable came from.

use std::any::Any;
use std::path::PathBuf;

use async_trait::async_trait;
use futures::channel::mpsc::UnboundedSender;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Dropping a future ends every process that it started.
#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait Installer: Send + Sync {
    /// What cargo's record beside the executable says of it. Blocks.
    fn installed(&self) -> Option<Installed>;

    /// Whether the executable's path now holds another file than the one that runs.
    fn is_replaced(&self) -> bool;

    /// Every version in a sparse index, at most 4 MiB of them.
    async fn releases(&self, index: &str, package: &str) -> Result<Vec<Release>, String>;

    /// The commit that a branch is at, or with none the default branch.
    async fn commit(&self, url: &str, branch: &Option<String>) -> Result<String, String>;

    /// The version of the compiler that an install would use.
    async fn rust_version(&self) -> Option<String>;

    /// Keeps other updates out until it is dropped or its holder dies, and clears what the last one left.
    fn reserve(&self, installed: &Installed) -> Result<Box<dyn Any + Send>, String>;

    /// Runs `cargo install`. Each line that it prints goes to `progress`, and the error holds the telling ones.
    async fn install(
        &self,
        order: &Order,
        target: Destination,
        progress: UnboundedSender<String>,
    ) -> Result<Built, String>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Installed {
    pub package: String,
    pub version: String,
    pub source: Source,
    /// The folder above `bin`.
    pub root: PathBuf,
    /// What followed `--version`.
    pub requirement: Option<String>,
    /// The flags that chose its features, profile and target.
    pub build_flags: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Source {
    CratesIo,
    /// Another registry, by the address of its sparse index.
    Sparse(String),
    /// `pin` is a tag or a revision.
    Git {
        url: String,
        branch: Option<String>,
        pin: Option<String>,
        commit: String,
    },
    Path(PathBuf),
    /// Such as a registry whose index is a git repository.
    #[default]
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    pub version: String,
    pub is_yanked: bool,
    pub rust_version: Option<String>,
}

/// The same install again, at another version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    pub like: Installed,
    pub requirement: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A scratch root, where the new executable can be tried.
    Trial,
    /// The real root. It takes what the trial fetched and built.
    Real,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {
    /// By cargo's record.
    pub version: String,
    /// What the executable says to `--version`, or why it does not run.
    pub answer: Result<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum UpdateState {
    /// Nothing newer can be installed.
    Current,
    Available {
        name: String,
    },
    /// This install is not one that magi updates.
    ByHand {
        advice: String,
    },
    /// A line of cargo's.
    Installing {
        line: String,
    },
    Installed {
        version: String,
    },
    Failed {
        cause: String,
    },
}
