//! Reads the keyboard and the mouse, and tells typing from pasting.

use std::fs::File;
use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use termina::event::{KeyCode, KeyEventKind, Modifiers, MouseButton, MouseEventKind};
use termina::{Event, Parser};
use tokio::net::unix::pipe::Receiver;

use crate::keys::Key;
use crate::view::Gesture;

/// How long the rest of an escape sequence or of an unmarked paste may take to arrive.
const PATIENCE: Duration = Duration::from_millis(30);
/// Nobody types this many keys at once.
const BURST_KEYS: usize = 200;
/// The longest prompt, with room for CRLF and for the markers.
const MAX_PASTE_BYTES: usize = 2 * ports::Prompt::MAX_BYTES;
const PASTE_START: &[u8] = b"\x1b[200~";
const WHEEL_ROWS: isize = 3;
const ESC: u8 = 0x1b;
/// Keyboards send it, and texts do not hold it.
const BACKSPACE: u8 = 0x7f;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Key(Key),
    Paste(String),
    /// It comes as soon as the limit is passed, in place of the paste.
    OverlongPaste,
    Scroll(isize),
    /// With its column and row.
    Point(Gesture, u16, u16),
    Focus(bool),
}

pub struct Keyboard {
    /// It stays blocking, since the shell shares its flags.
    file: Receiver,
    decoder: Decoder,
}

impl Keyboard {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { file: Receiver::from_file_unchecked(file)?, decoder: Decoder::default() })
    }

    /// An error means that the terminal has hung up.
    pub async fn next(&mut self) -> io::Result<Vec<Input>> {
        let mut bytes = [0; 4096];
        let reading = read(&self.file, &mut bytes);
        let length = match self.decoder.is_waiting() {
            true => tokio::time::timeout(PATIENCE, reading).await.ok(),
            false => Some(reading.await),
        };
        match length {
            None => Ok(self.decoder.flush()),
            Some(Err(error)) => Err(error),
            Some(Ok(0)) => Err(io::ErrorKind::UnexpectedEof.into()),
            Some(Ok(length)) => Ok(self.decoder.feed(&bytes[..length])),
        }
    }
}

/// Reads only what is there, so it never blocks.
async fn read(file: &Receiver, bytes: &mut [u8]) -> io::Result<usize> {
    loop {
        file.readable().await?;
        let attempt =
            file.try_io(|| match poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&Timespec::default()))? {
                0 => Err(io::ErrorKind::WouldBlock.into()),
                _ => Ok(rustix::io::read(file, &mut *bytes)?),
            });
        match attempt {
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            read => return read,
        }
    }
}

#[derive(Default)]
struct Decoder {
    parser: Parser,
    /// A paste with no markers around it, so far.
    burst: Option<String>,
    /// The bytes since the last escape, which may be the start of a sequence.
    since_escape: Option<usize>,
    /// The bytes that have come with no input made of them.
    held: usize,
    /// The paste under way has been refused.
    is_dropping: bool,
}

impl Decoder {
    fn is_waiting(&self) -> bool {
        self.burst.is_some() || self.since_escape == Some(0)
    }

    fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        let is_overlong = self.held > MAX_PASTE_BYTES && self.forget_paste(bytes);
        let refusal = (is_overlong && !std::mem::replace(&mut self.is_dropping, true)).then_some(Input::OverlongPaste);
        self.held += bytes.len();
        let inputs = self.decode(bytes);
        refusal.into_iter().chain(self.hand_on(inputs)).collect()
    }

    /// Keeps only the fact that one is under way. That must wait if the marker of its end may be half read.
    fn forget_paste(&mut self, next: &[u8]) -> bool {
        match &mut self.burst {
            Some(burst) => burst.clear(),
            None if next.starts_with(&[ESC]) || self.since_escape.is_none_or(|bytes| bytes >= PASTE_START.len()) => {
                self.parser = Parser::default();
                self.parser.parse(PASTE_START, true);
            }
            None => return false,
        }
        self.held = 0;
        true
    }

    fn hand_on(&mut self, mut inputs: Vec<Input>) -> Vec<Input> {
        if !inputs.is_empty() {
            self.held = 0;
            inputs.retain(|input| !(matches!(input, Input::Paste(_)) && std::mem::take(&mut self.is_dropping)));
        }
        inputs
    }

    fn decode(&mut self, bytes: &[u8]) -> Vec<Input> {
        for byte in bytes {
            // The parser would read two escapes as one.
            if *byte == ESC && self.since_escape == Some(0) {
                self.parser.parse(&[], false);
            }
            self.parser.parse(&[*byte], true);
            self.since_escape = if *byte == ESC { Some(0) } else { self.since_escape.map(|bytes| bytes + 1) };
        }
        let events: Vec<_> = std::iter::from_fn(|| self.parser.pop()).collect();
        // A pasted log may hold control codes. They are left out, so that no key of it acts.
        let text: String = events.iter().filter_map(typed).collect();
        let is_marked = events.iter().any(|event| matches!(event, Event::Paste(_)));
        let goes_on = self.burst.is_some() && (events.is_empty() || !text.is_empty() || bytes.len() > BURST_KEYS);
        let is_corrected = bytes.len() <= BURST_KEYS && bytes.contains(&BACKSPACE);
        if !is_marked && (goes_on || looks_pasted(&text) && !is_corrected) {
            self.burst.get_or_insert_default().push_str(&text);
            return Vec::new();
        }
        self.burst.take().map(Input::Paste).into_iter().chain(events.into_iter().filter_map(input)).collect()
    }

    /// Nothing more has come.
    fn flush(&mut self) -> Vec<Input> {
        self.since_escape = self.since_escape.map(|bytes| bytes.max(1));
        self.parser.parse(&[], false);
        let inputs = self.burst.take().map(Input::Paste).into_iter().chain(self.parser.pop().and_then(input)).collect();
        self.hand_on(inputs)
    }
}

