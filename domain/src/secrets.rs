//! Keeps known secrets out of what is stored and sent.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use ports::{Files, Secret};

use crate::permissions::is_dotenv;
use crate::project::Project;
use crate::text::read_text;

pub const MASK: &str = "[secret hidden by magi]";

/// Follows a line that was cut, perhaps in the middle of a secret.
pub const CUT: &str = " [line cut]";
/// So little of a secret gives nothing away.
const HARMLESS_BYTES: usize = 4;
const MAX_DOTENV_BYTES: u64 = 1 << 20;
/// Anything shorter turns up in ordinary text by chance.
const MIN_BYTES: usize = 8;

/// A value with no digit must be this long, or it may be a word: people use `postgres` as a password.
const MIN_WORD_BYTES: usize = 16;
const SECRET_WORDS: &[&str] =
    &["KEY", "APIKEY", "PASS", "PASSPHRASE", "CREDENTIALS", "AUTH", "AUTHORIZATION", "PAT", "DSN", "COOKIE", "WEBHOOK"];
const SECRET_ENDINGS: &[&str] = &["TOKEN", "SECRET", "PASSWORD", "PASSWD"];

/// Whether an environment variable looks as if it holds a secret.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let is_telling =
        |word: &str| SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_path = value.starts_with('/') && ends_in(&["SOCK", "FILE", "PATH", "DIR", "CREDENTIALS"]);
    // `AUTH_URL` says where to log in. A webhook's address is itself the key.
    let is_address = ends_in(&["_URL", "_URI", "_HOST", "_DOMAIN", "_ENDPOINT", "_ISSUER"])
        && !value.contains(['?', '@'])
        && !["WEBHOOK", "DSN", "SECRET"].iter().any(|word| name.contains(word));
    let is_named = (name.split('_').any(is_telling) || name.ends_with("_PWD")) && !is_path && !is_address;
    // Without its proxy or its numbered settings, a command would fail for no reason that anyone could see.
    let is_needed = name.ends_with("_PROXY") || name.starts_with("GIT_CONFIG_KEY_");
    !is_needed && (is_named || password_in(value).is_some())
}

fn password_in(url: &str) -> Option<&str> {
    Some(url.split_once("://")?.1.split('/').next()?.rsplit_once('@')?.0.split_once(':')?.1)
}

/// What is to be masked of a variable, even of one that commands get.
pub fn in_variable<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    is_secret_variable(name, value).then_some(value).into_iter().chain(password_in(value))
}

/// Each without a word such as `Bearer` before it.
pub fn in_headers(headers: &BTreeMap<String, Secret>) -> impl Iterator<Item = &str> {
    let values = headers.iter().flat_map(|(name, value)| in_variable(&name.replace('-', "_"), value.expose()));
    values.filter_map(|value| value.rsplit(' ').next())
}

/// Commands may read these files, as the project's own programs must. What they print of them is masked.
pub fn in_dotenv_files(files: &dyn Files, project: &Project) -> Vec<String> {
    let in_line = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = match value.trim().split_at_checked(1)? {
            (quote @ ("'" | "\""), rest) => rest.split(quote).next()?,
            _ => value.split(" #").next()?.trim(),
        };
        Some(in_variable(name.trim(), value).map(str::to_owned).collect::<Vec<_>>())
    };
    let mut found = Vec::new();
    for folder in BTreeSet::from([&project.root, &project.origin, &project.folder]) {
        let paths = files.list(folder).unwrap_or_default().into_iter().map(|entry| folder.join(entry.name));
        for path in paths.filter(|path| is_dotenv(path)) {
            let decoded = files.resolve(&path).and_then(|path| read_text(files, &path, MAX_DOTENV_BYTES));
            found.extend(decoded.iter().flat_map(|decoded| decoded.text.lines()).filter_map(in_line).flatten());
        }
    }
    found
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
        let text = self.0.iter().map(Secret::expose).fold(text.into(), |text, secret| {
            if text.contains(secret) { text.replace(secret, MASK).into() } else { text }
        });
        if self.0.is_empty() || !text.contains(CUT) {
            return text;
        }
        let mask_end = |piece: &str| {
            let line = piece.strip_suffix(CUT)?;
            let (start, _) =
                self.halves().filter(|(start, _)| line.ends_with(start)).max_by_key(|(start, _)| start.len())?;
            (start.len() > HARMLESS_BYTES).then(|| format!("{}{MASK}{CUT}", &line[..line.len() - start.len()]))
        };
        text.split_inclusive(CUT).map(|piece| mask_end(piece).unwrap_or_else(|| piece.to_owned())).collect()
    }

    /// For a line whose start may have been cut off.
    pub fn mask_start<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let longest = self.halves().filter(|(_, end)| line.starts_with(end)).map(|(_, end)| end.len()).max();
        longest
            .filter(|length| *length > HARMLESS_BYTES)
            .map_or(line.into(), |length| format!("{MASK}{}", &line[length..]).into())
    }

    /// Each way to cut each secret in two.
    fn halves(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(Secret::expose).flat_map(|secret| secret.char_indices().map(|(at, _)| secret.split_at(at)))
    }
}
