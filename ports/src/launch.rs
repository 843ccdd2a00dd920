use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effort, McpServer, Mode, ModelId};

/// Where and how a session was started. Nothing below an app's entry reads the process's own state.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The starting folder, absolute.
    pub folder: PathBuf,
    /// `$MC_HOME`, absolute.
    pub home: PathBuf,
    pub environment: Environment,
    pub flags: Flags,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Flags {
    pub root: Option<PathBuf>,
    pub model: Option<ModelId>,
    pub effort: Option<Effort>,
    pub permissions: Option<Mode>,
    /// More rules that allow.
    pub allow: Vec<String>,
    /// Someone is there to answer approvals. Without, what needs one is refused.
    pub is_attended: bool,
    pub max_steps: Option<NonZeroU32>,
    /// Of one turn.
    pub max_cost_usd: Option<f64>,
    /// Work in the git worktree of this name, which is made if need be. An empty name gets a new one.
    pub worktree: Option<String>,
    /// Beside those of the settings.
    pub mcp_servers: BTreeMap<String, McpServer>,
}

/// Environment variables. They hold keys, so `Debug` shows none of them.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl Environment {
    /// The value of `name`. An empty one counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    pub fn user_home(&self) -> Option<&Path> {
        self.get("HOME").map(Path::new)
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.insert(name.into(), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(OsStr::new(name));
    }

    pub fn retain(&mut self, keeps: impl Fn(&str, &str) -> bool) {
        self.0.retain(|name, value| keeps(&name.to_string_lossy(), &value.to_string_lossy()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Environment({} variables)", self.0.len())
    }
}
