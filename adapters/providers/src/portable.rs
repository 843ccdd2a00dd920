//! Makes a stored call acceptable to whichever API it is replayed to.

use ports::{ModelSpec, Quirk, ToolCall};
use serde::de::IgnoredAny;

use crate::dialect::has;

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// A server's own ids go back as they came. Others become nine letters and digits where they would not fit.
pub fn call_id(spec: &ModelSpec, is_own: bool, id: &str) -> String {
    let fits = if has(spec, Quirk::StrictMessages) {
        id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
    } else {
        is_own || (id.len() <= 40 && id.chars().all(is_plain))
    };
    if fits {
        return id.to_owned();
    }
    let hash = xxhash_rust::xxh3::xxh3_64(id.as_bytes());
    (0..9).filter_map(|place| char::from_digit((hash / 36u64.pow(place) % 36) as u32, 36)).collect()
}

/// A model can invent a name that its own API then refuses in the history.
pub fn tool_name(tool: &str) -> String {
    let name: String = tool.chars().take(64).map(|c| if is_plain(c) { c } else { '_' }).collect();
    if name.is_empty() { "unnamed".into() } else { name }
}

/// Arguments that are not a whole JSON object are never repaired: they go back empty.
pub fn arguments(call: &ToolCall) -> &str {
    let is_object = call.arguments.trim_start().starts_with('{');
    if is_object && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok() { &call.arguments } else { "{}" }
}

#[cfg(test)]
mod tests {
    use ports::Api;

    use super::*;
    use crate::testing::spec;

    #[test]
    fn ids_change_only_where_they_would_be_refused() {
        let (plain, strict) = (spec(Api::Chat, "m", &[]), spec(Api::Chat, "m", &[Quirk::StrictMessages]));
        assert_eq!(call_id(&plain, true, "functions.read:0"), "functions.read:0");
        assert_eq!(call_id(&plain, false, "toolu_01"), "toolu_01");
        assert_eq!(call_id(&strict, true, "abcDEF123"), "abcDEF123");

        let mapped = [call_id(&plain, false, "functions.read:0"), call_id(&strict, true, "toolu_01")];
        assert!(mapped.iter().all(|id| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())));
        assert_ne!(mapped[0], mapped[1]);
    }
}
