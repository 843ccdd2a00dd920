//! The stored form of a session. It has types of its own, so that renaming a field elsewhere breaks no file.
//!
//! `sample-v1.jsonl` holds one of each record, and every later version must still read it.

mod changes;
mod pieces;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ports::{self as model, Entry, EntryKind, SessionHeader, SessionId, Timestamp};
use serde::{Deserialize, Serialize};

use changes::{Change, Cut};
use pieces::{
    Attachment, Compaction, Detail, Dropped, Exit, GuideKind, Image, Note, Outcome, Part, Stop, Tool, Usage, View,
};

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename = "session")]
struct Header {
    version: u32,
    #[serde(default)]
    id: String,
    #[serde(default)]
    root: PathBuf,
    #[serde(default)]
    created: i64,
    #[serde(default)]
    title: String,
}

pub fn encode_header(header: &SessionHeader) -> Vec<u8> {
    let SessionHeader { id, root, created, title } = header.clone();
    to_json(&Header { version: VERSION, id: id.0, root: printable(&root), created: created.0, title })
}

/// The file's name is the id, whatever the line says, so a copied log is a session of its own.
pub fn decode_header(line: &[u8], id: &SessionId) -> Result<(u32, SessionHeader), String> {
    let Header { version, root, created, title, .. } =
        serde_json::from_slice(line).map_err(|error| format!("its first line is not a session header ({error})"))?;
    Ok((version, SessionHeader { id: id.clone(), root, created: Timestamp(created), title }))
}

pub fn encode(entry: &Entry, at: Timestamp) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line {
        #[serde(flatten)]
        record: Record,
        at: i64,
    }
    to_json(&Line { record: entry.into(), at: at.0 })
}

pub fn decode(line: &[u8]) -> serde_json::Result<Entry> {
    serde_json::from_slice::<Record>(line).map(Entry::from)
}

