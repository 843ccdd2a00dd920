//! Settings, keys, trust and prompt history.

mod jsonc;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use ports::{Credential, FileError, Profile, Secret, StoreError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use support::{lock_file, read_protected, resolve, write_private};

use crate::failure::{At, invalid};
use crate::lines;

const MAX_FILE_BYTES: u64 = 16 << 20;
const KEYS: &str = "keys.json";
const TRUSTED: &str = "trusted.json";
const ALLOWED: &str = "allowed.json";
const HISTORY: &str = "history.jsonl";
const CACHE: &str = "cache";

pub struct DiskProfile {
    home: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredKey {
    Key(Secret),
    Command(String),
}

impl DiskProfile {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    /// Held while a file is read, changed and written back, so that two writers lose nothing.
    fn lock(&self) -> Result<File, StoreError> {
        let path = self.home.join("profile.lock");
        lock_file(&path).at(&path)
    }

    fn load<T: DeserializeOwned>(&self, name: &str) -> Result<BTreeMap<String, T>, StoreError> {
        let path = self.home.join(name);
        let Some(content) = read_if_present(&path)? else { return Ok(BTreeMap::new()) };
        // Only the place is named: serde's own message can quote a key.
        serde_json::from_slice(&content)
            .map_err(|error| invalid(&path, format!("it is not valid at line {}; mend or delete it", error.line())))
    }

