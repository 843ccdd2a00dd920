//! Checks one settings file against the schema, and merges it over the ones before.

use serde_json::Value;

use super::from_value;
use crate::text::nearest;

/// Lists that a project adds to. It replaces any other.
const ADDED_UP: &[&str] = &[
    "skills.disabled",
    "permissions.allow",
    "permissions.deny",
    "permissions.writable",
    "permissions.unmask",
    "permissions.pass_env",
    "hooks.session_start",
    "hooks.prompt",
    "hooks.before_tool",
    "hooks.after_tool",
    "hooks.turn_end",
];

/// Mends the letter case of known keys, removes unknown ones, and gives a warning for each of those.
pub fn check(layer: &mut Value) -> Result<Vec<String>, String> {
    if layer.is_null() {
        *layer = Value::Object(Default::default());
        return Ok(vec!["it holds no settings".to_owned()]);
    }
    if !layer.is_object() {
        return Err("it must hold one JSON object".to_owned());
    }
    drop_nulls(layer);
    let mut warnings = Vec::new();
    // What was understood, written back, shows every known key. A mended key reveals its children on the next round.
    loop {
        let known = serde_json::to_value(from_value(layer)?).map_err(|error| error.to_string())?;
        if !compare(layer, &known, "", &mut warnings)? {
            return Ok(warnings);
        }
    }
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(object) = value {
        object.retain(|_, child| !child.is_null());
        object.values_mut().for_each(drop_nulls);
    }
}

/// Whether a key was renamed.
fn compare(written: &mut Value, known: &Value, at: &str, warnings: &mut Vec<String>) -> Result<bool, String> {
    let mut renamed = false;
    if let (Value::Array(written), Value::Array(known)) = (&mut *written, known) {
        for (index, (written, known)) in written.iter_mut().zip(known).enumerate() {
            renamed |= compare(written, known, &format!("{at}[{index}]"), warnings)?;
        }
    }
    let (Value::Object(written), Value::Object(known)) = (written, known) else { return Ok(renamed) };
    for key in written.keys().cloned().collect::<Vec<_>>() {
        let path = child(at, &key);
        if let Some(known) = known.get(&key) {
            renamed |= compare(&mut written[&key], known, &path, warnings)?;
            continue;
        }
        let value = written.shift_remove(&key).unwrap_or_default();
        match known.keys().find(|name| folded(name) == folded(&key)) {
            Some(name) if written.contains_key(name) => {
                return Err(format!("`{path}` and `{}` are the same key; keep one", child(at, name)));
            }
            Some(name) => {
                written.insert(name.clone(), value);
                renamed = true;
            }
            None if key == "$schema" => {}
            // A guard that was silently left out would guard nothing.
            None if at == "hooks" => {
                let names = known.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                return Err(format!("`{path}` is no moment for a hook; those are: {names}"));
            }
            None => {
                let hint = nearest(&key, known.keys().map(String::as_str)).unwrap_or_default();
                warnings
                    .push(format!("unknown key `{path}` is ignored; the nearest known one is `{}`", child(at, hint)));
            }
        }
    }
    Ok(renamed)
}

pub fn merge(below: &mut Value, above: Value, at: &str) {
    match (below, above) {
        // A server is replaced whole, or one's token could go to the other's address.
        (Value::Object(below), Value::Object(above)) if at == "mcpServers" => below.extend(above),
        (Value::Object(below), Value::Object(above)) => {
            for (key, value) in above {
                let path = child(at, &key);
                merge(below.entry(key).or_insert(Value::Null), value, &path);
            }
        }
        (Value::Array(below), Value::Array(above)) if ADDED_UP.contains(&at) => below.extend(above),
        (below, above) => *below = above,
    }
}

fn child(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}

fn folded(key: &str) -> String {
    key.trim().replace(['_', '-'], "").to_lowercase()
}
