//! Makes outside text harmless to a terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// Controls, and the marks that reorder text so that it reads as something else.
fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows each control code as a symbol. Removing whole sequences would let one hide the text inside it.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let shown = |c: char| match c {
        c if !is_unsafe(c) => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.trim_end_matches('\r').replace("\r\n", "\n").chars().map(shown).collect()
}

/// The same, on one line.
pub fn safe_line(text: &str) -> String {
    safe(text).replace('\n', "␊").replace('\t', " ")
}

/// One line of JSON. JSON itself lets C1 controls through unescaped.
pub fn safe_json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    if !json.contains(is_unsafe) {
        return Ok(json);
    }
    Ok(json.chars().fold(String::new(), |mut escaped, c| {
        let _ = if is_unsafe(c) { write!(escaped, "\\u{:04x}", c as u32) } else { escaped.write_char(c) };
        escaped
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b]52;c;x\x07\r\n\tb\rc\u{9b}2J\u{202e}这";

    #[test]
    fn codes_become_symbols_and_hide_nothing() {
        assert_eq!(safe(HOSTILE), "a␛]52;c;x␇\n\tb␍c\u{fffd}2J\u{fffd}这");
    }

    #[test]
    fn json_keeps_every_character_but_prints_no_code() {
        let json = safe_json(&HOSTILE).unwrap();
        assert!(!json.contains(is_unsafe));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
