//! Names that every API takes: letters, digits, `_` and `-`, and at most 64 of them.
//!
//! A name depends on nothing but its own server and tool, so it is the same in every session.

use xxhash_rust::xxh3::xxh3_64;

pub const PREFIX: &str = "mcp__";
const MAX_BYTES: usize = 64;
const MAX_SERVER_BYTES: usize = 32;

/// What all of a server's tools start with, and no other server's.
pub fn prefix(server: &str) -> String {
    let is_ambiguous = server.contains("__") || server.starts_with('_') || server.ends_with('_');
    format!("{PREFIX}{}__", fitted(server, MAX_SERVER_BYTES, is_ambiguous))
}

pub fn tool(server: &str, tool: &str) -> String {
    let prefix = prefix(server);
    let own = fitted(tool, MAX_BYTES - prefix.len(), false);
    prefix + &own
}

/// A pattern that the user wrote with a server's and a tool's own names, as it fits the names that the model knows.
pub fn spelled_as_sent(pattern: &str) -> Option<String> {
    let rest = pattern.strip_prefix(PREFIX)?;
    let (server, own) = rest.split_once("__").unwrap_or((rest, "*"));
    Some(match own.strip_suffix('*') {
        Some(start) => format!("{}{}*", prefix(server), start.replace('.', "_")),
        None => tool(server, own),
    })
}

/// A name that has to be changed gets a hash of what it was.
fn fitted(name: &str, limit: usize, must_change: bool) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if !must_change && (1..=limit).contains(&name.len()) && name.chars().all(is_plain) {
        return name.to_owned();
    }
    let hash = format!("-{:08x}", xxh3_64(name.as_bytes()) as u32);
    let words: Vec<_> = name.split(|c| !is_plain(c) || c == '_').filter(|word| !word.is_empty()).collect();
    words.join("_").chars().take(limit - hash.len()).chain(hash.chars()).collect()
}
