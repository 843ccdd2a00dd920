//! Numbers a window of a file's lines, in memory that does not depend on the file's size.

use std::fmt::Write;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ports::{Cancel, FileView};
use xxhash_rust::xxh3::Xxh3Default;

use crate::secrets::CUT;
use crate::text::count;
use crate::tools::{MAX_RESULT_BYTES, Output};

const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 2000;
/// How far past the window the rest is counted.
const MAX_COUNTED_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Window {
    first: usize,
    length: usize,
}

impl Window {
    pub fn new(offset: Option<usize>, limit: Option<usize>) -> Self {
        Self {
            first: offset.unwrap_or(1).max(1),
            length: limit.filter(|limit| *limit > 0).unwrap_or(MAX_LINES).min(MAX_LINES),
        }
    }
}

pub fn fingerprint(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// Takes the fingerprint of what passes, and stops on an interrupt.
struct Watched<'a, R> {
    file: R,
    hasher: &'a mut Xxh3Default,
    cancel: &'a Cancel,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(io::Error::other("interrupted"));
        }
        let length = self.file.read(buffer)?;
        self.hasher.update(&buffer[..length]);
        Ok(length)
    }
}

pub fn read(
    file: impl Read,
    path: &Path,
    window: Window,
    seen: Option<&FileView>,
    cancel: &Cancel,
) -> io::Result<Output> {
    let mut hasher = Xxh3Default::new();
    let watched = Watched { file, hasher: &mut hasher, cancel };
    let mut reader = BufReader::with_capacity(
        64 << 10,
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(watched),
    );

    let skipped = skip_lines(&mut reader, window.first - 1)?;
    let (mut content, mut last, mut first_cut) = (String::new(), skipped, None);
    while last - skipped < window.length && content.len() < MAX_RESULT_BYTES {
        let Some((line, cut_bytes)) = next_line(&mut reader)? else { break };
        last += 1;
        let _ = write!(content, "{last}\t{line}");
        if cut_bytes > 0 {
            first_cut.get_or_insert(last);
            let _ = write!(content, "{CUT} {cut_bytes} more bytes");
        }
        content.push('\n');
    }
    let total = last + skip_lines(&mut reader.by_ref().take(MAX_COUNTED_BYTES), usize::MAX)?;
    let is_counted = reader.fill_buf()?.is_empty();
    drop(reader);

    match total {
        0 => content.push_str("The file is empty."),
        _ if last == skipped => return Err(io::Error::other(format!("it has only {}", count(total, "line")))),
        _ if last < total => {
            let over = if is_counted { "" } else { "over " };
            let _ =
                write!(content, "[Lines {}-{last} of {over}{total}. Go on with offset {}.]", window.first, last + 1);
        }
        _ => drop(content.pop()),
    }
    let fingerprint = hasher.digest();
    let before = seen.filter(|seen| seen.fingerprint == fingerprint).map_or(0, |seen| seen.lines);
    let lines = if skipped <= before { first_cut.map_or(last, |cut| cut - 1).max(before) } else { before };
    let view = is_counted.then(|| FileView { path: path.to_owned(), fingerprint, lines, whole: lines >= total });
    Ok(Output { view, ..Output::text(content) })
}

fn skip_lines(reader: &mut impl BufRead, most: usize) -> io::Result<usize> {
    let mut skipped = 0;
    while skipped < most && reader.skip_until(b'\n')? > 0 {
        skipped += 1;
    }
    Ok(skipped)
}

/// A line without its ending, and how many bytes of it were cut.
fn next_line(reader: &mut impl BufRead) -> io::Result<Option<(String, usize)>> {
    let mut bytes = Vec::new();
    // Room for the ending, or for the rest of a character that the limit splits.
    let mut length = reader.take(MAX_LINE_BYTES as u64 + 4).read_until(b'\n', &mut bytes)?;
    if length == 0 {
        return Ok(None);
    }
    let is_whole = bytes.ends_with(b"\n");
    let rest = if is_whole { 0 } else { reader.skip_until(b'\n')? };
    let text = String::from_utf8_lossy(&bytes);
    if rest == 0 {
        return Ok(Some((text.lines().next().unwrap_or_default().to_owned(), 0)));
    }
    let kept = crate::text::head(&text, MAX_LINE_BYTES);
    length += rest;
    Ok(Some((kept.to_owned(), length - kept.len())))
}
