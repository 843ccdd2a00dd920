//! What the model sees, folded from a session's entries. Whatever the log holds, the result is a valid request.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use ports::{
    AssistantMessage, Attachment, Compaction, Cut, Dropped, Effort, Entry, FileView, Message, Mode, ModelId, Note,
    Outcome, Part, Setup, SnapshotId, ToolCall, ToolResult, Usage, UserContent, UserMessage,
};

use super::keepsakes::{Keepsakes, shrunk_reply, shrunk_result};
use super::wording::{attachment_text, rewind_text, shell_text};
use crate::permissions::mode_text;
use crate::prompt::guide_text;
use crate::tokens;

const IMAGE_GONE: &str = "[An image stood here. The provider refused it, so it was removed.]";

#[derive(Clone, Default)]
pub struct Context {
    pub setup: Option<Arc<Setup>>,
    pub messages: Vec<Message>,
    /// Calls that await their results.
    open: Vec<ToolCall>,
    /// What was learned while a request or its calls were under way, and may not stand between them.
    held_back: Vec<Message>,
    pub(super) is_in_turn: bool,
    /// Where a compaction can cut.
    pub steps: Vec<Step>,
    pub keepsakes: Keepsakes,
    /// The place of the next entry in the log.
    pub next_index: usize,
    /// That of a turn whose changes are not recorded yet.
    pub checkpoint: Option<SnapshotId>,
    pub known: Known,
    pub chosen: Option<(ModelId, Option<Effort>)>,
    /// The sum over the session.
    pub usage: Usage,
    /// The size of the next request: what the provider last reported, and a guess at what has been added since.
    pub tokens: u64,
    /// A guess at all of it.
    pub estimate: u64,
}

/// Where a prompt or a reply starts.
#[derive(Clone, Copy)]
pub struct Step {
    pub message: usize,
    pub index: usize,
}

/// What the model has been shown.
#[derive(Clone, Default)]
pub struct Known {
    pub folder: PathBuf,
    pub mode: Mode,
    /// By canonical path.
    pub guides: HashSet<PathBuf>,
    pub files: HashMap<PathBuf, FileView>,
    pub call_ids: HashSet<String>,
}

impl Context {
    pub fn apply(&mut self, index: usize, entry: &Entry) {
        let before = self.messages.len();
        self.keepsakes.collect(index, entry);
        self.fold(entry);
        let is_step =
            matches!(entry, Entry::User(_)) || matches!(entry, Entry::Assistant(reply) if has_substance(reply));
        self.steps.extend(is_step.then(|| Step { message: self.messages.len() - 1, index }));
        self.next_index = index + 1;

        let setup = if let Entry::Setup(setup) = entry { tokens::of_setup(setup) } else { 0 };
        let added = setup + self.messages.iter().skip(before).map(tokens::of_message).sum::<u64>();
        self.estimate += added;
        self.tokens = match entry {
            // A server that has dropped part of the request, or leaves out what it had cached, reports too little.
            Entry::Assistant(reply) if reply.usage.input > 0 => {
                reply.usage.input.saturating_add(reply.usage.output).max(self.estimate * 4 / 5)
            }
            _ => self.tokens.saturating_add(added),
        };
    }

    /// Takes what lasts of an entry that has been compacted away.
    pub(super) fn carry(&mut self, index: usize, entry: &Entry) {
        self.keepsakes.collect(index, entry);
        if !matches!(entry, Entry::User(_) | Entry::ToolResult(_)) {
            self.fold(entry);
        }
    }

    /// Starts the conversation anew from what has been carried.
    pub(super) fn brief(&mut self, compaction: &Compaction) {
        let mut briefing = self.keepsakes.briefing(compaction);
        if self.known.mode != Mode::default() {
            briefing += &format!("\n<note>{}</note>", mode_text(self.known.mode));
        }
        if self.setup.as_ref().is_some_and(|setup| setup.folder != self.known.folder) {
            briefing += &format!("\n<note>The working folder is {}.</note>", self.known.folder.display());
        }
        (self.messages, self.held_back) = (vec![said(briefing)], Vec::new());
        self.keepsakes.summary = Some(compaction.summary.clone());
        self.keepsakes.changed_files.extend(compaction.changed_files.iter().cloned());
        self.estimate = self.setup.as_deref().map_or(0, tokens::of_setup) + tokens::of_message(&self.messages[0]);
    }

