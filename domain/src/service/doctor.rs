//! Looks at everything that a session depends on, and says how to mend what is wrong. No check stops another.

use std::time::Duration;

use futures::future::join4;
use ports::{EngineError, Exit, Finding, McpState, Mode, SandboxLevel, ShellCommand};

use super::SessionEngine;
use crate::permissions::{Places, weakness};
use crate::project::Project;
use crate::session::Config;
use crate::settings;
use crate::text::count;

const GIT_TIME: Duration = Duration::from_secs(10);

impl SessionEngine {
    pub(super) async fn examine(&self) -> Result<Vec<Finding>, EngineError> {
        let project = self.in_project(|_, project, _| Ok(project)).await?;
        let (config, settings) = (self.config().await, self.examine_settings());
        let (settings, provider, git, servers) =
            join4(settings, examine_provider(config.as_ref().ok()), self.examine_git(&project), self.examine_mcp())
                .await;
        let sandbox = self.examine_sandbox(&project, config.as_ref().ok()).await;
        let mut findings = [settings, provider, vec![sandbox, git], servers].concat();
        if let Ok(config) = &config {
            findings.iter_mut().for_each(|finding| finding.detail = config.secrets.mask(&*finding.detail).into_owned());
        }
        Ok(findings)
    }

    async fn examine_settings(&self) -> Vec<Finding> {
        let loading = self.in_project(|outside, project, launch| {
            outside.profile.credentials()?;
            settings::load(outside, &project, launch)
        });
        match loading.await {
            Err(error) => vec![Finding::failure(
                "settings",
                error.message,
                "Mend that place in the file; docs/settings.md lists every key",
            )],
            Ok(loaded) if loaded.warnings.is_empty() => vec![Finding::fine("settings", "they are valid")],
            Ok(loaded) => {
                loaded.warnings.iter().map(|warning| Finding::warning("settings", warning.to_string(), "")).collect()
            }
        }
    }

    async fn examine_sandbox(&self, project: &Project, config: Option<&Config>) -> Finding {
        let (outside, settings) = (&self.outside, config.map_or_default(|config| config.settings.clone()));
        let places = Places::find(
            &*outside.files,
            project,
            &settings,
            &self.launch.environment,
            outside.shell.temp_folder().ok(),
        );
        let sandbox = outside.shell.sandbox(places.fence(Mode::Workspace)).await;
        let fix = match sandbox.level {
            SandboxLevel::Landlock => "On Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
            _ => "Use Linux with user namespaces or Landlock, or a container that you can afford to lose",
        };
        weakness(&sandbox).map_or(Finding::fine("sandbox", "namespaces, Landlock and seccomp"), |text| {
            Finding::warning("sandbox", text, fix)
        })
    }

    async fn examine_git(&self, project: &Project) -> Finding {
        let (script, folder, environment) = ("git --version".to_owned(), "/".into(), self.launch.environment.clone());
        let asking =
            self.outside.run_to_end(ShellCommand { script, folder, environment, confinement: None }, String::new());
        match self
            .outside
            .within(GIT_TIME, asking)
            .await
            .and_then(Result::ok)
            .filter(|ended| ended.exit == Exit::Code(0))
        {
            None => Finding::failure("git", "it cannot be run", "Install git, and put it on the PATH"),
            Some(_) if project.git_folder(&*self.outside.files).is_none() => Finding::warning(
                "git",
                format!("{} is no repository, so only a turn's changes can be reviewed", project.root.display()),
                "git init",
            ),
            Some(ended) => Finding::fine("git", ended.output.trim()),
        }
    }

    async fn examine_mcp(&self) -> Vec<Finding> {
        let examine = |report: ports::McpReport| {
            let (name, fix) =
                (&report.name, "Try its command or address by hand, or take it out with `magi mcp remove`");
            match report.state {
                McpState::Ready => Finding::fine("mcp", format!("{name} has {}", count(report.tools.len(), "tool"))),
                McpState::Disabled => Finding::fine("mcp", format!("{name} is disabled")),
                McpState::Starting => Finding::failure("mcp", format!("{name} does not answer"), fix),
                McpState::Failed { cause } => Finding::failure("mcp", format!("{name}: {cause}"), fix),
            }
        };
        self.mcp_report().await.unwrap_or_default().into_iter().map(examine).collect()
    }
}

/// It asks for the list of models, which proves the address and the key and costs nothing.
async fn examine_provider(config: Option<&Config>) -> Vec<Finding> {
    let Some(Config { settings, models, .. }) = config else { return Vec::new() };
    let id = match settings.model.clone() {
        Some(id) => id,
        None => match models.pick().await {
            Ok((id, _)) => id,
            Err(_) => {
                return vec![Finding::failure(
                    "keys",
                    "no provider has a key, and no local server answers",
                    "magi login",
                )];
            }
        },
    };
    let model = match models.prepare(&id, None).await {
        Ok(model) => model,
        Err(error) => return vec![Finding::failure("keys", error.message, format!("magi login {}", id.provider))],
    };
    let key =
        format!("{} {}", id.provider, if model.spec.endpoint.key.is_some() { "has a key" } else { "needs no key" });
    let provider = match models.offered_by(&id.provider).await {
        Ok(listed) if listed.iter().any(|known| known.name == id.name) => {
            Finding::fine("provider", format!("it answers, and has {id}"))
        }
        Ok(_) => {
            Finding::warning("provider", format!("it answers, but does not list {id}"), "Choose one of `magi models`")
        }
        Err(error) => match error.fault {
            ports::Fault::BadKey => {
                Finding::failure("provider", format!("it refuses the key: {error}"), model.key_advice)
            }
            ports::Fault::NotFound => {
                Finding::warning("provider", format!("it has no list of models: {error}"), "Check its `base_url`")
            }
            _ => Finding::failure(
                "provider",
                format!("{}: {error}", id.provider),
                "Check that it runs, its `base_url`, and your proxy variables",
            ),
        },
    };
    vec![Finding::fine("keys", key), provider]
}
