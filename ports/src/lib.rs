//! The traits between magi's rules and the outside, and the data that crosses them.
//!
//! A port offers mechanism and holds no rule. [`Engine`] faces the frontends; the rest face the adapters.

mod cancel;
mod conversation;
mod engine;
mod entry;
pub mod exact_path;
mod files;
mod installer;
mod language;
mod launch;
mod mcp;
mod measurement;
mod model;
mod paths;
mod provider;
mod repository;
mod review;
mod runtime;
mod sandbox;
mod search;
mod secret;
mod sessions;
mod settings;
mod shell;
mod snapshots;
mod text_form;
mod validator;
mod web;
pub mod wire;

pub use cancel::Cancel;
pub use conversation::{
    AssistantMessage, Attachment, Detail, FileView, Image, Message, Origin, Part, PlanStep, StepState, Stop, ToolCall,
    ToolResult, ToolSpec, Usage, UserContent, UserMessage,
};
pub use engine::{
    Answer, Approval, Command, ContextReport, ContextSource, Delivery, Diagnostic, Engine, EngineError, ErrorKind,
    Event, FileAction, Finding, Health, JobReport, Level, LiveSession, LiveState, ModelCatalog, ModelListing, Numbered,
    Page, Pending, PlannedFile, Prompt, ProviderReport, Query, Reply, Rewind, RewindPlan, SessionChoice, SkillReport,
    SkillSource, SkillState, Snapshot, SourceKind, Status, Subject, Subscription, TrustReport, TurnSummary,
};
pub use entry::{
    Compaction, Cut, Dropped, Entry, EntryKind, Guide, GuideKind, Note, Outcome, Reporter, Setup, ShellRun,
};
pub use files::{DirEntry, FileError, FileKind, Files};
pub use installer::{Built, Destination, Installed, Installer, Order, Release, Source, UpdateState};
pub use language::{CodeError, LanguageClient, LanguageServer, SourceFile};
pub use launch::{Environment, Flags, Launch};
pub use mcp::{
    Mask, McpClient, McpEndpoint, McpError, McpLink, McpOutput, McpReport, McpServer, McpState, McpTool, McpTransport,
    OAuthSettings,
};
pub use measurement::{
    CodecRow, Discovery, FileCounts, FoundLog, LineCounts, LogScanner, MeasureLimits, Measurement, OpenLog, Scan,
    ScanFault, StoredOutput, Tokenizer, ToolRow,
};
pub use model::{Api, Auth, Effort, Endpoint, ModelId, ModelInfo, ModelSpec, Quirk};
pub use paths::{normalize, relative_to};
pub use provider::{Fault, ModelEvent, ModelRequest, ModelStream, Provider, ProviderError, Providers};
pub use repository::Repository;
pub use review::{
    Anchor, COMMENTS_TAG, Comment, CommentBook, Comments, DiffScope, FileDiff, FileStatus, ReviewAction, Side,
    StoredComment,
};
pub use runtime::{BlockingJob, Clock, Spawner, Timestamp};
pub use sandbox::{Confinement, Fence, Sandbox, SandboxLevel};
pub use search::{FindQuery, Found, GrepLine, GrepQuery, Scope, Search, SearchError};
pub use secret::Secret;
pub use sessions::{
    SearchHit, SessionHeader, SessionId, SessionLog, SessionSummary, Sessions, StoreError, StoredConversation,
    StoredSession, Summary, SummaryRecord, SummaryState, Title,
};
pub use settings::{Credential, Mode, Profile};
pub use shell::{Exit, Pipes, Quota, SavedOutput, Shell, ShellCommand, ShellEvent, ShellStream};
pub use snapshots::{
    Arrival, BlobId, Change, Changes, Comparison, Difference, Node, Placement, SnapshotId, SnapshotLimits, Snapshots,
    State, Tree, Unrecorded,
};
pub use validator::Validator;
pub use web::{Web, WebReply, WebRequest};

/// A mockall mock of each port.
#[cfg(feature = "mock")]
pub mod mock {
    pub use crate::engine::MockEngine;
    pub use crate::files::MockFiles;
    pub use crate::installer::MockInstaller;
    pub use crate::language::{MockLanguageClient, MockLanguageServer};
    pub use crate::mcp::{MockMcpClient, MockMcpLink};
    pub use crate::measurement::{MockFoundLog, MockLogScanner, MockOpenLog, MockTokenizer};
    pub use crate::provider::{MockProvider, MockProviders};
    pub use crate::repository::MockRepository;
    pub use crate::review::MockComments;
    pub use crate::runtime::{MockClock, MockSpawner};
    pub use crate::search::MockSearch;
    pub use crate::sessions::{MockSessionLog, MockSessions};
    pub use crate::settings::MockProfile;
    pub use crate::shell::MockShell;
    pub use crate::snapshots::MockSnapshots;
    pub use crate::validator::MockValidator;
    pub use crate::web::MockWeb;
}
