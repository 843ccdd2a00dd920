//! Answers to questions that change nothing. None needs an open session, bar its history.

mod completion;

use std::collections::HashSet;

use ports::{EngineError, Query, Reply};

use super::SessionEngine;
use crate::checkpoints::rewind;
use crate::subagents::Profiles;
use crate::{instructions, measurement, prompt, settings, skills};
pub use completion::FileIndex;

impl SessionEngine {
    pub(super) async fn answer(&self, query: Query) -> Result<Reply, EngineError> {
        Ok(match query {
            Query::History { before } => Reply::History(self.session()?.journal.page(before).await?),
            Query::Sessions { all } => Reply::Sessions(self.in_archive(move |archive| archive.list(all)).await?),
            Query::Search { text, all } => {
                Reply::Search(self.in_archive(move |archive| archive.search(&text, all)).await?)
            }
            Query::Stored { session, last } => {
                Reply::Stored(self.in_archive(move |archive| archive.read(&session, last)).await?)
            }
            Query::Prunable { days, all } => {
                Reply::Prunable(self.in_archive(move |archive| archive.prunable(days, all)).await?)
            }
            Query::Summaries { session } => Reply::Summaries(self.summaries(session).await?),
            Query::Measure { limits } => Reply::Measure(measurement::measure(&self.outside, limits).await?),
            Query::Diff { scope } => Reply::Diff(self.review().await?.diff(scope).await?),
            Query::Comments => {
                let review = self.review().await?;
                Reply::Comments(self.outside.blocking(move |_| review.comments()).await?)
            }
            Query::Turns => {
                let past = self.session()?.journal.past();
                Reply::Turns(self.outside.blocking(move |_| past.as_ref().map_or(Ok(Vec::new()), rewind::turns)).await?)
            }
            Query::RewindPlan { rewind } => {
                let session = self.session()?;
                Reply::RewindPlan(self.outside.blocking(move |_| rewind::preview(&session, rewind)).await?)
            }
            Query::Context => self.context().await?,
            Query::Skills => Reply::Skills(match self.session() {
                Ok(session) => session.family.skills.0.clone(),
                Err(_) => {
                    let wanted = self.config().await?.settings.skills.clone();
                    self.in_project(move |outside, project, _| {
                        Ok(skills::discover(&*outside.files, &project, &wanted).0)
                    })
                    .await?
                }
            }),
            Query::Providers => Reply::Providers(self.config().await?.models.directory.report()),
            Query::Models { provider } => {
                Reply::Models(self.config().await?.models.catalog(provider.as_deref()).await?)
            }
            Query::Files { pattern } => {
                let index = self.file_index.clone();
                Reply::Files(
                    self.in_project(move |outside, project, _| {
                        Ok(index.complete(&*outside.search, &project, &pattern))
                    })
                    .await?,
                )
            }
            Query::PromptHistory => {
                Reply::PromptHistory(self.outside.blocking(|outside| outside.profile.prompt_history()).await?)
            }
            Query::PrefersDaemon => {
                let loading = self.in_project(|outside, project, launch| settings::load(outside, &project, launch));
                Reply::PrefersDaemon(loading.await?.settings.daemon)
            }
            Query::Live => Reply::Live(Vec::new()),
            Query::Mcp => Reply::Mcp(self.mcp_report().await?),
            Query::Update => Reply::Update(crate::updates::check(&self.outside).await),
            Query::Doctor => Reply::Doctor(self.examine().await?),
            Query::Jobs => Reply::Jobs(self.session()?.jobs.report()),
            Query::Subagents { session } => {
                Reply::Subagents(self.in_archive(move |archive| archive.subagents(&session)).await?)
            }
            Query::Subagent { session, id } => {
                Reply::Subagent(self.in_archive(move |archive| archive.subagent(&session, id)).await?)
            }
            Query::Keys => Reply::Keys(self.session()?.config().settings.keys.clone()),
            Query::Trust => Reply::Trust(
                self.in_project(|outside, project, _| settings::project_settings(outside, &project)).await?,
            ),
        })
    }

    async fn context(&self) -> Result<Reply, EngineError> {
        let mcp = self.spare_mcp().await?;
        self.in_project(move |outside, project, launch| {
            let (files, loaded) = (&*outside.files, settings::load(outside, &project, launch)?);
            let is_open = crate::permissions::open_to_read(files, &project, &loaded.settings, &launch.environment);
            let start = instructions::at_start(files, &project, &loaded.settings, &is_open)?;
            let known: HashSet<_> = start.guides.iter().map(|guide| guide.canonical.clone()).collect();
            let nearby =
                instructions::for_paths(files, &project, std::slice::from_ref(&project.folder), &known, &is_open);
            let overlooked = instructions::overlooked(files, &project, &[&start.guides[..], &nearby.guides].concat());
            let skills = skills::discover(files, &project, &loaded.settings.skills);
            let mut report = prompt::report(
                &project,
                start,
                nearby,
                &skills,
                Profiles::discover(files, &project),
                &mcp,
                outside.clock.now(),
            );
            report.diagnostics.extend(overlooked.into_iter().chain(loaded.warnings));
            Ok(Reply::Context(report))
        })
        .await
    }
}
