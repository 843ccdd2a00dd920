//! The engine: the one door through which every frontend works.

mod archiving;
mod doctor;
mod extending;
mod hosting;
mod queries;
mod reviewing;
mod updating;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use ports::{Command, Credential, Engine, EngineError, Launch, Query, Reply, SessionChoice, Subscription};
use serde_json::json;

use crate::checkpoints::rewind;
use crate::hub::Hub;
use crate::outside::lock;
use crate::project::Project;
use crate::review::Reverts;
use crate::session::{Config, Habits, Session};
use crate::{Outside, mcp, permissions, settings, summaries};

/// Of the prompts that can be recalled.
const MAX_HISTORY_BYTES: u64 = 1 << 20;

/// Serves one launch, with one current session at a time.
pub struct SessionEngine {
    outside: Arc<Outside>,
    launch: Arc<Launch>,
    hub: Arc<Hub>,
    current: Mutex<Option<Arc<Session>>>,
    /// Those of the engine that its client had before.
    inherited: Mutex<Option<Habits>>,
    file_index: Arc<queries::FileIndex>,
    reverts: Arc<Reverts>,
    /// Raised when the update ends, or to end it.
    updating: Mutex<Option<ports::Cancel>>,
}

#[async_trait]
impl Engine for SessionEngine {
    async fn send(&self, command: Command) -> Result<(), EngineError> {
        match command {
            Command::Open { session } => self.open(session).await,
            Command::Prompt { prompt, delivery } => self.session()?.prompt(prompt, delivery).await,
            Command::Shell { command, share } => self.session()?.shell(command, share),
            Command::Interrupt => self.session().map(|session| {
                if !session.inbox.is_busy() {
                    self.cancel_update();
                }
                session.inbox.interrupt();
            }),
            Command::CheckForUpdate => self.check_for_update().await,
            Command::Update => self.update(),
            Command::Withdraw => self.session().map(|session| session.inbox.withdraw()),
            Command::Answer { call_id, answer } => {
                self.session()?.family.permissions.approvals.answer(&call_id, answer)
            }
            Command::SetMode { mode } => Ok(self.session()?.set_mode(mode)?),
            Command::CheckSandbox => {
                permissions::sandbox_level(&*self.session()?).await;
                Ok(())
            }
            Command::SetModel { model, effort, save } => self.session()?.set_model(model, effort, save).await,
            Command::Login { provider, base_url, credential } => self.login(provider, base_url, credential).await,
            Command::Review { action } => self.act_on_review(action).await,
            Command::Rewind { rewind, force } => rewind::run(self.session()?, rewind, force).await,
            Command::Summarise { is_on } => Ok(summaries::switch(&self.session()?, is_on).await?),
            Command::Rename { session, name } => self.rename(session, name).await,
            Command::Fork { session, turn } => self.fork(session, turn).await,
            Command::Remove { sessions } => self.remove(sessions).await,
            Command::SaveMcpServer { name, server } => self.save_mcp_server(name, server.map(|server| *server)).await,
            Command::McpLogin { name } => self.mcp_login(&name).await,
            Command::StopJob { id } => self.session()?.jobs.stop(id),
            Command::Trust { text } => self.trust(text).await,
            Command::Remember { text } => self.remember(text).await,
            Command::Close => {
                self.cancel_update();
                let current = lock(&self.current).take();
                if let Some(session) = current {
                    session.inbox.interrupt();
                    session.inbox.idle().await;
                    summaries::wait_briefly(&session).await;
                    session.close();
                }
                self.outside.blocking(|outside| outside.shell.close()).await;
                Ok(())
            }
        }
    }

    async fn query(&self, query: Query) -> Result<Reply, EngineError> {
        self.answer(query).await
    }

    async fn subscribe(&self) -> Result<Subscription, EngineError> {
        Ok(self.hub.subscribe())
    }
}

impl SessionEngine {
    /// Touches nothing until it is asked to.
    pub fn new(outside: Outside, mut launch: Launch) -> Self {
        if let Some(name) = launch.flags.worktree.as_mut().filter(|name| name.is_empty()) {
            crate::text::tail(&outside.sessions.new_id().0, 6).clone_into(name);
        }
        Self {
            outside: Arc::new(outside),
            launch: Arc::new(launch),
            hub: Arc::default(),
            current: Mutex::default(),
            inherited: Mutex::default(),
            file_index: Arc::default(),
            reverts: Arc::default(),
            updating: Mutex::default(),
        }
    }

    fn session(&self) -> Result<Arc<Session>, EngineError> {
        lock(&self.current).clone().ok_or_else(|| EngineError::usage("no session is open"))
    }

