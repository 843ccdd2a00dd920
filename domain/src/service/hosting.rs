//! What the coordinator needs to know of an engine.

use std::path::PathBuf;

use ports::{EngineError, Launch, LiveSession, LiveState, SessionChoice, SessionHeader, SessionId, Subscription};

use super::SessionEngine;
use crate::outside::lock;

impl SessionEngine {
    pub(crate) fn launch(&self) -> Launch {
        (*self.launch).clone()
    }

    /// Its first session opens as another of `earlier`'s would.
    pub(crate) fn succeed(&self, earlier: &Self) {
        *lock(&self.inherited) = earlier.session().ok().map(|session| session.habits());
    }

    pub(crate) fn interrupt_hooks(&self) {
        self.session().iter().for_each(|session| session.inbox.interrupt_intake());
    }

    pub(crate) fn subscription(&self) -> Subscription {
        self.hub.subscribe()
    }

    pub(crate) fn session_id(&self) -> Option<SessionId> {
        self.session().ok().map(|session| session.journal.id.clone())
    }

    pub(crate) fn has_work(&self) -> bool {
        self.session().is_ok_and(|session| session.inbox.has_work())
    }

    pub(crate) fn announce_restart(&self) {
        self.hub.publish(ports::Event::Restarting);
    }

    pub(crate) fn interrupt(&self) {
        self.session().iter().for_each(|session| session.inbox.interrupt());
    }

    pub(crate) async fn work_done(&self) {
        if let Ok(session) = self.session() {
            session.inbox.work_done().await;
        }
    }

    /// Nothing until it has been stored.
    pub(crate) fn describe(&self, clients: usize) -> Option<LiveSession> {
        let (session, status) = (self.session().ok()?, self.hub.status());
        let state = match (session.family.permissions.approvals.is_waiting(), session.inbox.has_work()) {
            (true, _) => LiveState::Waiting,
            (_, true) => LiveState::Working,
            _ => LiveState::Done,
        };
        Some(LiveSession { session: status.session, title: status.title?, root: status.root, state, clients })
    }

    /// The stored session that is meant, of any project, and this engine's own root.
    pub(crate) async fn locate(&self, choice: SessionChoice) -> Result<(SessionHeader, PathBuf), EngineError> {
        self.in_archive(move |archive| {
            Ok((archive.outside.sessions.read(&archive.id(&choice)?)?.header, archive.project.root.clone()))
        })
        .await
    }
}
