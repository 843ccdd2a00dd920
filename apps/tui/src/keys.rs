//! Which key does what. The help is built from the same table.

mod table;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use termina::event::{KeyCode, KeyEvent, Modifiers};

use crate::fuzzy::nearest;
pub use table::{ACTIONS, Action, ActionRow};

const NAMED: &[(&str, KeyCode)] = &[
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Escape),
    ("Tab", KeyCode::Tab),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PgUp", KeyCode::PageUp),
    ("PgDn", KeyCode::PageDown),
];
const MODIFIERS: &[(&str, Modifiers)] =
    &[("Ctrl-", Modifiers::CONTROL), ("Alt-", Modifiers::ALT), ("Shift-", Modifiers::SHIFT)];

/// One spelling for a key, however the terminal reported it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: Modifiers,
}

impl Key {
    /// What it types, if it is plain text.
    pub fn text(self) -> Option<char> {
        match self.code {
            KeyCode::Char(c) if (self.modifiers - Modifiers::SHIFT).is_empty() && !c.is_control() => Some(c),
            _ => None,
        }
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let modifiers = event.modifiers - Modifiers::CAPS_LOCK - Modifiers::NUM_LOCK;
        match event.code {
            KeyCode::BackTab => Self { code: KeyCode::Tab, modifiers: modifiers | Modifiers::SHIFT },
            KeyCode::Char(c) if modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT) => {
                // Old terminals send one byte for Ctrl-7 and Ctrl-_.
                let c = if c == '7' && modifiers == Modifiers::CONTROL { '_' } else { c.to_ascii_lowercase() };
                Self { code: KeyCode::Char(c), modifiers: modifiers - Modifiers::SHIFT }
            }
            code => Self { code, modifiers },
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let spelled = written.trim().to_lowercase().replace('+', "-");
        let (mut rest, mut modifiers) = (spelled.as_str(), Modifiers::NONE);
        while let Some((prefix, modifier)) =
            MODIFIERS.iter().find(|(prefix, _)| rest.starts_with(&prefix.to_lowercase()))
        {
            (rest, modifiers) = (&rest[prefix.len()..], modifiers | *modifier);
        }
        let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(rest)).map(|(_, code)| *code);
        let function = rest.strip_prefix('f').and_then(|number| number.parse().ok()).map(KeyCode::Function);
        let code = named.or(function).or(rest.parse().ok().map(KeyCode::Char));
        let key = code.map(|code| Self::from(KeyEvent::new(code, modifiers)));
        key.filter(|key| key.text().is_none()).ok_or_else(|| format!("`{written}` is not a key such as ctrl-x or f2"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut held = MODIFIERS.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier));
        held.try_for_each(|(prefix, _)| f.write_str(prefix))?;
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (_, KeyCode::Char(c)) => write!(f, "{}", c.to_ascii_uppercase()),
            (_, KeyCode::Function(number)) => write!(f, "F{number}"),
            (_, other) => write!(f, "{other:?}"),
        }
    }
}

pub struct Keymap(Vec<(Key, Action)>);

impl Default for Keymap {
    fn default() -> Self {
        let bindings = ACTIONS.iter().flat_map(|row| row.keys.split(' ').map(|key| (key, row.action)));
        Self(bindings.map(|(key, action)| (key.parse().expect("the table is valid"), action)).collect())
    }
}

impl Keymap {
    /// Gives each named action these keys alone, and tells of what could not be understood.
    pub fn rebind(&mut self, settings: &BTreeMap<String, Vec<String>>) -> Vec<String> {
        let mut rebind = |name: &str, keys: &[String]| {
            let row = ACTIONS.iter().find(|row| row.name.eq_ignore_ascii_case(name));
            let action = row
                .ok_or_else(|| {
                    format!(
                        "the nearest action is `{}`",
                        nearest(name, ACTIONS.iter().map(|row| row.name)).unwrap_or_default()
                    )
                })?
                .action;
            let keys = keys.iter().map(|key| key.parse()).collect::<Result<Vec<Key>, _>>()?;
            self.0.retain(|(key, bound)| *bound != action && !keys.contains(key));
            self.0.extend(keys.into_iter().map(|key| (key, action)));
            Ok::<_, String>(())
        };
        let problems = settings.iter().filter_map(|(name, keys)| Some((name, rebind(name, keys).err()?)));
        problems.map(|(name, problem)| format!("`keys.{name}` in the settings is ignored: {problem}")).collect()
    }

    pub fn action(&self, key: Key) -> Option<Action> {
        self.0.iter().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |(_, bound)| *bound == action).map(|(key, _)| key.to_string())
    }

    /// The key to name in a hint.
    pub fn key(&self, action: Action) -> String {
        self.keys(action).next().unwrap_or_else(|| "(no key)".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_actions_and_each_reads_back() {
        let keymap = Keymap::default();
        for (key, action) in &keymap.0 {
            assert_eq!((keymap.action(*key), key.to_string().parse()), (Some(*action), Ok(*key)));
        }
    }

    proptest::proptest! {
        #[test]
        fn any_spelling_of_a_key_reads_back_the_same(written in "((ctrl|Alt|SHIFT)[-+]){0,3}([a-zA-Z_é-]|f[0-9]{1,3}|enter|Tab|)") {
            if let Ok(key) = written.parse::<Key>() {
                proptest::prop_assert_eq!(key.to_string().parse(), Ok(key));
            }
        }
    }

    #[test]
    fn settings_move_a_key_and_name_their_mistakes() {
        let mut keymap = Keymap::default();
        let settings = [("send", "Ctrl+J"), ("sned", "f2"), ("undo", "x")];
        let problems = keymap.rebind(&settings.map(|(name, key)| (name.to_owned(), vec![key.to_owned()])).into());
        assert_eq!(keymap.keys(Action::Send).collect::<Vec<_>>(), ["Ctrl-J"]);
        assert_eq!(keymap.key(Action::Newline), "Shift-Enter");
        assert!(problems[0].ends_with("`send`") && problems[1].contains("`x` is not a key"));
    }
}
