//! A conversation as a reader meets it: a row of small blocks, folded from events.

mod call;
mod pieces;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ports::{AssistantMessage, Changes, Cut, Entry, Event, Level, Note, Outcome, Page, Part, Reporter, UserMessage};

use crate::{amount, changes_summary, dollars, subagent_progress};
pub use call::{Call, CallState};
use pieces::Splitter;

/// It stays the same when earlier blocks are loaded.
pub type BlockId = i64;

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Prompt(Arc<UserMessage>),
    Reasoning(String),
    /// Markdown that can be drawn on its own. A long answer is many of these.
    Answer(String),
    /// One call, or a run of those that only read.
    Calls(Vec<Call>),
    /// The files that a turn changed.
    Changes(String),
    /// What the model was told by a check or a hook: a headline, and what was printed.
    Report(String, String),
    Notice(Level, String),
    Failure(String),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub content: Content,
    /// It changes whenever the content does.
    pub revision: u64,
    /// No blank line stands before it.
    pub is_joined: bool,
    /// It belongs to a reply that is still streaming.
    pub is_live: bool,
}

#[derive(Default)]
pub struct Transcript {
    blocks: VecDeque<Block>,
    first: BlockId,
    revision: u64,
    splitter: Splitter,
    /// Where the loaded part starts in the log.
    start: usize,
    /// Results whose calls are on the page before.
    orphans: Vec<Entry>,
    last_answer: String,
    has_entries: bool,
}

impl Transcript {
    pub fn new(page: &Page) -> Self {
        let mut transcript = Self { start: page.start, ..Self::default() };
        page.entries.iter().for_each(|entry| transcript.entry(entry));
        transcript
    }

    /// Turns to another history. Notices that came before any conversation stay.
    pub fn replace(&mut self, page: &Page) {
        let old = std::mem::replace(self, Self::new(page));
        if !old.has_entries {
            old.blocks.into_iter().for_each(|block| self.add(block.content));
        }
    }