    /// Runs a blocking job that needs to know the project.
    async fn in_project<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Outside, Project, &Launch) -> Result<T, EngineError> + Send + 'static,
    ) -> Result<T, EngineError> {
        let launch = self.launch.clone();
        self.outside.blocking(move |outside| job(outside, Project::find(&*outside.files, &launch)?, &launch)).await
    }

    fn check_idle(&self) -> Result<(), EngineError> {
        match self.session().is_ok_and(|session| session.inbox.is_busy()) {
            true => Err(EngineError::usage("a turn is running; interrupt it first")),
            false => Ok(()),
        }
    }

    async fn open(&self, choice: SessionChoice) -> Result<(), EngineError> {
        self.check_idle()?;
        let previous = self.session().ok();
        let habits = previous.as_deref().map(Session::habits).or_else(|| lock(&self.inherited).clone());
        let (outside, launch, hub) = (self.outside.clone(), self.launch.clone(), self.hub.clone());
        let opening = self.outside.blocking(move |_| Session::open(outside, launch, hub, &choice, previous, habits));
        let session = opening.await?;
        lock(&self.current)
            .replace(session.clone())
            .filter(|left| !Arc::ptr_eq(left, &session))
            .inspect(|left| left.leave());
        mcp::warm_up(&session);
        // With no model the session still opens, so that one can be set up. Its first prompt says what is wrong.
        let _ = session.choose_model().await;
        Ok(())
    }

    async fn remember(&self, text: String) -> Result<(), EngineError> {
        // One huge paste must not push out everything else.
        if text.len() as u64 > MAX_HISTORY_BYTES / 4 {
            return Ok(());
        }
        Ok(self.outside.blocking(move |outside| outside.profile.remember_prompt(&text, MAX_HISTORY_BYTES)).await?)
    }

    async fn login(
        &self,
        provider: String,
        base_url: Option<String>,
        credential: Option<Credential>,
    ) -> Result<(), EngineError> {
        let config = self.config().await?;
        let name = match config.models.directory.get(&provider) {
            Ok(known)
                if credential.is_none() && base_url.as_deref().is_some_and(|url| known.would_leak_key_to(url)) =>
            {
                return Err(EngineError::usage(format!(
                    "{provider} has a stored key for another server; give a key for this one, or another name"
                )));
            }
            Ok(known) => known.name.clone(),
            Err(_) if base_url.is_some() && !provider.is_empty() && !provider.contains('/') => provider,
            Err(unknown) => return Err(unknown),
        };
        if base_url.as_deref().is_some_and(|url| !settings::BaseUrl::is_valid(url)) {
            return Err(EngineError::usage("the address must start with http:// or https://"));
        }
        if matches!(&credential, Some(Credential::Key(key)) if key.expose().is_empty() || key.expose().contains(char::is_whitespace))
        {
            return Err(EngineError::usage("a key is one word, and this is not"));
        }
        if matches!(&credential, Some(Credential::Key(key)) if key.expose().len() > Credential::MAX_KEY_BYTES) {
            return Err(EngineError::usage("the key is over the limit of 16 KiB"));
        }
        let saving = self.outside.blocking(move |outside| {
            credential.map_or(Ok(()), |credential| outside.profile.save_credential(&name, credential))?;
            let key = ["providers".to_owned(), name, "base_url".to_owned()];
            base_url.map_or(Ok(()), |url| outside.profile.save_setting(&key, &json!(url)))
        });
        saving.await?;
        self.reconfigure().await
    }

    async fn trust(&self, text: Option<String>) -> Result<(), EngineError> {
        self.in_project(move |outside, project, _| {
            let current = settings::project_settings(outside, &project)?;
            text.iter().try_for_each(|_| settings::check_project(outside, &project))?;
            if text.is_some() && text != current.map(|report| report.text) {
                return Err(EngineError::failed("the project's settings have changed since you saw them; look again"));
            }
            Ok(outside.profile.trust_settings(&project.origin, text)?)
        })
        .await?;
        self.reconfigure().await
    }

    /// The settings as they are on the disk now.
    async fn config(&self) -> Result<Config, EngineError> {
        let (outside, hub) = (self.outside.clone(), self.hub.clone());
        self.in_project(move |_, project, launch| Config::load(&outside, &project, launch, &hub)).await
    }

    async fn reconfigure(&self) -> Result<(), EngineError> {
        if let Ok(session) = self.session() {
            let (own, config) = (session.clone(), self.config().await?);
            self.outside.blocking(move |_| own.reconfigure(config)).await?;
            mcp::warm_up(&session);
        }
        Ok(())
    }
}
