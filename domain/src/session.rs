//! An open session, and what it knows of its project.

mod choice;
mod config;
mod family;
mod inbox;
mod input;
mod work;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use ports::{
    Cancel, EngineError, Entry, Launch, Mode, Note, SessionChoice, SessionHeader, Setup, Status, StoreError, Usage,
};

use crate::checkpoints::Recorder;
use crate::compaction::Window;
use crate::history::{self, Journal, Replayed};
use crate::hub::Hub;
use crate::mcp::Host;
use crate::outside::lock;
use crate::permissions::{Permissions, open_to_read};
use crate::project::{Project, worktree};
use crate::review::comments;
use crate::skills::{self, Skills};
use crate::subagents::{Profiles, Subagents};
use crate::summaries::Summariser;
use crate::text::one_line;
use crate::tools::{self, INTERRUPTED, Jobs};
use crate::{Outside, instructions, prompt, secrets, titles};
use choice::Choice;
pub use config::Config;
use family::{Extensions, Parent};
use inbox::Inbox;
pub use input::Wish;

pub struct Session {
    pub outside: Arc<Outside>,
    pub launch: Arc<Launch>,
    pub hub: Arc<Hub>,
    pub project: Project,
    pub journal: Journal,
    pub inbox: Inbox,
    pub skills: Arc<Skills>,
    pub permissions: Arc<Permissions>,
    pub recorder: Arc<Recorder>,
    pub extensions: Arc<Extensions>,
    pub jobs: Jobs,
    pub summariser: Summariser,
    pub window: Window,
    /// Raised when it is no longer the open session, which ends its background work.
    pub closed: Cancel,
    config: Mutex<Arc<Config>>,
    /// What a conversation that has not begun will be told.
    setup: Mutex<Option<Setup>>,
    choice: Mutex<Option<Choice>>,
    turn_usage: Mutex<Usage>,
    /// Set for a subagent.
    parent: Option<Parent>,
}

/// What the user has chosen in one session, and expects to find in the next.
#[derive(Clone)]
pub struct Habits {
    mode: Mode,
    choice: Option<Choice>,
}

