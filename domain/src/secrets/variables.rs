//! Tells a secret from a setting, by its name and its value.

use std::collections::BTreeMap;

use ports::Secret;

const SECRET_WORDS: &[&str] =
    &["KEY", "APIKEY", "PASS", "PASSPHRASE", "CREDENTIALS", "AUTH", "AUTHORIZATION", "PAT", "DSN", "COOKIE", "WEBHOOK"];
const SECRET_ENDINGS: &[&str] = &["TOKEN", "SECRET", "PASSWORD", "PASSWD"];
/// Such an address is itself the key.
const SECRET_ADDRESSES: &[&str] = &["WEBHOOK", "DSN", "SECRET"];
/// These say something about a secret, and are none.
const SETTING_ENDINGS: &[&str] =
    &["_HOST", "_DOMAIN", "_ISSUER", "_PREFIX", "_NAME", "_TYPE", "_PROVIDER", "_TTL", "_EXPIRY", "_ALGORITHM"];

/// A longer number is no count or time, but a key.
const MAX_SETTING_DIGITS: usize = 11;

/// Whether an environment variable looks as if it holds a secret.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let is_telling =
        |word: &str| SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_named = name.split('_').any(is_telling) || name.ends_with("_PWD");
    // Without its proxy or its numbered settings, a command would fail for no reason that anyone could see.
    let is_needed = name.ends_with("_PROXY") || name.starts_with("GIT_CONFIG_KEY_");
    !is_needed && ((is_named && !is_setting(&name, value)) || password_in(value).is_some())
}

/// Masking one of these would garble every file that holds the same number or address.
fn is_setting(name: &str, value: &str) -> bool {
    let (has, ends_in) = (
        |words: &[&str]| words.iter().any(|word| name.contains(word)),
        |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending)),
    );
    let is_path = value.starts_with(['/', '.', '~']) && ends_in(&["SOCK", "FILE", "PATH", "DIR", "CREDENTIALS"]);
    let is_address = value.contains("://") && !value.contains(['?', '@']) && !has(SECRET_ADDRESSES);
    let is_number = value.len() <= MAX_SETTING_DIGITS
        && value.bytes().all(|byte| byte.is_ascii_digit())
        && !has(&["PASS", "PWD", "SECRET"]);
    is_path || is_address || is_number || ends_in(SETTING_ENDINGS)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_beside_a_secret_is_none() {
        let is_secret = |line: &str| line.split_once('=').is_some_and(|(name, value)| is_secret_variable(name, value));
        for setting in [
            "ACCESS_TOKEN_TTL=86400000",
            "MAX_TOKEN=10000000",
            "AUTH_SERVICE=http://localhost:3000",
            "CACHE_KEY_PREFIX=shop-backend-api",
            "SSL_KEY_PATH=./certs/localhost.pem",
        ] {
            assert!(!is_secret(setting), "{setting}");
        }
        for secret in [
            "DB_PASSWORD=12345678",
            "SLACK_WEBHOOK_URL=https://a/b",
            "SECRET_KEY_BASE=a1",
            "AUTH_URL=http://a?key=b",
            "AUTH_HEADER=Bearer a1",
            "API_KEY=1234567890123456",
        ] {
            assert!(is_secret(secret), "{secret}");
        }
    }
}
