//! An open session, and what it knows of its project.

mod choice;
mod config;
mod family;
mod inbox;
mod input;
mod opening;
mod preamble;
mod spending;
mod work;

use std::sync::{Arc, Mutex};

use ports::{Cancel, Launch, Mode, StoreError};

use crate::history::Journal;
use crate::hub::Hub;
use crate::mcp::Host;
use crate::outside::lock;
use crate::project::Project;
use crate::summaries::Summariser;
use crate::tools::{INTERRUPTED, Jobs};
use crate::{Outside, secrets};
use choice::ModelInUse;
pub use config::Config;
use family::{Family, Parent};
use inbox::Inbox;
pub use input::Wish;
pub use opening::Habits;
use preamble::Preamble;
use spending::Spending;

/// The parts of one conversation. Each keeps its own state, behind its own lock.
pub struct Session {
    pub outside: Arc<Outside>,
    pub launch: Arc<Launch>,
    pub hub: Arc<Hub>,
    pub project: Project,
    pub family: Arc<Family>,
    pub journal: Journal,
    pub inbox: Inbox,
    pub model: ModelInUse,
    pub jobs: Jobs,
    pub summariser: Summariser,
    /// Raised when it is no longer the open session, which ends its background work.
    pub closed: Cancel,
    config: Mutex<Arc<Config>>,
    preamble: Preamble,
    spending: Spending,
    /// Set for a subagent.
    parent: Option<Parent>,
}

impl Session {
    fn configure_mcp(&self) {
        let (outside, hub, config) = (self.outside.clone(), self.hub.clone(), self.config());
        let host = Host {
            outside,
            hub,
            config,
            root: self.project.root.clone(),
            environment: self.launch.environment.clone(),
        };
        self.family.mcp.configure(&host, &host.config.settings.mcp_servers);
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

    /// Blocks. The user may have put a key in a `.env` file a moment ago, and an MCP server may have renewed its token.
    pub fn learn_secrets(&self) {
        let found = secrets::in_dotenv_files(&*self.outside.files, &self.project, &self.hub);
        let tokens = self.outside.mcp.tokens();
        self.config().secrets.learn(found.iter().map(String::as_str).chain(tokens.iter().map(ports::Secret::expose)));
    }

    pub fn config(&self) -> Arc<Config> {
        lock(&self.config).clone()
    }

    /// Blocks.
    pub fn reconfigure(&self, config: Config) -> Result<(), StoreError> {
        let mode = config.settings.permissions.mode;
        // A running turn still uses the key that it began with.
        config.secrets.learn_from(&self.config().secrets);
        let old = std::mem::replace(&mut *lock(&self.config), Arc::new(config));
        self.model.forget_guess();
        self.configure_mcp();
        if mode == old.settings.permissions.mode { Ok(()) } else { self.set_mode(mode) }
    }

    pub fn set_mode(&self, mode: Mode) -> Result<(), StoreError> {
        self.family.permissions.set_mode(mode);
        self.hub.update(|status| status.mode = mode);
        // At rest the model hears of it with the next prompt, so stepping through the modes leaves no trail.
        if self.inbox.is_busy() && self.journal.is_stored() { self.tell_mode() } else { Ok(()) }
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

    /// Ends its background work.
    pub fn leave(&self) {
        self.closed.cancel();
        self.inbox.interrupt_intake();
        self.jobs.stop_all();
        if self.is_main() {
            self.family.mcp.close();
            self.family.diagnostics.close();
        }
    }

    /// A task may hold the session a moment longer, and the next writer must not wait for that.
    pub fn close(&self) {
        self.leave();
        self.journal.close();
    }
}

#[cfg(test)]
mod tests;
