//! Keeps known secrets out of what is stored and sent.

use std::borrow::Cow;

use ports::Secret;

pub const MASK: &str = "[secret hidden by magi]";

/// Anything shorter turns up in ordinary text by chance.
const MIN_BYTES: usize = 8;

#[derive(Default)]
pub struct Secrets(Vec<Secret>);

impl Secrets {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        // Output is masked line by line, so a value of several lines is several values.
        let lines = values.into_iter().flat_map(str::lines).map(str::trim);
        let mut values: Vec<_> = lines.filter(|value| value.len() >= MIN_BYTES).collect();
        // The longest first, in case one holds another.
        values.sort_by_key(|value| (std::cmp::Reverse(value.len()), *value));
        values.dedup();
        Self(values.into_iter().map(Secret::new).collect())
    }

    pub fn mask<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        self.0.iter().map(Secret::expose).fold(text.into(), |text, secret| {
            if text.contains(secret) { text.replace(secret, MASK).into() } else { text }
        })
    }
}
