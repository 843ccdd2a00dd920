//! A session and its subagents: what they share, and what they spend together.

use std::sync::{Arc, Mutex};

use ports::{Entry, Setup, Usage};

use super::inbox::Inbox;
use super::{Choice, Session};
use crate::Outside;
use crate::diagnostics::Diagnostics;
use crate::history::Journal;
use crate::hub::Hub;
use crate::mcp::Mcp;
use crate::outside::lock;
use crate::subagents::{self, Profile, Subagents};
use crate::summaries::Summariser;

pub struct Extensions {
    pub mcp: Mcp,
    pub diagnostics: Diagnostics,
    pub subagents: Subagents,
    /// Set once a prompt has been recorded, and with it what the `session_start` hooks said.
    pub has_started: std::sync::atomic::AtomicBool,
}

pub struct Parent {
    session: Arc<Session>,
    call_id: String,
    profile: Profile,
}

impl Session {
    /// It has the very permissions of its parent, so it can never have more.
    pub fn subagent(parent: &Arc<Self>, call_id: &str, profile: Profile, setup: Setup) -> Arc<Self> {
        let sessions = parent.outside.sessions.subagents(&parent.journal.id);
        let (outside, hub) = (Arc::new(Outside { sessions, ..(*parent.outside).clone() }), Arc::<Hub>::default());
        let own_choice = profile.model.clone().map(|model| Choice { model, effort: None, is_explicit: true });
        Arc::new(Self {
            journal: Journal::new(outside.clone(), hub.clone()),
            inbox: Inbox::new(hub.clone()),
            outside,
            hub,
            launch: parent.launch.clone(),
            project: parent.project.clone(),
            skills: parent.skills.clone(),
            permissions: parent.permissions.clone(),
            recorder: parent.recorder.clone(),
            extensions: parent.extensions.clone(),
            summariser: Summariser::new(&[], false),
            config: Mutex::new(parent.config()),
            setup: Mutex::new(Some(setup)),
            choice: Mutex::new(own_choice.or_else(|| lock(&parent.choice).clone())),
            parent: Some(Parent { session: parent.clone(), call_id: call_id.to_owned(), profile }),
            window: Default::default(),
            jobs: Default::default(),
            closed: Default::default(),
            turn_usage: Default::default(),
        })
    }

    pub fn is_main(&self) -> bool {
        self.parent.is_none()
    }

    /// The session that the user sees.
    pub fn top(&self) -> &Self {
        self.parent.as_ref().map_or(self, |parent| &parent.session)
    }

    /// A name for one of its calls that no other session of the family uses.
    pub fn full_call_id(&self, call_id: &str) -> String {
        self.parent.as_ref().map_or(call_id.to_owned(), |parent| format!("{}/{call_id}", parent.call_id))
    }

    pub fn may_use(&self, tool: &str) -> bool {
        self.parent.as_ref().is_none_or(|parent| subagents::allows(&parent.profile, tool))
    }

    /// Ends its background work.
    pub fn leave(&self) {
        self.closed.cancel();
        self.inbox.interrupt_intake();
        self.jobs.stop_all();
        if self.is_main() {
            self.extensions.mcp.close();
            self.extensions.diagnostics.close();
        }
    }

    /// A task may hold the session a moment longer, and the next writer must not wait for that.
    pub fn close(&self) {
        self.leave();
        self.journal.close();
    }

    pub fn turn_usage(&self) -> Usage {
        *lock(&self.turn_usage)
    }

    pub fn start_counting(&self) {
        *lock(&self.turn_usage) = Usage::default();
    }

    /// Counts what is in the log already.
    pub fn count(&self, usage: Usage) {
        *lock(&self.turn_usage) += usage;
        self.parent.iter().for_each(|parent| parent.session.spend(usage));
        self.report_context();
    }

    /// Counts a request beside the conversation.
    pub fn spend(&self, usage: Usage) {
        // If the log cannot take it, the conversation's own next entry says so.
        if !usage.is_empty() && self.journal.record(Entry::Spent { usage }).is_ok() {
            self.count(usage);
        }
    }
}
