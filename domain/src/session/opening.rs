//! Opens a session: its project, its settings, its stored history, and what it will be told.

use std::sync::{Arc, Mutex};

use ports::{EngineError, Launch, Mode, SessionChoice, Status};

use super::choice::{Choice, ModelInUse};
use super::{Config, Family, Inbox, Preamble, Session};
use crate::history::{self, Journal, Replayed};
use crate::hub::Hub;
use crate::permissions::open_to_read;
use crate::project::worktree;
use crate::review::comments;
use crate::subagents::Profiles;
use crate::summaries::Summariser;
use crate::{Outside, instructions, prompt, skills, titles};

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
        if let Some(same) = previous.filter(|previous| Some(&previous.journal.id) == id.as_ref()) {
            return Ok(same);
        }
        let replayed = id.map(|id| Replayed::read(outside.sessions.open(&id)?)).transpose()?;
        let stored = replayed.as_ref().map(|replayed| &replayed.header);
        stored.map(|header| history::check_root(header, &project)).transpose()?;
        let summaries = stored.map(|header| outside.sessions.summaries(&header.id)).transpose()?.unwrap_or_default();
        let title = stored.map(|header| titles::of(&*outside.sessions, header)).transpose()?;
        let skills = skills::discover(files, &project, &config.settings.skills);
        let profiles = Profiles::discover(files, &project);
        let (mut setup, mut problems) = (None, Vec::new());
        if !replayed.as_ref().is_some_and(Replayed::has_setup) {
            let is_open = open_to_read(files, &project, &config.settings, &launch.environment);
            let found = instructions::at_start(files, &project, &config.settings, &is_open)?;
            setup = Some(prompt::setup(&project, &found.guides, &skills, &profiles, outside.clock.now()));
            problems = found.diagnostics;
        }
        problems.extend(skills.diagnostics().chain(profiles.diagnostics.clone()));

        // Nothing can fail from here on.
        let journal = match replayed {
            Some(replayed) => Journal::resume(outside.clone(), hub.clone(), replayed),
            None => Journal::new(outside.clone(), hub.clone()),
        };
        problems.iter().for_each(|problem| hub.warn(problem));
        let mode = habits.as_ref().map_or(config.settings.permissions.mode, |habits| habits.mode);
        let session = Self {
            family: Arc::new(Family::new(&config.settings, mode, skills, profiles)),
            model: ModelInUse::new(first_choice(&launch, &config, &journal, habits)),
            summariser: Summariser::new(&summaries, config.settings.summaries.enabled == Some(true)),
            inbox: Inbox::new(hub.clone()),
            preamble: Preamble::new(setup),
            config: Mutex::new(Arc::new(config)),
            jobs: Default::default(),
            spending: Default::default(),
            closed: Default::default(),
            parent: None,
            outside,
            launch,
            hub,
            project,
            journal,
        };
        session.announce(title);
        session.configure_mcp();
        session.report_context();
        Ok(Arc::new(session))
    }

    pub fn habits(&self) -> Habits {
        Habits { mode: self.family.permissions.mode(), choice: self.model.choice() }
    }

    fn announce(&self, title: Option<String>) {
        let Self { outside, project, .. } = self;
        let fresh = Status {
            session: self.journal.id.clone(),
            title,
            root: project.root.clone(),
            folder: project.folder.clone(),
            branch: project.branch(&*outside.files),
            mode: self.family.permissions.mode(),
            summaries: self.summariser.state(),
            waiting_comments: outside.comments.load(&project.root).map_or(0, |book| comments::waiting(&book)),
            ..Status::default()
        };
        self.hub.update(|status| *status = Status { sandbox: status.sandbox, ..fresh });
    }
}

/// The flag's, for a launch's first session. Else the session's own, else that of the session before.
fn first_choice(launch: &Launch, config: &Config, journal: &Journal, habits: Option<Habits>) -> Option<Choice> {
    let flagged = launch.flags.model.clone().filter(|_| habits.is_none()).map(|model| (model, config.settings.effort));
    let stored = journal.context(|context| context.chosen.clone());
    let usable = stored.filter(|(model, _)| config.models.directory.get(&model.provider).is_ok());
    let explicit = |(model, effort)| Choice { model, effort: launch.flags.effort.or(effort), is_explicit: true };
    flagged.or(usable).map(explicit).or_else(|| habits?.choice)
}
