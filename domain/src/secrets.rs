//! Keeps known secrets out of what is stored and sent.

use std::borrow::Cow;

use ports::Secret;

pub const MASK: &str = "[secret hidden by magi]";

/// Anything shorter turns up in ordinary text by chance.
const MIN_BYTES: usize = 8;

/// A value with no digit must be this long, or it may be a word: people use `postgres` as a password.
const MIN_WORD_BYTES: usize = 16;
const SECRET_WORDS: &[&str] =
    &["KEY", "APIKEY", "PASS", "PASSPHRASE", "CREDENTIALS", "AUTH", "PAT", "DSN", "COOKIE", "WEBHOOK"];
const SECRET_ENDINGS: &[&str] = &["TOKEN", "SECRET", "PASSWORD", "PASSWD"];

/// Whether an environment variable looks as if it holds a secret.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let is_telling =
        |word: &str| SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_path = value.starts_with('/')
        && ["SOCK", "FILE", "PATH", "DIR", "CREDENTIALS"].iter().any(|ending| name.ends_with(ending));
    let has_password = || Some(value.split_once("://")?.1.split('/').next()?.rsplit_once('@')?.0.contains(':'));
    // Without its proxy or its numbered settings, a command would fail for no reason that anyone could see.
    let is_needed = name.ends_with("_PROXY") || name.starts_with("GIT_CONFIG_KEY_");
    !is_needed && ((name.split('_').any(is_telling) && !is_path) || has_password() == Some(true))
}

#[derive(Default)]
pub struct Secrets(Vec<Secret>);

impl Secrets {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        // Output is masked line by line, so a value of several lines is several values.
        let lines = values.into_iter().flat_map(str::lines).map(str::trim);
        let mut values: Vec<_> = lines
            .filter(|value| value.len() >= if value.contains(char::is_numeric) { MIN_BYTES } else { MIN_WORD_BYTES })
            .collect();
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
