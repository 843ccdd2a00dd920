//! The commands and queries on stored sessions.

use ports::{EngineError, Event, SessionChoice, SessionId, Summary, SummaryRecord};

use super::SessionEngine;
use crate::archive::Archive;
use crate::titles;

impl SessionEngine {
    pub(super) async fn in_archive<T: Send + 'static>(
        &self,
        job: impl FnOnce(Archive<'_>) -> Result<T, EngineError> + Send + 'static,
    ) -> Result<T, EngineError> {
        self.in_project(|outside, project, _| job(Archive { outside, project: &project })).await
    }

    pub(super) async fn rename(&self, session: SessionChoice, name: String) -> Result<(), EngineError> {
        let renaming = self.in_archive(move |archive| {
            let title = titles::given(archive.id(&session)?, &name)?;
            archive.outside.sessions.add_title(&title)?;
            Ok(title)
        });
        renaming.await.map(|title| self.hub.retitle(&title))
    }

    pub(super) async fn fork(&self, session: SessionChoice, turn: Option<usize>) -> Result<(), EngineError> {
        self.check_idle()?;
        let id = self.in_archive(move |archive| archive.fork(&session, turn)).await?;
        self.open(SessionChoice::Id(id.0)).await
    }

    pub(super) async fn remove(&self, wanted: Vec<SessionId>) -> Result<(), EngineError> {
        let removing = self.in_archive(move |archive| archive.remove(&wanted));
        removing.await.map(|sessions| self.hub.publish(Event::Removed { sessions }))
    }

    pub(super) async fn summaries(&self, session: SessionChoice) -> Result<Vec<Summary>, EngineError> {
        let records =
            self.in_archive(move |archive| Ok(archive.outside.sessions.summaries(&archive.id(&session)?)?)).await?;
        Ok(records
            .into_iter()
            .filter_map(|record| if let SummaryRecord::Entry(summary) = record { Some(summary) } else { None })
            .collect())
    }
}