    /// Takes an entry that outlived a compaction. Its usage tells of a request that no longer is.
    pub(super) fn keep(&mut self, index: usize, entry: &Entry, piece_bytes: Option<usize>) {
        match entry {
            Entry::Assistant(reply) => self.apply(index, &Entry::Assistant(Arc::new(shrunk_reply(reply, piece_bytes)))),
            Entry::ToolResult(result) => self.apply(index, &Entry::ToolResult(shrunk_result(result, piece_bytes))),
            _ => self.apply(index, entry),
        }
        self.tokens = self.estimate;
    }

    fn fold(&mut self, entry: &Entry) {
        match entry {
            Entry::Setup(setup) => {
                self.known.folder.clone_from(&setup.folder);
                self.known.guides.extend(setup.guides.iter().cloned());
                self.setup = Some(setup.clone());
            }
            Entry::User(message) => self.user(message),
            Entry::Assistant(message) => self.assistant(message),
            Entry::ToolResult(result) => self.result(result),
            Entry::Guide(guide) => {
                self.known.guides.insert(guide.canonical.clone());
                self.held_back.push(said(guide_text(guide)));
                // A guide is only ever recorded between two requests.
                self.release();
            }
            Entry::Shell(run) if run.shared => self.held_back.push(said(shell_text(run))),
            Entry::Shell(_) => {}
            Entry::Note(note) => self.note(note),
            Entry::ModelChosen { model, effort } => self.chosen = Some((model.clone(), *effort)),
            Entry::Dropped { what } => self.messages = self.without(*what),
            Entry::Checkpoint { snapshot } => self.checkpoint = Some(snapshot.clone()),
            Entry::Changes { .. } => self.checkpoint = None,
            Entry::Rewound { cut: Cut::Nothing, files } => self.held_back.push(said(rewind_text(files))),
            Entry::Rewound { .. } | Entry::Compacted(_) => {}
            Entry::Spent { usage } => self.usage += *usage,
            Entry::TurnEnded { .. } => self.is_in_turn = false,
        }
    }

    /// The entries that a turn which was cut short still lacks.
    pub fn loose_ends(&self) -> Vec<Entry> {
        let results = self.open.iter().map(|call| Entry::ToolResult(unfinished(call)));
        let end = Entry::TurnEnded { outcome: Outcome::Interrupted, elapsed_ms: 0, usage: Usage::default() };
        results.chain(self.is_in_turn.then_some(end)).collect()
    }

    pub fn open_calls(&self) -> &[ToolCall] {
        &self.open
    }

    pub fn has_images(&self) -> bool {
        self.messages.iter().any(|message| match message {
            Message::User(content) => !content.images.is_empty(),
            Message::Tool(result) => result.image.is_some(),
            Message::Assistant(_) => false,
        })
    }

    /// The messages, with what a provider refused taken out.
    pub fn without(&self, what: Dropped) -> Vec<Message> {
        let strip = |message: &Message| match message {
            Message::Assistant(message) => Some(Message::Assistant(Arc::new(shrunk_reply(message, None)))),
            Message::User(content) if what == Dropped::Images && !content.images.is_empty() => {
                Some(said(format!("{}\n{IMAGE_GONE}", content.text)))
            }
            Message::Tool(result) if what == Dropped::Images && result.image.is_some() => {
                let content = format!("{}\n{IMAGE_GONE}", result.content);
                Some(Message::Tool(Arc::new(ToolResult { content, image: None, ..(**result).clone() })))
            }
            _ => Some(message.clone()),
        };
        self.messages.iter().filter_map(strip).collect()
    }

    fn user(&mut self, message: &UserMessage) {
        self.abandon_calls();
        self.release();
        self.is_in_turn = true;
        let mut content = UserContent { text: message.text.clone(), images: Vec::new() };
        for attachment in &message.attachments {
            match attachment {
                Attachment::File { view, .. } => self.known.saw(view),
                Attachment::Image { image, .. } => content.images.push(image.clone()),
                _ => {}
            }
            content.text.extend(["\n\n", &attachment_text(attachment)]);
        }
        self.messages.push(Message::User(Arc::new(content)));
    }

