//! Keeps known secrets out of what is stored and sent.

mod dotenv;
mod variables;

use std::borrow::Cow;
use std::sync::Mutex;

use ports::Secret;

use crate::outside::lock;
pub use dotenv::in_dotenv_files;
pub use variables::{in_headers, in_variable, is_secret_variable};

pub const MASK: &str = "[secret hidden by magi]";
/// Follows a line that was cut, perhaps in the middle of a secret.
pub const CUT: &str = " [line cut]";

/// Anything shorter turns up in ordinary text by chance.
const MIN_BYTES: usize = 8;
/// A value with no digit must be this long, or it may be a word: people use `postgres` as a password.
const MIN_WORD_BYTES: usize = 16;
/// So little of a secret gives nothing away.
const HARMLESS_BYTES: usize = 4;

/// The longest first, in case one holds another.
#[derive(Default)]
pub struct Secrets(Mutex<Vec<Secret>>);

impl Secrets {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let secrets = Self::default();
        secrets.learn(values);
        secrets
    }

    pub fn learn<'a>(&self, values: impl IntoIterator<Item = &'a str>) {
        // Output is masked line by line, so a value of several lines is several values.
        let lines = values.into_iter().flat_map(str::lines).map(str::trim);
        let is_distinctive =
            |value: &&str| value.len() >= if value.contains(char::is_numeric) { MIN_BYTES } else { MIN_WORD_BYTES };
        let mut known = lock(&self.0);
        known.extend(lines.filter(is_distinctive).map(Secret::new));
        known.sort_by(|a, b| (b.expose().len(), b.expose()).cmp(&(a.expose().len(), a.expose())));
        known.dedup();
    }

    pub fn learn_from(&self, other: &Self) {
        let known = lock(&other.0).clone();
        self.learn(known.iter().map(Secret::expose));
    }

    pub fn mask<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let known = lock(&self.0);
        let text = known.iter().map(Secret::expose).fold(text.into(), |text, secret| {
            if text.contains(secret) { text.replace(secret, MASK).into() } else { text }
        });
        if known.is_empty() || !text.contains(CUT) {
            return text;
        }
        let mask_end = |piece: &str| {
            let line = piece.strip_suffix(CUT)?;
            let length = longest(halves(&known).map(|(start, _)| start).filter(|start| line.ends_with(start)))?;
            Some(format!("{}{MASK}{CUT}", &line[..line.len() - length]))
        };
        text.split_inclusive(CUT).map(|piece| mask_end(piece).unwrap_or_else(|| piece.to_owned())).collect()
    }

    /// For a line whose start may have been cut off.
    pub fn mask_start<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let length = longest(halves(&lock(&self.0)).map(|(_, end)| end).filter(|end| line.starts_with(end)));
        length.map_or(line.into(), |length| format!("{MASK}{}", &line[length..]).into())
    }
}

/// Each way to cut each secret in two.
fn halves(secrets: &[Secret]) -> impl Iterator<Item = (&str, &str)> {
    secrets.iter().map(Secret::expose).flat_map(|secret| secret.char_indices().map(|(at, _)| secret.split_at(at)))
}

fn longest<'a>(pieces: impl Iterator<Item = &'a str>) -> Option<usize> {
    pieces.map(str::len).max().filter(|length| *length > HARMLESS_BYTES)
}