impl Session {
    /// Blocks. Nothing is written, and on failure the frontends have seen no change.
    pub fn open(
        outside: Arc<Outside>,
        launch: Arc<Launch>,
        hub: Arc<Hub>,
        wanted: &SessionChoice,
        previous: Option<Arc<Self>>,
        habits: Option<Habits>,
    ) -> Result<Arc<Self>, EngineError> {
        let files = &*outside.files;
        let project = worktree::prepare(&outside, &launch, &hub, *wanted == SessionChoice::New)?;
        let config = Config::load(&outside, &project, &launch, &hub)?;
        if let Some(model) = &config.settings.model {
            config.models.directory.get(&model.provider)?;
        }
        let id = history::find(&*outside.sessions, &project.root, wanted)?;
        if let Some(same) = previous.as_ref().filter(|previous| Some(&previous.journal.id) == id.as_ref()) {
            return Ok(same.clone());
        }
        let replayed = id.map(|id| Replayed::read(outside.sessions.open(&id)?)).transpose()?;
        replayed.iter().try_for_each(|replayed| history::check_root(&replayed.header, &project))?;
        let stored = replayed.as_ref().map(|replayed| &replayed.header);
        let summaries = stored.map(|header| outside.sessions.summaries(&header.id)).transpose()?;
        let summariser =
            Summariser::new(&summaries.unwrap_or_default(), config.settings.summaries.enabled == Some(true));
        let title = stored.map(|header| titles::of(&*outside.sessions, header)).transpose()?;
        let skills = skills::discover(files, &project, &config.settings.skills);
        let profiles = Profiles::discover(files, &project);
        let has_begun = replayed.as_ref().is_some_and(Replayed::has_setup);
        let guides = (!has_begun).then(|| {
            let is_open = open_to_read(files, &project, &config.settings, &launch.environment);
            instructions::at_start(files, &project, &config.settings, &is_open)
        });
        let guides = guides.transpose()?;
        let setup = guides
            .as_ref()
            .map(|found| prompt::setup(&project, &found.guides, &skills, &profiles, outside.clock.now()));

        let journal = match replayed {
            Some(replayed) => Journal::resume(outside.clone(), hub.clone(), replayed),
            None => Journal::new(outside.clone(), hub.clone()),
        };
        guides
            .into_iter()
            .flat_map(|found| found.diagnostics)
            .chain(skills.diagnostics())
            .chain(profiles.diagnostics.clone())
            .for_each(|problem| hub.warn(problem));

        let explicit = |(model, effort)| Choice { model, effort: launch.flags.effort.or(effort), is_explicit: true };
        let flagged =
            launch.flags.model.clone().filter(|_| habits.is_none()).map(|model| (model, config.settings.effort));
        let stored = journal.context(|context| context.chosen.clone());
        let usable = stored.filter(|(model, _)| config.models.directory.get(&model.provider).is_ok());
        let mode = habits.as_ref().map_or(config.settings.permissions.mode, |habits| habits.mode);
        let choice = flagged.or(usable).map(explicit).or_else(|| habits?.choice);
        hub.update(|status| {
            *status = Status {
                session: journal.id.clone(),
                title,
                root: project.root.clone(),
                folder: project.folder.clone(),
                branch: project.branch(files),
                mode,
                sandbox: status.sandbox,
                summaries: summariser.state(),
                waiting_comments: outside.comments.load(&project.root).map_or(0, |book| comments::waiting(&book)),
                ..Status::default()
            };
        });
        let subagents = Subagents::new(profiles, config.settings.subagents.max_running.get() as usize);
        let (mcp, diagnostics, has_started) = Default::default();
        let (config, setup, choice, inbox) =
            (Mutex::new(Arc::new(config)), Mutex::new(setup), Mutex::new(choice), Inbox::new(hub.clone()));
        let session = Self {
            outside,
            launch,
            hub,
            project,
            journal,
            inbox,
            skills: Arc::new(skills),
            permissions: Arc::new(Permissions::new(mode)),
            recorder: Arc::default(),
            extensions: Arc::new(Extensions { mcp, diagnostics, subagents, has_started }),
            jobs: Jobs::default(),
            turn_usage: Mutex::default(),
            parent: None,
            summariser,
            window: Window::default(),
            closed: Cancel::default(),
            config,
            setup,
            choice,
        };
        session.configure_mcp();
        session.report_context();
        Ok(Arc::new(session))
    }

    fn configure_mcp(&self) {
        let (outside, hub, config) = (self.outside.clone(), self.hub.clone(), self.config());
        let host = Host {
            outside,
            hub,
            config,
            root: self.project.root.clone(),
            environment: self.launch.environment.clone(),
        };
        self.extensions.mcp.configure(&host, &host.config.settings.mcp_servers);
    }

    /// Freezes the tool list with whatever the MCP servers are known to have by now.
    fn with_mcp_tools(&self, mut setup: Setup) -> Setup {
        let mcp = &self.extensions.mcp;
        if self.is_main() {
            setup.tools.extend(tools::mcp_specs(mcp));
            let is_unknown =
                |report: &ports::McpReport| report.state == ports::McpState::Starting && report.tools.is_empty();
            let late: Vec<_> = mcp.report().into_iter().filter(is_unknown).map(|report| report.name).collect();
            if !late.is_empty() {
                self.hub
                    .inform(format!("Still starting, so their tools are found on demand: {} (MCP).", late.join(", ")));
            }
        }
        setup
    }

    pub fn habits(&self) -> Habits {
        Habits { mode: self.permissions.mode(), choice: lock(&self.choice).clone() }
    }

