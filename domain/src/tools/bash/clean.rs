//! Turns a command's bytes into the text that a terminal would have left on show.

/// An unfinished line is let go at this length.
const MAX_PARTIAL_BYTES: usize = 64 << 10;
/// Ways to return to the start of the line, besides `\r`.
const RETURNS: &[&str] = &["\x1b[G", "\x1b[0G", "\x1b[1G"];

#[derive(Default)]
pub struct Cleaner {
    partial: Vec<u8>,
}

impl Cleaner {
    /// The text that can no longer change.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.partial.extend_from_slice(bytes);
        let mut settled = memchr::memrchr(b'\n', &self.partial).map_or(0, |at| at + 1);
        if self.partial.len() - settled > MAX_PARTIAL_BYTES {
            let line = &self.partial[settled..];
            match memchr::memrchr(b'\r', &line[..line.len() - 1]).filter(|at| *at > 0) {
                Some(overwritten) => drop(self.partial.drain(settled..settled + overwritten)),
                // Cut between words if there are any, and else between characters.
                None => {
                    let between_words = memchr::memrchr(b' ', line).filter(|at| *at > line.len() / 2);
                    settled += between_words
                        .or_else(|| line.iter().rposition(|byte| byte & 0xC0 != 0x80))
                        .filter(|at| *at > 0)
                        .unwrap_or(line.len());
                }
            }
        }
        clean(self.partial.drain(..settled).as_slice())
    }

    /// The line that the command is on.
    pub fn partial(&self) -> String {
        clean(&self.partial)
    }
}

fn clean(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let is_code = |byte: &u8| byte.is_ascii_control() && !matches!(byte, b'\n' | b'\t');
    if bytes.iter().filter(|byte| is_code(byte)).count() == 0 {
        return text.into_owned();
    }
    let text = RETURNS.iter().fold(text.into_owned(), |text, code| text.replace(code, "\r"));
    // Line by line, so that a code which never ends costs one line at most.
    let last_written = |line: &str| {
        let mut versions = line.rsplit('\r').map(|version| anstream::adapter::strip_str(version).to_string());
        versions.find(|version| !version.is_empty()).unwrap_or_default()
    };
    text.split('\n').map(last_written).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cleaned<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> String {
        let mut cleaner = Cleaner::default();
        chunks.into_iter().map(|chunk| cleaner.push(chunk)).collect::<String>() + &cleaner.partial()
    }

    #[test]
    fn colour_and_overwritten_progress_are_gone() {
        let raw = "\x1b[31mred\x1b[0m\r\n10%\r50%\r\x1b[K100%\r\x1b[K\nspin\x1b[1Gdone\n\x1b]0;never ends\n\tkept 这";
        assert_eq!(cleaned([raw.as_bytes()]), "red\n100%\ndone\n\n\tkept 这");
    }

    #[test]
    fn a_line_that_never_ends_takes_little_memory() {
        for chunk in ["这".repeat(9000), "50%\r".repeat(9000)] {
            let mut cleaner = Cleaner::default();
            for _ in 0..20 {
                assert!(!cleaner.push(chunk.as_bytes()).contains(['\u{fffd}', '%']));
                assert!(cleaner.partial.len() <= MAX_PARTIAL_BYTES);
            }
        }
    }

    proptest! {
        #[test]
        fn the_result_does_not_depend_on_the_chunks(raw in "(a|这|\n|\r|\x1b\\[1m|\x1b|\x07){0,30}", size in 1..9usize) {
            let whole = cleaned([raw.as_bytes()]);
            prop_assert!(!whole.contains(['\x1b', '\r', '\x07']));
            prop_assert_eq!(cleaned(raw.as_bytes().chunks(size)), whole);
        }
    }
}