/// Text that ends in Enter may have been typed ahead. Text that goes on after a line ending was pasted.
fn looks_pasted(text: &str) -> bool {
    text.len() > BURST_KEYS || text.strip_suffix('\n').unwrap_or(text.trim_end_matches('\r')).contains(['\r', '\n'])
}

/// The character that the terminal sent for this event, if it was only that.
fn typed(event: &Event) -> Option<char> {
    let Event::Key(key) = event else { return None };
    match (key.code, key.modifiers) {
        (KeyCode::Enter, Modifiers::NONE) => Some('\r'),
        (KeyCode::Char('j'), Modifiers::CONTROL) => Some('\n'),
        (KeyCode::Tab, Modifiers::NONE) => Some('\t'),
        _ => Key::from(*key).text(),
    }
}

fn input(event: Event) -> Option<Input> {
    Some(match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => Input::Key(key.into()),
        Event::Paste(text) => Input::Paste(text),
        Event::FocusIn => Input::Focus(true),
        Event::FocusOut => Input::Focus(false),
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::ScrollUp => Input::Scroll(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => Input::Scroll(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => Input::Point(Gesture::Press, mouse.column, mouse.row),
            MouseEventKind::Drag(MouseButton::Left) => Input::Point(Gesture::Drag, mouse.column, mouse.row),
            MouseEventKind::Up(MouseButton::Left) => Input::Point(Gesture::Release, mouse.column, mouse.row),
            _ => return None,
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(chunks: &[&[u8]]) -> Vec<Input> {
        let mut decoder = Decoder::default();
        let fed: Vec<_> = chunks.iter().flat_map(|chunk| decoder.feed(chunk)).collect();
        [fed, decoder.flush()].concat()
    }

    fn key(name: &str) -> Input {
        Input::Key(name.parse().unwrap())
    }

    #[test]
    fn a_paste_is_one_input_with_or_without_markers_wherever_it_is_split() {
        let text = "这 line\r\n".repeat(500);
        for sent in [text.clone(), format!("\x1b[200~{text}\x1b[201~")] {
            for size in [11, 1000, 4096] {
                assert_eq!(decoded(&sent.as_bytes().chunks(size).collect::<Vec<_>>()), [Input::Paste(text.clone())]);
            }
        }
    }

    #[test]
    fn no_control_code_makes_an_unmarked_paste_act() {
        for code in ["\x0c", "\x08", "\x1b[1A", "\x1b[31m"] {
            let (start, end) = (format!("one{code}\r!two\r"), format!("{code}three\r"));
            assert_eq!(decoded(&[start.as_bytes(), end.as_bytes()]), [Input::Paste("one\r!two\rthree\r".into())]);
        }
        assert_eq!(decoded(&[b"one\rtwo", b"\x03"]), [Input::Paste("one\rtwo".into()), key("ctrl-c")]);
    }

    #[test]
    fn a_paste_past_the_limit_is_refused_at_once_and_none_of_it_acts() {
        let (start, middle) = (b"\x1b[200~one\r", "two\r".repeat(100));
        for (start, end) in [(&start[..], &[&b"\x1b[2"[..], b"01~"][..]), (b"one\rtwo", &[b"three\r"])] {
            let mut decoder = Decoder::default();
            decoder.feed(start);
            let mut overflow = |bytes| {
                decoder.held = MAX_PASTE_BYTES + 1;
                decoder.feed(bytes)
            };
            assert_eq!(overflow(middle.as_bytes()), [Input::OverlongPaste]);
            assert!(end.iter().all(|bytes| overflow(bytes).is_empty()) && decoder.flush().is_empty());
            assert_eq!(decoder.feed(b"\x1b[200~next\x1b[201~"), [Input::Paste("next".into())]);
        }
    }

    proptest::proptest! {
        #[test]
        fn a_marked_paste_comes_whole_and_a_key_works_after_any_bytes(text in "[a-z这🙂\t\r\n]{1,40}", size in 1..20usize, junk: Vec<u8>) {
            let sent = format!("\x1b[200~{text}\x1b[201~");
            assert_eq!(decoded(&sent.as_bytes().chunks(size).collect::<Vec<_>>()), [Input::Paste(text)]);

            let mut decoder = Decoder::default();
            let _ = (decoder.feed(&junk), decoder.flush());
            assert_eq!(decoder.feed(b"\x03\x03").last(), Some(&key("ctrl-c")));
        }

        #[test]
        fn a_keys_name_reads_back_the_same(name in "((ctrl|Alt|shift)[-+]){0,2}([a-z_/]|f[1-9]|enter|Up|tab)") {
            if let Ok(key) = name.parse::<Key>() {
                assert_eq!(key.to_string().parse(), Ok(key));
            }
        }
    }

    #[test]
    fn quick_typing_still_sends() {
        assert_eq!(decoded(&[b"hi\r\r"])[2..], [key("enter"), key("enter")]);
        assert_eq!(decoded(&[b"a\x7f\rb"])[1..3], [key("backspace"), key("enter")]);
    }

    #[test]
    fn escapes_are_keys_unless_a_sequence_follows() {
        assert_eq!(decoded(&[b"\x1b\x1b"]), [key("esc"), key("esc")]);
        assert_eq!(decoded(&[b"\x1b", b"[1;3A\x1b[13;2u\x1f"]), [key("alt-up"), key("shift-enter"), key("ctrl-_")]);
    }
}
