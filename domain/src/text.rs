//! Small text helpers that several rules share.

use std::borrow::Cow;
use std::path::Path;

use ports::{FileError, Files};

pub struct Decoded {
    pub text: String,
    /// Some bytes were not valid, and were replaced.
    pub is_lossy: bool,
}

/// Reads a text file, whatever its byte order mark, with `\n` as its line ending.
pub fn read_text(files: &dyn Files, path: &Path, limit: u64) -> Result<Decoded, FileError> {
    let bytes = files.read(path, limit)?;
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    Ok(Decoded { text, is_lossy })
}

pub const NOT_UTF8: &str = "bytes that are not UTF-8 were replaced; save the file as UTF-8";

/// At most `limit` bytes from the start of `text`.
pub fn head(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// At most `limit` bytes from the end of `text`.
pub fn tail(text: &str, limit: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}

/// About `limit` bytes of `text`: its start and its end, with a word on what is between.
pub fn ends(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}\n[{} bytes are cut here]\n{}", head(text, limit / 2), text.len() - limit, tail(text, limit / 2)).into()
}

/// The start of `text` as one line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = head(text.trim_start(), limit * 8).split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.chars().count() <= limit {
        return line;
    }
    let kept: String = line.chars().take(limit - 1).collect();
    format!(
        "{}…",
        kept.rsplit_once(' ').filter(|(start, _)| start.len() > limit / 2).map_or(&*kept, |(start, _)| start)
    )
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that is spelled most like `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = head(word, 100).to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &candidate.to_lowercase());
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