    fn assistant(&mut self, message: &Arc<AssistantMessage>) {
        self.abandon_calls();
        self.usage += message.usage;

        self.open = message.calls().cloned().collect();
        self.known.call_ids.extend(self.open.iter().map(|call| call.id.clone()));
        if has_substance(message) {
            self.messages.push(Message::Assistant(message.clone()));
        }
    }

    fn result(&mut self, result: &Arc<ToolResult>) {
        // A result whose call was on a damaged line would make every request invalid.
        let Some(index) = self.open.iter().position(|call| call.id == result.call_id) else { return };
        self.open.remove(index);
        self.known.saw(&result.view);
        self.messages.push(Message::Tool(result.clone()));
        self.release();
    }

    fn note(&mut self, note: &Note) {
        let text = match note {
            Note::Folder { path } => {
                self.known.folder.clone_from(path);
                format!("The working folder is now {}.", path.display())
            }
            Note::Mode { mode } => {
                self.known.mode = *mode;
                mode_text(*mode).to_owned()
            }
            // A report is only ever recorded between two requests. What a program printed is no order, so it stands outside.
            Note::Report { headline, detail, .. } => {
                self.held_back.push(said(format!("<note>{headline}</note>\n{detail}")));
                return self.release();
            }
        };
        self.held_back.push(said(format!("<note>{text}</note>")));
    }

    fn abandon_calls(&mut self) {
        self.messages.extend(self.open.drain(..).map(|call| Message::Tool(unfinished(&call))));
    }

    fn release(&mut self) {
        if self.open.is_empty() {
            self.messages.append(&mut self.held_back);
        }
    }
}

impl Known {
    fn saw(&mut self, view: &Option<FileView>) {
        let Some(view) = view else { return };
        let saw_more =
            |old: &FileView| old.fingerprint == view.fingerprint && (old.whole, old.lines) > (view.whole, view.lines);
        if !self.files.get(&view.path).is_some_and(saw_more) {
            self.files.insert(view.path.clone(), view.clone());
        }
    }
}

/// The result of a call whose real result was never recorded.
pub fn unfinished(call: &ToolCall) -> Arc<ToolResult> {
    let content =
        "The call was interrupted, and may or may not have taken effect. Check before you repeat it.".to_owned();
    Arc::new(ToolResult { call_id: call.id.clone(), tool: call.tool.clone(), content, ..ToolResult::default() })
}

fn said(text: String) -> Message {
    Message::User(Arc::new(UserContent { text, images: Vec::new() }))
}

/// Every API refuses a message that holds nothing, or only reasoning.
fn has_substance(message: &AssistantMessage) -> bool {
    message.parts.iter().any(|part| match part {
        Part::Text { text, .. } => !text.trim().is_empty(),
        Part::Call(_) => true,
        Part::Reasoning { .. } => false,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{assert_valid, call, reply};

    proptest! {
        #[test]
        fn any_entries_give_a_valid_request_that_only_grows(kinds in prop::collection::vec((0..6u8, 0..3u8), 0..30)) {
            let (mut context, prompt) = (Context::default(), Entry::User(Arc::default()));
            for (kind, n) in kinds {
                let numbered = |n: u8| ToolCall { id: n.to_string(), ..call("read", "{}") };
                let before = context.messages.clone();
                context.apply(0, &match kind {
                    0 => prompt.clone(),
                    1 => Entry::Assistant(Arc::new(reply("", (0..n).map(numbered)))),
                    2 | 3 => Entry::ToolResult(unfinished(&numbered(n))),
                    4 => Entry::Note(Note::Folder { path: "/a".into() }),
                    _ => Entry::TurnEnded { outcome: Outcome::Done, elapsed_ms: 0, usage: Usage::default() },
                });
                prop_assert!(context.messages.starts_with(&before));
            }
            context.apply(0, &prompt);
            assert_valid(&context.messages);
        }
    }
}