    /// Runs blocking work that changes nothing, and so is not waited for after an interrupt.
    pub async fn look<T: Send + 'static>(
        self: &Arc<Self>,
        cancel: &Cancel,
        work: impl FnOnce(&Self, &Cancel) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let (session, own) = (self.clone(), cancel.clone());
        let running = self.outside.blocking(move |_| work(&session, &own));
        cancel.guard(running).await.unwrap_or_else(|| Err(INTERRUPTED.to_owned()))
    }

    /// Blocks. The user may have put a key in a `.env` file a moment ago.
    pub fn learn_secrets(&self) {
        self.config()
            .secrets
            .learn(secrets::in_dotenv_files(&*self.outside.files, &self.project).iter().map(String::as_str));
    }

    pub fn config(&self) -> Arc<Config> {
        lock(&self.config).clone()
    }

    /// Blocks.
    pub fn reconfigure(&self, config: Config) -> Result<(), StoreError> {
        let mode = config.settings.permissions.mode;
        let old = std::mem::replace(&mut *lock(&self.config), Arc::new(config));
        lock(&self.choice).take_if(|choice| !choice.is_explicit);
        self.configure_mcp();
        if mode == old.settings.permissions.mode { Ok(()) } else { self.set_mode(mode) }
    }

    pub fn set_mode(&self, mode: Mode) -> Result<(), StoreError> {
        self.permissions.set_mode(mode);
        self.hub.update(|status| status.mode = mode);
        // At rest the model hears of it with the next prompt, so stepping through the modes leaves no trail.
        if self.inbox.is_busy() && self.journal.is_stored() { self.tell_mode() } else { Ok(()) }
    }

    fn tell_mode(&self) -> Result<(), StoreError> {
        let mode = self.permissions.mode();
        let is_known = self.journal.context(|context| context.known.mode == mode);
        if is_known { Ok(()) } else { self.journal.record(Entry::Note(Note::Mode { mode })) }
    }

    /// Records whatever must stand before new input: the setup, an unfinished turn's end, and what has changed.
    pub fn prepare_log(&self, first_words: &str) -> Result<(), StoreError> {
        let Self { journal, project, .. } = self;
        if !journal.is_stored() {
            let title = one_line(first_words, titles::MAX_CHARS);
            let (id, root, created) = (journal.id.clone(), project.root.clone(), self.outside.clock.now());
            journal.store(&SessionHeader { id, root, created, title: title.clone() })?;
            self.hub.update(|status| status.title = Some(title));
        }
        let mut setup = lock(&self.setup);
        if let Some(setup) = &*setup {
            journal.record(Entry::Setup(Arc::new(self.with_mcp_tools(setup.clone()))))?;
        }
        let can_search = |setup: &Setup| setup.tools.iter().any(|tool| tool.name == "mcp_search");
        if self.is_main()
            && !self.extensions.mcp.enabled().is_empty()
            && !journal.context(|context| context.setup.as_deref().is_some_and(can_search))
        {
            self.hub.warn("this session began without MCP servers, and its tools are fixed; a new session has them");
        }
        *setup = None;
        journal.close_unfinished()?;
        self.tell_mode()?;
        let (folder, recorded) = journal.context(|context| (context.known.folder.clone(), context.chosen.clone()));
        if folder != project.folder {
            journal.record(Entry::Note(Note::Folder { path: project.folder.clone() }))?;
        }
        match lock(&self.choice).clone().filter(|choice| choice.is_explicit).map(|choice| (choice.model, choice.effort))
        {
            Some((model, effort)) if Some((model.clone(), effort)) != recorded => {
                journal.record(Entry::ModelChosen { model, effort })
            }
            _ => Ok(()),
        }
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

    pub fn report_context(&self) {
        let facts = self.journal.context(|context| (context.usage, context.tokens, context.keepsakes.plan.clone()));
        self.hub.update(|status| (status.usage, status.context_tokens, status.plan) = facts);
    }

    /// A command may have switched it.
    pub fn refresh_branch(&self) {
        let branch = self.project.branch(&*self.outside.files);
        self.hub.update(|status| status.branch = branch);
    }
}
