//! What the operating system is to keep a command from. The domain draws the fence, and the shell builds it.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Everything is readable and nothing writable, apart from a private temp folder and what is listed here.
/// Paths are resolved, and need not exist. Where they nest, the innermost counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fence {
    pub writable: Vec<PathBuf>,
    /// Read-only and immovable, though inside a writable folder.
    pub protected: Vec<PathBuf>,
    /// Not even readable.
    pub hidden: Vec<PathBuf>,
    /// Readable, though inside a hidden folder or `/tmp`.
    pub shown: Vec<PathBuf>,
    /// Writable for a command that has the network.
    pub caches: Vec<PathBuf>,
    /// Where sockets live. They are hidden if the kernel has no other way to guard them.
    pub sockets: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confinement {
    pub fence: Arc<Fence>,
    pub has_network: bool,
}

/// How much of a fence this machine can build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SandboxLevel {
    Namespaces,
    /// No `protected` paths, no private `/tmp` and no loopback.
    Landlock,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sandbox {
    pub level: SandboxLevel,
    /// Why it is not the strongest.
    pub obstacle: String,
}