/// The kind of a record as we write it, from its first few bytes.
pub fn sniff(start: &[u8]) -> Option<EntryKind> {
    let name = start.strip_prefix(br#"{"type":""#)?.split(|byte| *byte == b'"').next()?;
    Some(match name {
        b"setup" => EntryKind::Setup,
        b"user" => EntryKind::User,
        b"assistant" => EntryKind::Assistant,
        b"tool_result" => EntryKind::ToolResult,
        b"guide" => EntryKind::Guide,
        b"shell" => EntryKind::Shell,
        b"note" => EntryKind::Note,
        b"model_chosen" => EntryKind::ModelChosen,
        b"dropped" => EntryKind::Dropped,
        b"checkpoint" => EntryKind::Checkpoint,
        b"changes" => EntryKind::Changes,
        b"compacted" => EntryKind::Compacted,
        b"rewound" => EntryKind::Rewound,
        b"spent" => EntryKind::Spent,
        b"turn_ended" => EntryKind::TurnEnded,
        _ => return None,
    })
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("records have string keys and printable paths")
}

/// JSON cannot hold a path that is not UTF-8.
fn printable(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}

fn convert<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Record {
    Setup {
        system: String,
        tools: Vec<Tool>,
        folder: PathBuf,
        guides: Vec<PathBuf>,
    },
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Attachment>,
    },
    Assistant {
        model: model::ModelId,
        api: model::Api,
        parts: Vec<Part>,
        #[serde(with = "Stop")]
        stop: model::Stop,
        #[serde(with = "Usage")]
        usage: model::Usage,
    },
    ToolResult {
        call_id: String,
        tool: String,
        success: bool,
        #[serde(alias = "output")]
        content: String,
        #[serde(default)]
        elapsed_ms: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        image: Option<Image>,
        #[serde(skip_serializing_if = "Option::is_none")]
        detail: Option<Detail>,
        #[serde(skip_serializing_if = "Option::is_none")]
        view: Option<View>,
    },
    Guide {
        #[serde(with = "GuideKind")]
        kind: model::GuideKind,
        path: PathBuf,
        canonical: PathBuf,
        text: String,
    },
    Shell {
        command: String,
        output: String,
        #[serde(with = "Exit")]
        exit: model::Exit,
        elapsed_ms: u64,
        shared: bool,
    },
    Note(#[serde(with = "Note")] model::Note),
    ModelChosen {
        model: model::ModelId,
        effort: Option<model::Effort>,
    },
    Dropped {
        #[serde(with = "Dropped")]
        what: model::Dropped,
    },
    Checkpoint {
        snapshot: String,
    },
    Changes {
        files: Vec<Change>,
        left_out: Vec<String>,
        is_late: bool,
    },
    Compacted(#[serde(with = "Compaction")] model::Compaction),
    Rewound {
        #[serde(with = "Cut")]
        cut: model::Cut,
        files: Vec<Change>,
    },
    Spent {
        #[serde(with = "Usage")]
        usage: model::Usage,
    },
    TurnEnded {
        #[serde(flatten, with = "Outcome")]
        outcome: model::Outcome,
        elapsed_ms: u64,
        #[serde(default, with = "Usage", skip_serializing_if = "model::Usage::is_empty")]
        usage: model::Usage,
    },
}

impl From<&Entry> for Record {
    fn from(entry: &Entry) -> Self {
        match entry.clone() {
            Entry::Setup(setup) => {
                let model::Setup { system, tools, folder, guides } = Arc::unwrap_or_clone(setup);
                let guides = guides.iter().map(|path| printable(path)).collect();
                Self::Setup { system, tools: convert(tools), folder: printable(&folder), guides }
            }
            Entry::User(message) => {
                let model::UserMessage { text, attachments } = Arc::unwrap_or_clone(message);
                Self::User { text, attachments: convert(attachments) }
            }
            Entry::Assistant(message) => {
                let model::AssistantMessage { origin, parts, stop, usage } = Arc::unwrap_or_clone(message);
                Self::Assistant { model: origin.model, api: origin.api, parts: convert(parts), stop, usage }
            }
            Entry::ToolResult(result) => {
                let model::ToolResult { call_id, tool, success, content, image, elapsed_ms, detail, view } =
                    Arc::unwrap_or_clone(result);
                let (image, detail, view) = (image.map(Into::into), detail.map(Into::into), view.map(Into::into));
                Self::ToolResult { call_id, tool, success, content, elapsed_ms, image, detail, view }
            }
            Entry::Guide(guide) => {
                let model::Guide { kind, path, canonical, text } = Arc::unwrap_or_clone(guide);
                Self::Guide { kind, path: printable(&path), canonical: printable(&canonical), text }
            }
            Entry::Shell(run) => {
                let model::ShellRun { command, output, exit, elapsed_ms, shared } = Arc::unwrap_or_clone(run);
                Self::Shell { command, output, exit, elapsed_ms, shared }
            }
            Entry::Note(note) => Self::Note(note),
            Entry::ModelChosen { model, effort } => Self::ModelChosen { model, effort },
            Entry::Dropped { what } => Self::Dropped { what },
            Entry::Checkpoint { snapshot } => Self::Checkpoint { snapshot: snapshot.0 },
            Entry::Changes { changes, is_late } => {
                let model::Changes { files, left_out } = Arc::unwrap_or_clone(changes);
                Self::Changes { files: convert(files), left_out, is_late }
            }
            Entry::Compacted(compaction) => Self::Compacted(Arc::unwrap_or_clone(compaction)),
            Entry::Rewound { cut, files } => Self::Rewound { cut, files: convert(files.iter().cloned()) },
            Entry::Spent { usage } => Self::Spent { usage },
            Entry::TurnEnded { outcome, elapsed_ms, usage } => Self::TurnEnded { outcome, elapsed_ms, usage },
        }
    }
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        match record {
            Record::Setup { system, tools, folder, guides } => {
                Self::Setup(Arc::new(model::Setup { system, tools: convert(tools), folder, guides }))
            }
            Record::User { text, attachments } => {
                Self::User(Arc::new(model::UserMessage { text, attachments: convert(attachments) }))
            }
            Record::Assistant { model, api, parts, stop, usage } => {
                let origin = model::Origin { model, api };
                Self::Assistant(Arc::new(model::AssistantMessage { origin, parts: convert(parts), stop, usage }))
            }
            Record::ToolResult { call_id, tool, success, content, elapsed_ms, image, detail, view } => {
                let (image, detail, view) = (image.map(Into::into), detail.map(Into::into), view.map(Into::into));
                let result = model::ToolResult { call_id, tool, success, content, image, elapsed_ms, detail, view };
                Self::ToolResult(Arc::new(result))
            }
            Record::Guide { kind, path, canonical, text } => {
                Self::Guide(Arc::new(model::Guide { kind, path, canonical, text }))
            }
            Record::Shell { command, output, exit, elapsed_ms, shared } => {
                Self::Shell(Arc::new(model::ShellRun { command, output, exit, elapsed_ms, shared }))
            }
            Record::Note(note) => Self::Note(note),
            Record::ModelChosen { model, effort } => Self::ModelChosen { model, effort },
            Record::Dropped { what } => Self::Dropped { what },
            Record::Checkpoint { snapshot } => Self::Checkpoint { snapshot: model::SnapshotId(snapshot) },
            Record::Changes { files, left_out, is_late } => {
                Self::Changes { changes: Arc::new(model::Changes { files: convert(files), left_out }), is_late }
            }
            Record::Compacted(compaction) => Self::Compacted(Arc::new(compaction)),
            Record::Rewound { cut, files } => Self::Rewound { cut, files: convert(files).into() },
            Record::Spent { usage } => Self::Spent { usage },
            Record::TurnEnded { outcome, elapsed_ms, usage } => Self::TurnEnded { outcome, elapsed_ms, usage },
        }
    }
}
