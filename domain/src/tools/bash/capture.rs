//! Keeps the head and the tail of a command's output, and sends a long one to a file.

use std::io::Write;

use ports::{SavedOutput, Shell};

use super::clean::Cleaner;
use crate::secrets::Secrets;
use crate::text::{head, tail};

const HEAD_BYTES: usize = 8 << 10;
const TAIL_BYTES: usize = 22 << 10;
const MAX_SAVED_BYTES: usize = 16 << 20;
const NEWS_BYTES: usize = 4 << 10;

pub struct Capture<'a> {
    shell: &'a dyn Shell,
    secrets: &'a Secrets,
    cleaner: Cleaner,
    /// All of the output, until it overflows. Then its end.
    recent: String,
    total: usize,
    /// How much of `total` the frontends have been offered.
    reported: usize,
    overflow: Option<Overflow>,
}

struct Overflow {
    head: String,
    file: Result<SavedOutput, String>,
    saved: usize,
}

impl<'a> Capture<'a> {
    pub fn new(shell: &'a dyn Shell, secrets: &'a Secrets) -> Self {
        Self {
            shell,
            secrets,
            cleaner: Cleaner::default(),
            recent: String::new(),
            total: 0,
            reported: 0,
            overflow: None,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let text = self.cleaner.push(bytes);
        self.keep(text);
    }

    /// The newest of the lines since the last call, and the unfinished one.
    pub fn news(&mut self) -> (String, String) {
        let new_bytes = self.total - std::mem::replace(&mut self.reported, self.total);
        let partial = self.secrets.mask(self.cleaner.partial());
        (tail(&self.recent, new_bytes.min(NEWS_BYTES)).to_owned(), tail(&partial, NEWS_BYTES).to_owned())
    }

    pub fn finish(mut self) -> String {
        self.keep(self.cleaner.partial());
        let Some(Overflow { head, file, saved }) = self.overflow else { return self.recent.trim_end().to_owned() };
        // Whole lines read better, unless that would drop much of a long one.
        let head = head.rsplit_once('\n').filter(|(_, rest)| rest.len() < 500).map_or(&*head, |(lines, _)| lines);
        let tail = tail(&self.recent, TAIL_BYTES);
        let tail = tail.split_once('\n').filter(|(rest, _)| rest.len() < 500).map_or(tail, |(_, lines)| lines);
        let rest = match file {
            Ok(file) if saved < self.total => {
                format!("Its first {} MiB are in {}", MAX_SAVED_BYTES >> 20, file.path.display())
            }
            Ok(file) => format!("All of it is in {}", file.path.display()),
            Err(cause) => format!("It could not be saved: {cause}"),
        };
        let (cut, total) = (self.total - head.len() - tail.len(), self.total);
        format!("{head}\n[{cut} of the output's {total} bytes are cut here. {rest}]\n{}", tail.trim_end())
    }

    fn keep(&mut self, text: String) {
        let text = self.secrets.mask(text);
        self.total += text.len();
        self.recent.push_str(&text);
        match &mut self.overflow {
            Some(overflow) => overflow.save(&text),
            None if self.total > HEAD_BYTES + TAIL_BYTES => {
                let file = self.shell.save_output().map_err(|error| error.to_string());
                self.overflow
                    .insert(Overflow { head: head(&self.recent, HEAD_BYTES).to_owned(), file, saved: 0 })
                    .save(&self.recent);
            }
            None => {}
        }
        if self.recent.len() > 2 * TAIL_BYTES {
            self.recent = tail(&self.recent, TAIL_BYTES).to_owned();
        }
    }
}

impl Overflow {
    fn save(&mut self, text: &str) {
        let bytes = &text.as_bytes()[..text.len().min(MAX_SAVED_BYTES - self.saved)];
        self.saved += bytes.len();
        if let Ok(Err(error)) = self.file.as_mut().map(|saved| saved.file.write_all(bytes)) {
            self.file = Err(error.to_string());
        }
    }
}
