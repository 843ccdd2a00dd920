//! A session and its subagents.

use std::sync::{Arc, Mutex};

use ports::{Mode, Setup};

use super::choice::{Choice, ModelInUse};
use super::{Inbox, Preamble, Session};
use crate::Outside;
use crate::checkpoints::Recorder;
use crate::diagnostics::Diagnostics;
use crate::history::Journal;
use crate::hub::Hub;
use crate::mcp::Mcp;
use crate::permissions::Permissions;
use crate::settings::Settings;
use crate::skills::Skills;
use crate::subagents::{self, Profile, Profiles, Subagents};
use crate::summaries::Summariser;

/// What they share. A subagent has the very permissions of its parent, so it can never have more.
pub struct Family {
    pub permissions: Permissions,
    pub recorder: Recorder,
    pub skills: Skills,
    pub mcp: Mcp,
    pub diagnostics: Diagnostics,
    pub subagents: Subagents,
}

impl Family {
    pub fn new(settings: &Settings, mode: Mode, skills: Skills, profiles: Profiles) -> Self {
        let (recorder, mcp, diagnostics) = Default::default();
        let subagents = Subagents::new(profiles, settings.subagents.max_running.get() as usize);
        Self { permissions: Permissions::new(mode), recorder, skills, mcp, diagnostics, subagents }
    }
}

pub struct Parent {
    session: Arc<Session>,
    call_id: String,
    profile: Profile,
}

impl Session {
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
            family: parent.family.clone(),
            summariser: Summariser::new(&[], false),
            config: Mutex::new(parent.config()),
            preamble: Preamble::new(Some(setup)),
            model: ModelInUse::new(own_choice.or_else(|| parent.model.choice())),
            parent: Some(Parent { session: parent.clone(), call_id: call_id.to_owned(), profile }),
            jobs: Default::default(),
            closed: Default::default(),
            spending: Default::default(),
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
}
