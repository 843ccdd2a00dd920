//! A file's text, changed so that every other byte stays: encoding, byte order mark and each line's ending.
//!
//! An error completes a sentence that starts with the file's name.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use memchr::memmem;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::miss;

const BOM: char = '\u{feff}';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// What the byte order mark says, if there is one.
    marked: Option<&'static Encoding>,
    /// UTF-8, or the bytes as they are if they are in some older encoding.
    body: Vec<u8>,
}

impl Document {
    pub fn new(mut bytes: Vec<u8>) -> Result<Self, String> {
        let Some((encoding, length)) = Encoding::for_bom(&bytes) else { return Ok(Self { marked: None, body: bytes }) };
        bytes.drain(..length);
        if encoding != UTF_8 {
            let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
            bytes = text.ok_or("is damaged UTF-16, and a change could lose more of it.")?.into_owned().into_bytes();
        }
        Ok(Self { marked: Some(encoding), body: bytes })
    }

    pub fn is_empty(&self) -> bool {
        self.body.is_empty()
    }

    pub fn text(&self) -> Cow<'_, str> {
        UTF_8.decode_without_bom_handling(&self.body).0
    }

    pub fn into_bytes(self) -> Vec<u8> {
        match self.marked {
            None => self.body,
            Some(encoding) if encoding == UTF_8 => [BOM.to_string().as_bytes(), &self.body].concat(),
            Some(encoding) => {
                let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
                format!("{BOM}{}", self.text()).encode_utf16().flat_map(order).collect()
            }
        }
    }

    pub fn rewritten(&self, content: &str) -> Result<Self, String> {
        self.check_encodable(content)?;
        let content = if self.marked.is_some() { content.trim_start_matches(BOM) } else { content };
        let has_crlf = memmem::find(&self.body, b"\r\n").is_some();
        let body = if has_crlf { with_endings_of(&self.body, &unix(content), true) } else { content.into() };
        Ok(Self { marked: self.marked, body })
    }

    /// The new document, and the line of each replacement.
    pub fn edited(&self, old: &str, new: &str, replace_all: bool) -> Result<(Self, Vec<usize>), String> {
        let (old, new) = (unix(old.trim_start_matches(BOM)), unix(new.trim_start_matches(BOM)));
        self.check_encodable(&old).and(self.check_encodable(&new))?;
        if old == new {
            return Err("would stay the same, since old_text equals new_text.".to_owned());
        }
        if old.is_empty() && !self.is_empty() {
            return Err(
                "is not empty, so old_text may not be. To add text, match a line beside it and repeat that line."
                    .to_owned(),
            );
        }
        let matches = self.matches(&old, replace_all);
        let lines = self.line_numbers(&matches);
        match lines[..] {
            [] => return Err(miss::explain(&self.text(), &old)),
            [_, _, ..] if !replace_all => {
                let listed = lines.iter().take(8).map(usize::to_string).collect::<Vec<_>>().join(", ");
                let total = lines.len();
                return Err(format!(
                    "holds old_text {total} times (lines {listed}). Add the lines around it, or set replace_all."
                ));
            }
            _ => {}
        }
        let (mut body, mut done) = (Vec::with_capacity(self.body.len() + new.len()), 0);
        // Many matches on one very long line must not each look for its end.
        let (mut last_line, mut is_crlf) = (0, false);
        for (found, line) in matches.into_iter().zip(&lines) {
            body.extend_from_slice(&self.body[done..found.start]);
            if std::mem::replace(&mut last_line, *line) != *line {
                is_crlf = new.contains('\n') && self.is_crlf_at(found.start);
            }
            body.extend(with_endings_of(&self.body[found.clone()], &new, is_crlf));
            done = found.end;
        }
        body.extend_from_slice(&self.body[done..]);
        Ok((Self { marked: self.marked, body }, lines))
    }

    fn check_encodable(&self, text: &str) -> Result<(), String> {
        match text.is_ascii() || str::from_utf8(&self.body).is_ok() {
            true => Ok(()),
            false => Err("is not UTF-8, so only ASCII text can be matched and written safely. Edit around the other \
                          characters, or convert the file with iconv first."
                .to_owned()),
        }
    }

    /// Where `wanted` is, whatever the line endings. Overlapping matches count, unless all are to be replaced.
    fn matches(&self, wanted: &str, are_apart: bool) -> Vec<Range<usize>> {
        let (mut plain, mut returns, mut done) = (Cow::Borrowed(&self.body[..0]), Vec::new(), 0);
        for at in memmem::find_iter(&self.body, b"\r\n") {
            plain.to_mut().extend_from_slice(&self.body[done..at]);
            returns.push(plain.len());
            done = at + 1;
        }
        if done == 0 {
            plain = Cow::Borrowed(&self.body)
        } else {
            plain.to_mut().extend_from_slice(&self.body[done..])
        }

        let original = |at: usize| at + returns.partition_point(|removed| *removed < at);
        let (finder, step) = (memmem::Finder::new(wanted), if are_apart { wanted.len().max(1) } else { 1 });
        let from = |start: usize| Some(start + finder.find(plain.get(start..)?)?);
        let starts = std::iter::successors(from(0), |previous| from(previous + step));
        starts.map(|start| original(start)..original(start + wanted.len())).collect()
    }

    fn line_numbers(&self, matches: &[Range<usize>]) -> Vec<usize> {
        let counted = matches.iter().scan((0, 1), |(done, line), found| {
            *line += memchr::memchr_iter(b'\n', &self.body[*done..found.start]).count();
            *done = found.start;
            Some(*line)
        });
        counted.collect()
    }

    /// Whether the line at `at` ends in CRLF. A last line with no ending goes by the one before.
    fn is_crlf_at(&self, at: usize) -> bool {
        let ending = memchr::memchr(b'\n', &self.body[at..])
            .map(|ahead| at + ahead)
            .or_else(|| memchr::memrchr(b'\n', &self.body));
        ending.is_some_and(|ending| self.body[..ending].ends_with(b"\r"))
    }
}

fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// `new`, in which each line ends as the line of `old` that it keeps or replaces.
fn with_endings_of(old: &[u8], new: &str, mut is_crlf: bool) -> Vec<u8> {
    let old_lines: Vec<_> = old.split_inclusive(|byte| *byte == b'\n').collect();
    let ending = |line: &&[u8]| line.ends_with(b"\n").then(|| line.ends_with(b"\r\n"));
    let mut endings = old_lines.iter().filter_map(ending);
    is_crlf = endings.next().unwrap_or(is_crlf);
    if endings.all(|other| other == is_crlf) {
        return if is_crlf { new.replace('\n', "\r\n").into() } else { new.into() };
    }
    let new_lines: Vec<_> = new.as_bytes().split_inclusive(|byte| *byte == b'\n').collect();
    let bare = |lines: &[&'_ [u8]]| lines.iter().map(|line| line.trim_ascii_end().to_vec()).collect::<Vec<_>>();
    let mut result = Vec::with_capacity(new.len() + new_lines.len());
    for operation in capture_diff_slices(Algorithm::Myers, &bare(&old_lines), &bare(&new_lines)) {
        let (tag, replaced, replacing) = operation.as_tag_tuple();
        let mut sources = old_lines[replaced].iter().filter(|_| tag != DiffTag::Insert);
        for line in &new_lines[replacing] {
            is_crlf = sources.next().and_then(ending).unwrap_or(is_crlf);
            match line.strip_suffix(b"\n") {
                Some(content) if is_crlf => result.extend([content, b"\r\n"].concat()),
                _ => result.extend_from_slice(line),
            }
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edit(file: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
        Document::new(file.to_vec())?.edited(old, new, false).map(|(document, _)| document.into_bytes())
    }

    #[test]
    fn only_the_bytes_asked_for_change() {
        let cases: [(&[u8], &str, &str, &[u8]); 10] = [
            (b"a\r\nb\r\nc", "b\n", "B\nB\n", b"a\r\nB\r\nB\r\nc"),
            (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
            (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
            (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nB\nc\nd", b"a\r\nB\nB\nc\r\nd\n"),
            (b"a\nb\n", "a\r\nb", "a\r\nc", b"a\nc\n"),
            (b"\xEF\xBB\xBFa\nb", "a", "A", b"\xEF\xBB\xBFA\nb"),
            (b"# caf\xE9\nx = 1\n", "1", "2", b"# caf\xE9\nx = 2\n"),
            (b"\xFF\xFEa\0\r\0\n\0", "a", "\u{e9}\nb", b"\xFF\xFE\xE9\0\r\0\n\0b\0\r\0\n\0"),
            (b"\xFE\xFF\0a", "a", "b", b"\xFE\xFF\0b"),
            (b"", "", "a", b"a"),
        ];
        for (file, old, new, expected) in cases {
            assert_eq!(edit(file, old, new).unwrap().escape_ascii().to_string(), expected.escape_ascii().to_string());
        }
    }

    #[test]
    fn doubtful_edits_are_refused() {
        let cases: [(&[u8], &str, &str, &str); 8] = [
            (b"total {\n\treal\n}\n", "total {\n\tinvented\n}", "x", "real"),
            (b"f {\n\treal\n}\n", "    real", "    x", "tabs"),
            (b"x\ny\nx\n", "x", "z", "2 times (lines 1, 3)"),
            (b"aaa", "aa", "b", "2 times"),
            (b"caf\xE9\n", "caf\u{fffd}", "tea", "not UTF-8"),
            (b"caf\xE9 x\n", "x", "\u{e9}", "not UTF-8"),
            (b"a", "", "b", "is not empty"),
            (b"\xFF\xFE\0\xD8a\0", "a", "b", "damaged UTF-16"),
        ];
        for (file, old, new, reason) in cases {
            assert!(edit(file, old, new).unwrap_err().contains(reason), "{reason}");
        }
    }

    #[test]
    fn a_rewrite_keeps_one_mark_and_the_endings() {
        let document = Document::new(b"\xEF\xBB\xBFa\r\n".to_vec()).unwrap();
        for content in ["b\nc\n", "\u{feff}b\r\nc\r\n"] {
            assert_eq!(document.rewritten(content).unwrap().into_bytes(), b"\xEF\xBB\xBFb\r\nc\r\n");
        }
    }

    proptest! {
        #[test]
        fn every_other_line_keeps_its_bytes(endings in prop::collection::vec(any::<bool>(), 3..12), pick: prop::sample::Index) {
            let line = |(n, is_crlf): (usize, &bool)| format!("<{n}>{}", if *is_crlf { "\r\n" } else { "\n" });
            let file: String = endings.iter().enumerate().map(line).collect();
            let n = pick.index(endings.len() - 2) + 1;
            let old = format!("<{}>\n<{n}>\n<{}>", n - 1, n + 1);
            let edited = edit(file.as_bytes(), &old, &old.replace(&format!("<{n}>"), "new")).unwrap();
            prop_assert_eq!(String::from_utf8(edited).unwrap(), file.replace(&format!("<{n}>"), "new"));
        }
    }
}
