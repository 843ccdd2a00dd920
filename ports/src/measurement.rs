//! What `magi sessions measure` reads and reports.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::StoreError;

/// Finds the logs of sessions and of their direct subagents. Every call blocks, and none follows a link.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait LogScanner: Send + Sync {
    fn discover(&self) -> Result<Discovery, StoreError>;
}

#[cfg_attr(feature = "mock", mockall::automock)]
pub trait FoundLog: Send {
    fn path(&self) -> PathBuf;

    /// In nanoseconds.
    fn modified(&self) -> i64;

    /// Unstable if it is not the very file that was found.
    fn open(&self) -> Result<Box<dyn OpenLog>, ScanFault>;
}

#[cfg_attr(feature = "mock", mockall::automock)]
pub trait OpenLog: Send {
    fn size(&self) -> u64;

    /// Unstable if it changed meanwhile.
    fn scan(&self, max_line_bytes: usize) -> Result<Scan, ScanFault>;
}

/// A real tokenizer. It loads on its first use, which blocks.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Tokenizer: Send + Sync {
    fn count(&self, text: &str) -> u64;
}

#[derive(Default)]
pub struct Discovery {
    pub logs: Vec<Box<dyn FoundLog>>,
    /// Links, and other things that have a log's name and are not regular files.
    pub excluded: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanFault {
    Unreadable,
    Unstable,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scan {
    pub outputs: Vec<StoredOutput>,
    pub lines: LineCounts,
}

#[derive(Debug, PartialEq, Eq)]
pub struct StoredOutput {
    pub call_id: String,
    pub tool: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MeasureLimits {
    pub max_files: u64,
    pub max_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Measurement {
    pub tool_results: u64,
    pub baseline_tokens: u64,
    pub saved_tokens: u64,
    pub tools: Vec<ToolRow>,
    pub files: FileCounts,
    pub lines: LineCounts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ToolRow {
    pub tool: String,
    pub tool_results: u64,
    pub baseline_tokens: u64,
    pub saved_tokens: u64,
    pub codecs: Vec<CodecRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CodecRow {
    pub codec: String,
    pub applicable: u64,
    pub chosen: u64,
    pub rejected: u64,
    pub capped: u64,
    pub saved_tokens: u64,
}

/// Each selected file is scanned, unreadable or unstable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileCounts {
    pub excluded: u64,
    pub too_large: u64,
    pub over_limits: u64,
    pub selected: u64,
    pub scanned: u64,
    pub unreadable: u64,
    pub unstable: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LineCounts {
    pub malformed: u64,
    pub too_long: u64,
    pub invalid_results: u64,
}