    fn update<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        key: &str,
        change: impl FnOnce(Option<T>) -> Option<T>,
    ) -> Result<(), StoreError> {
        let _lock = self.lock()?;
        let mut map = self.load(name)?;
        let changed = change(map.remove(key));
        map.extend(changed.map(|value| (key.to_owned(), value)));
        let path = self.home.join(name);
        let text = serde_json::to_string_pretty(&map).map_err(|error| invalid(&path, error))? + "\n";
        write_private(&path, text.as_bytes()).at(&path)
    }
}

fn file_name(name: &str) -> String {
    name.replace('/', "%2F") + ".json"
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, StoreError> {
    match read_protected(path, MAX_FILE_BYTES) {
        Err(FileError::NotFound) => Ok(None),
        content => content.map(Some).at(path),
    }
}

impl Profile for DiskProfile {
    fn parse_settings(&self, text: &str) -> Result<Value, String> {
        jsonc::parse(text)
    }

    fn save_setting(&self, key: &[String], value: &Value) -> Result<(), StoreError> {
        let _lock = self.lock()?;
        let named = self.home.join("settings.json");
        // People keep this file in a dotfiles repository, behind a link.
        let path = resolve(&named).at(&named)?;
        let old = String::from_utf8(read_if_present(&path)?.unwrap_or_default());
        let old = old.map_err(|_| invalid(&path, "it is not UTF-8; save it as UTF-8 first"))?;
        let new = jsonc::set(&old, key, value).map_err(|cause| invalid(&path, cause))?;
        write_private(&path, new.as_bytes()).at(&path)
    }

    fn credentials(&self) -> Result<BTreeMap<String, Credential>, StoreError> {
        let credential = |stored| match stored {
            StoredKey::Key(key) => Credential::Key(key),
            StoredKey::Command(command) => Credential::Command(command),
        };
        Ok(self.load(KEYS)?.into_iter().map(|(provider, stored)| (provider, credential(stored))).collect())
    }

    fn save_credential(&self, provider: &str, credential: Credential) -> Result<(), StoreError> {
        let stored = match credential {
            Credential::Key(key) => StoredKey::Key(key),
            Credential::Command(command) => StoredKey::Command(command),
        };
        self.update(KEYS, provider, |_| Some(stored))
    }

    fn trusted_settings(&self, root: &Path) -> Result<Option<String>, StoreError> {
        Ok(self.load(TRUSTED)?.remove(root.to_string_lossy().as_ref()))
    }

    fn trust_settings(&self, root: &Path, text: Option<String>) -> Result<(), StoreError> {
        self.update(TRUSTED, &root.to_string_lossy(), |_| text)
    }

    fn allowed(&self, root: &Path) -> Result<Vec<String>, StoreError> {
        Ok(self.load(ALLOWED)?.remove(root.to_string_lossy().as_ref()).unwrap_or_default())
    }

    fn allow(&self, root: &Path, rules: &[String]) -> Result<(), StoreError> {
        self.update(ALLOWED, &root.to_string_lossy(), |old: Option<BTreeSet<String>>| {
            Some(old.into_iter().flatten().chain(rules.iter().cloned()).collect())
        })
    }

    fn cached(&self, name: &str) -> Option<Value> {
        serde_json::from_slice(&read_protected(&self.home.join(CACHE).join(file_name(name)), MAX_FILE_BYTES).ok()?).ok()
    }

    fn cache(&self, name: &str, value: &Value) {
        // Whoever misses it makes it again.
        let _ = write_private(&self.home.join(CACHE).join(file_name(name)), value.to_string().as_bytes());
    }

    fn prompt_history(&self) -> Result<Vec<String>, StoreError> {
        lines::read(&self.home.join(HISTORY))
    }

    fn remember_prompt(&self, text: &str, max_bytes: u64) -> Result<(), StoreError> {
        let (_lock, path) = (self.lock()?, self.home.join(HISTORY));
        if lines::append(&path, &text)?.metadata().at(&path)?.len() <= max_bytes {
            return Ok(());
        }
        let prompts: Vec<String> = lines::read(&path)?;
        lines::replace(&path, &prompts[prompts.len() / 2..])
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use serde_json::json;

    use super::*;

    #[test]
    fn saving_a_setting_writes_through_a_link_and_keeps_comments() {
        let home = tempfile::tempdir().unwrap();
        let (link, target) = (home.path().join("settings.json"), home.path().join("dotfiles.json"));
        fs_err::write(&target, "\u{feff}{\r\n  // mine\r\n  \"model\": \"a/b\",\r\n}\r\n").unwrap();
        symlink(&target, &link).unwrap();

        DiskProfile::new(home.path()).save_setting(&["model".into()], &json!("c/d")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs_err::read_to_string(target).unwrap(), "\u{feff}{\r\n  // mine\r\n  \"model\": \"c/d\",\r\n}\r\n");
    }

    #[test]
    fn keys_are_private_and_never_behind_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().join("home");
        let profile = DiskProfile::new(&home);
        let (key, command) = (Credential::Key(Secret::new("sk-1")), Credential::Command("pass k".into()));
        profile.save_credential("a", key.clone()).unwrap();
        profile.save_credential("b", command.clone()).unwrap();
        assert_eq!(profile.credentials().unwrap(), [("a".into(), key), ("b".into(), command)].into());
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&home), mode(&home.join(KEYS))), (0o700, 0o600));

        fs_err::rename(home.join(KEYS), home.join("elsewhere")).unwrap();
        symlink("elsewhere", home.join(KEYS)).unwrap();
        assert!(profile.credentials().unwrap_err().to_string().ends_with("it is a symbolic link"));
    }

    #[test]
    fn the_newest_prompts_stay_when_the_history_is_trimmed() {
        let home = tempfile::tempdir().unwrap();
        let profile = DiskProfile::new(home.path());
        let prompts: Vec<_> = (0..25).map(|n| format!("{n}\n{}", "x".repeat(50_000))).collect();
        prompts.iter().for_each(|text| profile.remember_prompt(text, 1 << 20).unwrap());
        let kept = profile.prompt_history().unwrap();
        assert!((10..25).contains(&kept.len()) && prompts.ends_with(&kept));
    }

    #[test]
    fn a_broken_key_file_is_not_quoted() {
        let home = tempfile::tempdir().unwrap();
        fs_err::write(home.path().join(KEYS), r#"{"openai": "sk-secret"}"#).unwrap();
        let message = DiskProfile::new(home.path()).credentials().unwrap_err().to_string();
        assert!(message.contains("line 1") && !message.contains("sk-secret"), "{message}");
    }
}
