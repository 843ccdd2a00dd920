//! The stored form of what a turn or a rewind did to files.

use std::path::PathBuf;

use ports::{self as model, BlobId};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Change {
    #[serde(with = "model::exact_path")]
    path: PathBuf,
    before: Option<Node>,
    after: Option<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<(usize, usize)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    linked: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Node {
    File { mode: u32, content: String },
    Link { content: String },
    Folder { mode: u32 },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "model::Cut", rename_all = "snake_case")]
pub enum Cut {
    Nothing,
    From(usize),
    Undone,
}

impl From<model::Change> for Change {
    fn from(model::Change { path, before, after, lines, is_shared, keeps_links }: model::Change) -> Self {
        let node = |node: model::Node<BlobId>| match node {
            model::Node::File { mode, content } => Node::File { mode, content: content.0 },
            model::Node::Link { content } => Node::Link { content: content.0 },
            model::Node::Folder { mode } => Node::Folder { mode },
        };
        Self { path, before: before.map(node), after: after.map(node), lines, shared: is_shared, linked: keeps_links }
    }
}

impl From<Change> for model::Change {
    fn from(Change { path, before, after, lines, shared, linked }: Change) -> Self {
        let node = |node| match node {
            Node::File { mode, content } => model::Node::File { mode, content: BlobId(content) },
            Node::Link { content } => model::Node::Link { content: BlobId(content) },
            Node::Folder { mode } => model::Node::Folder { mode },
        };
        Self { path, before: before.map(node), after: after.map(node), lines, is_shared: shared, keeps_links: linked }
    }
}
