//! What the log, and so the model, must be told before new input.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use ports::{Entry, McpReport, McpState, Note, SessionHeader, Setup, StoreError};

use super::Session;
use crate::outside::lock;
use crate::permissions::open_to_read;
use crate::text::one_line;
use crate::{instructions, titles, tools};

pub struct Preamble {
    /// What a conversation that has not begun will be told.
    setup: Mutex<Option<Setup>>,
    has_had_prompt: AtomicBool,
}

impl Preamble {
    pub fn new(setup: Option<Setup>) -> Self {
        Self { setup: Mutex::new(setup), has_had_prompt: false.into() }
    }

    /// What the `session_start` hooks say is recorded with the first prompt since the session was opened.
    pub fn awaits_start_hooks(&self) -> bool {
        !self.has_had_prompt.load(Relaxed)
    }

    pub fn note_prompt(&self) {
        self.has_had_prompt.store(true, Relaxed);
    }
}

impl Session {
    /// Records the setup, an unfinished turn's end, and what has changed.
    pub fn prepare_log(&self, first_words: &str) -> Result<(), StoreError> {
        let Self { journal, project, .. } = self;
        if !journal.is_stored() {
            let title = one_line(first_words, titles::MAX_CHARS);
            let (id, root, created) = (journal.id.clone(), project.root.clone(), self.outside.clock.now());
            journal.store(&SessionHeader { id, root, created, title: title.clone() })?;
            self.hub.update(|status| status.title = Some(title));
        }
        self.tell_setup()?;
        journal.close_unfinished()?;
        self.tell_mode()?;
        let (folder, recorded) = journal.context(|context| (context.known.folder.clone(), context.chosen.clone()));
        if folder != project.folder {
            journal.record(Entry::Note(Note::Folder { path: project.folder.clone() }))?;
        }
        let chosen =
            self.model.choice().filter(|choice| choice.is_explicit).map(|choice| (choice.model, choice.effort));
        match chosen.filter(|chosen| Some(chosen) != recorded.as_ref()) {
            Some((model, effort)) => journal.record(Entry::ModelChosen { model, effort }),
            None => Ok(()),
        }
    }

    fn tell_setup(&self) -> Result<(), StoreError> {
        let mut setup = lock(&self.preamble.setup);
        if let Some(setup) = &*setup {
            self.journal.record(Entry::Setup(Arc::new(self.with_mcp_tools(setup.clone()))))?;
        }
        *setup = None;
        let can_search = |setup: &Setup| setup.tools.iter().any(|tool| tool.name == "mcp_search");
        if self.is_main()
            && !self.family.mcp.enabled().is_empty()
            && !self.journal.context(|context| context.setup.as_deref().is_some_and(can_search))
        {
            self.hub.warn("this session began without MCP servers, and its tools are fixed; a new session has them");
        }
        Ok(())
    }

    /// Freezes the tool list with whatever the MCP servers are known to have by now.
    fn with_mcp_tools(&self, mut setup: Setup) -> Setup {
        let mcp = &self.family.mcp;
        if self.is_main() {
            setup.tools.extend(tools::mcp_specs(mcp));
            let is_unknown = |report: &McpReport| report.state == McpState::Starting && report.tools.is_empty();
            let late: Vec<_> = mcp.report().into_iter().filter(is_unknown).map(|report| report.name).collect();
            if !late.is_empty() {
                self.hub
                    .inform(format!("Still starting, so their tools are found on demand: {} (MCP).", late.join(", ")));
            }
        }
        setup
    }

    pub(super) fn tell_mode(&self) -> Result<(), StoreError> {
        let mode = self.family.permissions.mode();
        let is_known = self.journal.context(|context| context.known.mode == mode);
        if is_known { Ok(()) } else { self.journal.record(Entry::Note(Note::Mode { mode })) }
    }

    /// Appends the guides that lie on the way from these paths to the root.
    pub async fn load_guides(self: &Arc<Self>, mut touched: Vec<PathBuf>) -> Result<(), StoreError> {
        touched.retain(|path| *path != self.project.root);
        if touched.is_empty() {
            return Ok(());
        }
        let (session, loaded) = (self.clone(), self.journal.context(|context| context.known.guides.clone()));
        let found = self.outside.blocking(move |outside| {
            let (files, config) = (&*outside.files, session.config());
            let is_open = open_to_read(files, &session.project, &config.settings, &session.launch.environment);
            instructions::for_paths(files, &session.project, &touched, &loaded, &is_open)
        });
        let found = found.await;
        found.diagnostics.iter().for_each(|problem| self.hub.warn(problem));
        found.guides.into_iter().try_for_each(|guide| self.journal.record(Entry::Guide(Arc::new(guide))))
    }
}