    pub fn ids(&self) -> Range<BlockId> {
        self.first..self.first + self.blocks.len() as BlockId
    }

    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.blocks.get(usize::try_from(id - self.first).ok()?)
    }

    /// What to ask for to get the page before, if there is one.
    pub fn earlier(&self) -> Option<usize> {
        Some(self.start).filter(|start| *start > 0)
    }

    pub fn last_answer(&self) -> &str {
        &self.last_answer
    }

    pub fn prepend(&mut self, mut page: Page) {
        page.entries.append(&mut self.orphans);
        let Self { blocks, start, orphans, last_answer, .. } = Self::new(&page);
        self.first -= blocks.len() as BlockId;
        blocks.into_iter().rev().for_each(|block| self.blocks.push_front(block));
        (self.start, self.orphans) = (start, orphans);
        if self.last_answer.is_empty() {
            self.last_answer = last_answer;
        }
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Entry(entry) => self.entry(entry),
            Event::TextDelta { text } => self.answer(text, true),
            Event::ReasoningDelta { text } => match self.live_end() {
                Some(Content::Reasoning(so_far)) => so_far.push_str(text),
                _ => self.push(Content::Reasoning(text.clone()), false, true),
            },
            Event::Retrying { .. } => self.drop_live(),
            Event::ToolStarted { call_id, at } => self.update_call(Some(call_id), |call| call.start(*at)),
            Event::ShellStarted { command, at } => {
                self.add(Content::Calls(vec![Call::of_user(command)]));
                self.update_call(None, |call| call.start(*at));
            }
            Event::Output { call_id, lines, partial } => {
                self.update_call(call_id.as_deref(), |call| call.print(lines, partial));
            }
            _ if let Some((call_id, line)) = subagent_progress(event) => {
                self.update_call(Some(call_id), |call| call.print(&line, ""));
            }
            Event::Notice { level, text } => self.add(Content::Notice(*level, text.clone())),
            Event::Error(error) => self.add(Content::Failure(error.message.clone())),
            _ => {}
        }
    }

    /// Adds a block at the end, but never into the middle of a streaming reply.
    pub fn add(&mut self, content: Content) {
        let at = self.blocks.len() - self.blocks.iter().rev().take_while(|block| block.is_live).count();
        let before = at.checked_sub(1).map(|index| &self.blocks[index].content);
        let is_joined = matches!(
            (before, &content),
            (Some(Content::Calls(_) | Content::Reasoning(_)), Content::Calls(_) | Content::Reasoning(_))
                | (Some(Content::Notice(..)), Content::Notice(..))
        );
        self.revision += 1;
        self.blocks.insert(at, Block { content, revision: self.revision, is_joined, is_live: false });
    }

    fn entry(&mut self, entry: &Entry) {
        self.has_entries = true;
        let notice = |text: &str| Content::Notice(Level::Info, text.to_owned());
        match entry {
            Entry::User(message) => self.add(Content::Prompt(message.clone())),
            Entry::Assistant(reply) => self.reply(reply),
            Entry::ToolResult(result) if self.open_call(Some(&result.call_id)).is_none() => {
                self.orphans.push(entry.clone());
            }
            Entry::ToolResult(result) => self.update_call(Some(&result.call_id), |call| call.finish(result.clone())),
            Entry::Shell(run) => {
                if self.open_call(None).is_none() {
                    self.add(Content::Calls(vec![Call::of_user(&run.command)]));
                }
                self.update_call(None, |call| call.finish_run(run));
            }
            Entry::Guide(guide) => self.add(notice(&format!("Loaded {}", guide.path.display()))),
            Entry::Dropped { .. } => {
                self.add(notice("The provider refused an image or old reasoning; it is left out."))
            }
            // A job's end was a notice when it happened.
            Entry::Note(Note::Report { from: Reporter::Check | Reporter::Hook, headline, detail }) => {
                self.add(Content::Report(headline.clone(), detail.clone()))
            }
            Entry::TurnEnded { outcome, usage, .. } => {
                self.drop_live();
                match outcome {
                    Outcome::Done => {}
                    Outcome::Interrupted => self.add(notice("Interrupted.")),
                    Outcome::Failed { message } => self.add(Content::Failure(message.clone())),
                }
                usage
                    .cost_usd
                    .into_iter()
                    .for_each(|cost| self.add(notice(&format!("This turn cost {}.", dollars(cost)))));
            }
            Entry::Changes { changes, .. } => {
                self.drop_live();
                changes_summary(changes).into_iter().for_each(|summary| self.add(Content::Changes(summary)));
            }
            Entry::Compacted(compaction) => {
                self.add(notice(&format!("Compacted a conversation of {} tokens.", amount(compaction.tokens_before))))
            }
            Entry::Rewound { cut, files } => {
                let changes = Changes { files: files.to_vec(), left_out: Vec::new() };
                let files = changes_summary(&changes).unwrap_or_else(|| "no file changed".to_owned());
                self.add(notice(&match cut {
                    Cut::Undone => format!("The rewind is undone; {files}."),
                    Cut::Nothing => format!("Rewound the files only; {files}. /redo takes that back."),
                    Cut::From(_) => format!("Rewound to here; {files}. /redo takes that back."),
                }));
            }
            Entry::Setup(_)
            | Entry::Checkpoint { .. }
            | Entry::Note(_)
            | Entry::ModelChosen { .. }
            | Entry::Spent { .. } => {}
        }
    }

    /// The whole reply takes the place of its deltas. It splits the same way, so a reader keeps their place.
    fn reply(&mut self, reply: &AssistantMessage) {
        self.drop_live();
        for part in &reply.parts {
            match part {
                Part::Text { text, .. } | Part::Reasoning { text, .. } if text.trim().is_empty() => {}
                Part::Text { text, .. } => self.answer(text, false),
                Part::Reasoning { text, .. } => self.add(Content::Reasoning(text.clone())),
                Part::Call(call) => self.call(Call::of_model(call)),
            }
        }
        if let Some(text) = Some(reply.text()).filter(|text| !text.trim().is_empty()) {
            self.last_answer = text;
        }
    }

    fn answer(&mut self, text: &str, is_live: bool) {
        if !matches!(self.live_end(), Some(Content::Answer(_))) {
            self.splitter = Splitter::default();
            self.push(Content::Answer(String::new()), false, is_live);
        }
        for bit in pieces::bits(text) {
            let Some(Block { content: Content::Answer(piece), .. }) = self.blocks.back_mut() else { return };
            if let Some(next) = self.splitter.push(piece, bit) {
                self.push(Content::Answer(next.text), next.is_joined, is_live);
            }
        }
    }

    fn call(&mut self, call: Call) {
        match self.blocks.back_mut() {
            Some(Block { content: Content::Calls(run), revision, .. }) if call.only_reads() && run[0].only_reads() => {
                run.push(call);
                self.revision += 1;
                *revision = self.revision;
            }
            _ => self.add(Content::Calls(vec![call])),
        }
    }

    fn push(&mut self, content: Content, is_joined: bool, is_live: bool) {
        let follows_work = matches!(self.blocks.back(), Some(Block { content: Content::Calls(_), .. }));
        let is_joined = is_joined || (follows_work && matches!(content, Content::Reasoning(_)));
        self.revision += 1;
        self.blocks.push_back(Block { content, revision: self.revision, is_joined, is_live });
    }

    /// The block that deltas go to, marked as changed.
    fn live_end(&mut self) -> Option<&mut Content> {
        let block = self.blocks.back_mut().filter(|block| block.is_live)?;
        self.revision += 1;
        block.revision = self.revision;
        Some(&mut block.content)
    }

    fn drop_live(&mut self) {
        while self.blocks.pop_back_if(|block| block.is_live).is_some() {}
    }

    fn open_call(&mut self, id: Option<&str>) -> Option<(&mut Call, &mut u64)> {
        self.blocks.iter_mut().rev().find_map(|block| {
            let Content::Calls(calls) = &mut block.content else { return None };
            Some((calls.iter_mut().find(|call| call.awaits(id))?, &mut block.revision))
        })
    }

    fn update_call(&mut self, id: Option<&str>, change: impl FnOnce(&mut Call)) {
        self.revision += 1;
        let newest = self.revision;
        if let Some((call, revision)) = self.open_call(id) {
            change(call);
            *revision = newest;
        }
    }
}

#[cfg(test)]
mod tests;
