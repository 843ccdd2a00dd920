//! Cuts streaming Markdown into pieces that each parse alone, so that a frame never costs more than one small piece.

/// A code block or a list is cut between two lines once it is this long.
const LONG_BYTES: usize = 4 << 10;
/// Anything is cut once it is this long.
const MAX_BYTES: usize = 32 << 10;

pub struct Piece {
    pub text: String,
    /// It carries on the block of the piece before.
    pub is_joined: bool,
}

#[derive(Default)]
pub struct Splitter {
    /// The line that opened the code block that we are in.
    fence: Option<String>,
    /// Where the unfinished line starts in the piece.
    line_start: usize,
    follows_blank: bool,
}

/// `text` in bits that are short, and hold a line ending only at their end.
pub fn bits(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bit = text[..text.floor_char_boundary(LONG_BYTES)].split_inclusive('\n').next()?;
        text = &text[bit.len()..];
        Some(bit)
    })
}

impl Splitter {
    /// Adds a bit to `piece`. If that ends the piece, its rest is moved to the next.
    pub fn push(&mut self, piece: &mut String, bit: &str) -> Option<Piece> {
        piece.push_str(bit);
        let opener = self.fence.clone().unwrap_or_default();
        if !bit.ends_with('\n') {
            return (piece.len() - self.line_start > MAX_BYTES).then(|| {
                self.line_start = opener.len();
                Piece { text: opener, is_joined: true }
            });
        }
        let (start, follows_blank) = (self.line_start, self.follows_blank);
        let line = &piece[start..];
        let is_long = start > LONG_BYTES;
        let cuts = match &self.fence {
            Some(fence) if closes(fence, line) => false,
            Some(_) => is_long,
            None if line.starts_with(char::is_whitespace) || line.starts_with('|') && !follows_blank => {
                start > MAX_BYTES
            }
            None => is_long || (follows_blank && !is_item(line) && !piece[..start].trim().is_empty()),
        };
        self.fence = match self.fence.take() {
            Some(fence) => Some(fence).filter(|fence| !closes(fence, line)),
            None => opens(line),
        };
        self.follows_blank = self.fence.is_none() && line.trim().is_empty();
        let next = cuts.then(|| Piece { text: opener + &piece.split_off(start), is_joined: !follows_blank });
        self.line_start = next.as_ref().map_or(piece.len(), |next| next.text.len());
        next
    }
}

fn marks(line: &str) -> &str {
    let line = line.trim_start();
    let rest = if line.starts_with('~') { line.trim_start_matches('~') } else { line.trim_start_matches('`') };
    &line[..line.len() - rest.len()]
}

fn opens(line: &str) -> Option<String> {
    let (marks, line) = (marks(line), line.trim_start());
    (marks.len() >= 3 && !line[marks.len()..].contains('`')).then(|| line.to_owned())
}

fn closes(fence: &str, line: &str) -> bool {
    marks(line).starts_with(marks(fence)) && line.trim() == marks(line)
}

fn is_item(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] = if rest.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ "] };
    markers.iter().any(|marker| rest.starts_with(marker))
}
