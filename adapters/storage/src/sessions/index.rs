//! Finds where a log's records lie without parsing them, so that a long log opens quickly.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use ports::EntryKind;

use super::format;

pub struct Index {
    starts: Vec<u64>,
    /// Where the last whole record ends.
    pub end: u64,
    pub ends_in_newline: bool,
    /// Part of a record lies beyond `end`.
    pub is_torn: bool,
}

impl Index {
    pub fn after(header: &[u8]) -> Self {
        Self { starts: Vec::new(), end: header.len() as u64, ends_in_newline: header.ends_with(b"\n"), is_torn: false }
    }

    /// Notes a record at the end, and gives its number.
    pub fn push(&mut self, line: &[u8]) -> usize {
        self.starts.push(self.end);
        self.end += line.len() as u64;
        self.ends_in_newline = line.ends_with(b"\n");
        self.starts.len() - 1
    }

    pub fn span(&self, number: usize) -> Option<Range<u64>> {
        Some(*self.starts.get(number)?..self.starts.get(number + 1).copied().unwrap_or(self.end))
    }
}

/// Several times the longest reply that a stream can bring.
pub const MAX_LINE_BYTES: usize = 1 << 30;

/// Reads on from just after `header`.
pub fn scan(reader: &mut impl BufRead, header: &[u8]) -> io::Result<(Index, Vec<Option<EntryKind>>)> {
    let (mut index, mut outline, mut line) = (Index::after(header), Vec::new(), Vec::new());
    while reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() > MAX_LINE_BYTES {
            return Err(io::Error::other("a line is over the limit of 1 GiB"));
        }
        let is_whole = line.ends_with(b"\n");
        let kind = format::sniff(&line).filter(|_| is_whole).or_else(|| Some(format::decode(&line).ok()?.kind()));
        match kind {
            // A crash tore this write, and nobody was told that it had succeeded.
            None if !is_whole => index.is_torn = true,
            None if line.trim_ascii().is_empty() => index.end += line.len() as u64,
            _ => {
                index.push(&line);
                outline.push(kind);
            }
        }
        line.clear();
    }
    Ok((index, outline))
}
