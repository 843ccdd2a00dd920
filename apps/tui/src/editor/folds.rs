//! A large paste stands in the draft as one private-use character, so it moves, deletes and undoes as a whole.

const FIRST: u32 = 0x10_F000;
const MAX_FOLDS: u32 = 0xFF0;
const LARGE_LINES: usize = 12;
const LARGE_BYTES: usize = 1500;
/// More than this would slow each key press.
const HUGE_BYTES: usize = 32 << 10;

#[derive(Default)]
pub struct Folds(Vec<Fold>);

struct Fold {
    text: String,
    label: String,
}

pub fn is_fold(c: char) -> bool {
    (FIRST..FIRST + MAX_FOLDS).contains(&(c as u32))
}

impl Folds {
    /// What to put in the draft for pasted text.
    pub fn keep_large(&mut self, text: &str) -> String {
        if text.len() > LARGE_BYTES || text.lines().count() > LARGE_LINES {
            self.fold(text)
        } else {
            self.keep_huge(text)
        }
    }

    /// What to put in the draft for text that comes back. What was folded before is folded again.
    pub fn restore(&mut self, text: &str) -> String {
        let known = self.0.iter().map(|fold| fold.text.trim_end()).filter(|known| !known.is_empty());
        match known.filter_map(|known| Some((text.split_once(known)?, known))).max_by_key(|(_, known)| known.len()) {
            Some(((before, after), known)) => {
                let known = known.to_owned();
                [self.keep_huge(before), self.fold(&known), self.keep_huge(after)].concat()
            }
            None => self.keep_huge(text),
        }
    }

    fn keep_huge(&mut self, text: &str) -> String {
        if text.len() > HUGE_BYTES || text.contains(is_fold) { self.fold(text) } else { text.to_owned() }
    }

    pub fn label(&self, c: char) -> Option<&str> {
        self.get(c).map(|fold| &*fold.label)
    }

    pub fn unfold(&self, text: &str) -> String {
        text.chars().fold(String::new(), |mut whole, c| {
            match self.get(c) {
                Some(fold) => whole.push_str(&fold.text),
                None => whole.push(c),
            }
            whole
        })
    }

    fn fold(&mut self, text: &str) -> String {
        let index = self.0.iter().position(|fold| fold.text == text).unwrap_or(self.0.len());
        let Some(mark) = char::from_u32(FIRST + index as u32).filter(|c| is_fold(*c)) else { return text.to_owned() };
        if index == self.0.len() {
            let label = match text.lines().count() {
                1 => format!("[{} characters pasted]", text.chars().count()),
                lines => format!("[{lines} lines pasted]"),
            };
            self.0.push(Fold { text: text.to_owned(), label });
        }
        mark.to_string()
    }

    fn get(&self, c: char) -> Option<&Fold> {
        self.0.get((c as u32).checked_sub(FIRST)? as usize)
    }
}
