//! Keeps the head and the tail of a command's output, and sends a long one to a file.

use std::io::Write;
use std::sync::Arc;

use ports::{Quota, SavedOutput, Shell};

use super::clean::Cleaner;
use crate::session::{Config, Session};
use crate::text::{head, tail};

const HEAD_BYTES: usize = 8 << 10;
const TAIL_BYTES: usize = 22 << 10;
const MAX_SAVED_BYTES: usize = 16 << 20;
/// All sessions share it, and a file should outlast the conversation that names it.
const SAVED: Quota = Quota { files: 1000, bytes: 1 << 30 };
const NEWS_BYTES: usize = 4 << 10;

pub struct Capture {
    shell: Arc<dyn Shell>,
    config: Arc<Config>,
    cleaner: Cleaner,
    /// All of the output, until it overflows. Then its end.
    recent: String,
    total: usize,
    /// The end of all output, taken or not, for the frontends.
    latest: String,
    /// How much has come since they last heard.
    unreported: usize,
    overflow: Option<Overflow>,
}

struct Overflow {
    head: String,
    file: Result<SavedOutput, String>,
    saved: usize,
}

impl Capture {
    pub fn new(session: &Session) -> Self {
        let (cleaner, recent, total, latest, unreported, overflow) = Default::default();
        Self {
            shell: session.outside.shell.clone(),
            config: session.config(),
            cleaner,
            recent,
            total,
            latest,
            unreported,
            overflow,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let text = self.cleaner.push(bytes);
        self.keep(text);
    }

    /// The newest of the lines since the last call, and the unfinished one.
    pub fn news(&mut self) -> (String, String) {
        (tail(&self.latest, std::mem::take(&mut self.unreported)).to_owned(), self.unfinished())
    }

    pub fn unfinished(&self) -> String {
        tail(&self.config.secrets.mask(self.cleaner.partial()), NEWS_BYTES).to_owned()
    }

    pub fn latest(&self) -> String {
        self.latest.clone() + &self.unfinished()
    }

    /// No more will come, so the last line is finished too.
    pub fn end(&mut self) {
        let rest = std::mem::take(&mut self.cleaner).partial();
        self.keep(rest);
    }

    /// The finished lines since the last call.
    pub fn take(&mut self) -> String {
        let (recent, total) = (std::mem::take(&mut self.recent), std::mem::take(&mut self.total));
        let Some(Overflow { head, file, saved }) = self.overflow.take() else { return recent.trim_end().to_owned() };
        // Whole lines read better, unless that would drop much of a long one.
        let head = head.rsplit_once('\n').filter(|(_, rest)| rest.len() < 500).map_or(&*head, |(lines, _)| lines);
        let tail = tail(&recent, TAIL_BYTES);
        let tail = tail.split_once('\n').filter(|(rest, _)| rest.len() < 500).map_or(tail, |(_, lines)| lines);
        let rest = match file {
            Ok(file) if saved < total => {
                format!("Its first {} MiB are in {}", MAX_SAVED_BYTES >> 20, file.path.display())
            }
            Ok(file) => format!("All of it is in {}", file.path.display()),
            Err(cause) => format!("It could not be saved: {cause}"),
        };
        let cut = total - head.len() - tail.len();
        format!("{head}\n[{cut} of the output's {total} bytes are cut here. {rest}]\n{}", tail.trim_end())
    }

    pub fn keep(&mut self, text: String) {
        let text = self.config.secrets.mask(text);
        self.latest.push_str(tail(&text, NEWS_BYTES));
        self.latest.drain(..self.latest.len() - tail(&self.latest, NEWS_BYTES).len());
        self.unreported = self.unreported.saturating_add(text.len());
        self.total += text.len();
        self.recent.push_str(&text);
        match &mut self.overflow {
            Some(overflow) => overflow.save(&text),
            None if self.total > HEAD_BYTES + TAIL_BYTES => {
                let file = self.shell.save_output(SAVED).map_err(|error| error.to_string());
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
