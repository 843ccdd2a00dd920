/// Earlier prompts, and a place among them.
#[derive(Default)]
pub struct History {
    /// Oldest first.
    prompts: Vec<String>,
    /// While stepping: the prompts and then the draft, each with any edits, and which one is on show.
    visit: Option<(Vec<String>, usize)>,
}

impl History {
    /// Puts those of earlier sessions before any of this one.
    pub fn load(&mut self, mut stored: Vec<String>) {
        self.prompts.retain(|prompt| !stored.contains(prompt));
        stored.append(&mut self.prompts);
        self.prompts = stored;
    }

    /// Whether it was new.
    pub fn add(&mut self, text: &str) -> bool {
        let is_new = !text.trim().is_empty() && self.prompts.last().is_none_or(|last| last != text);
        self.prompts.extend(is_new.then(|| text.to_owned()));
        is_new
    }

    pub fn newest_first(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        self.prompts.iter().rev().filter(|prompt| seen.insert(*prompt)).cloned().collect()
    }

    pub(super) fn step(&mut self, by: isize, shown: String) -> Option<String> {
        let start = || ([&self.prompts[..], &[String::new()]].concat(), self.prompts.len());
        let (texts, at) = self.visit.get_or_insert_with(start);
        texts[*at] = shown;
        *at = at.checked_add_signed(by).filter(|next| *next < texts.len())?;
        Some(texts[*at].clone())
    }

    /// Ends the stepping, and gives the draft that was left behind for an earlier prompt.
    pub fn leave(&mut self) -> Option<String> {
        let (mut texts, _) = self.visit.take().filter(|(texts, at)| at + 1 < texts.len())?;
        texts.pop()
    }
}
