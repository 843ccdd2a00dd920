//! Guesses sizes in tokens, a little on the high side. A real tokenizer would be exact for one vendor only.

use ports::{Message, Part, Setup};

const IMAGE: u64 = 1500;
const FRAMING: u64 = 6;

pub fn of_text(text: &str) -> u64 {
    // In twentieths. Numbers and punctuation split far more often than words do.
    let weight = |byte: &u8| match byte {
        b'a'..=b'z' | b' ' => 5,
        b'A'..=b'Z' | 0x80.. => 7,
        _ => 12,
    };
    text.as_bytes().iter().map(weight).sum::<u64>().div_ceil(20)
}

pub fn of_message(message: &Message) -> u64 {
    let of_part = |part: &Part| match part {
        Part::Text { text, .. } | Part::Reasoning { text, .. } => of_text(text),
        Part::Call(call) => of_text(&call.arguments) + 3 * FRAMING,
    };
    FRAMING
        + match message {
            Message::User(content) => of_text(&content.text) + IMAGE * content.images.len() as u64,
            Message::Assistant(reply) => reply.parts.iter().map(of_part).sum(),
            Message::Tool(result) => of_text(&result.content) + 2 * FRAMING + IMAGE * u64::from(result.image.is_some()),
        }
}

pub fn of_setup(setup: &Setup) -> u64 {
    of_text(&setup.system) + of_text(&serde_json::json!(setup.tools).to_string())
}
