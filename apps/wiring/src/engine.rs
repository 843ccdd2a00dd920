use std::sync::Arc;

use domain::{Outside, SessionEngine};
use extensions::{HttpWeb, Lsp, Rmcp, SchemaValidator};
use ports::{Engine, Launch, Providers};
use providers::{HttpProviders, O200k};
use storage::{DiskComments, DiskLogScanner, DiskProfile, DiskSessions};
use support::TokioRuntime;
use workspace::{DiskFiles, DiskSnapshots, Git, SystemShell, TreeSearch};

/// An engine in this process. It must be used on a tokio runtime.
pub fn local_engine(launch: Launch) -> Arc<dyn Engine> {
    Arc::new(SessionEngine::new(outside(&launch), launch))
}

pub fn with_providers(providers: Arc<dyn Providers>, launch: Launch) -> Arc<dyn Engine> {
    Arc::new(SessionEngine::new(Outside { providers, ..outside(&launch) }, launch))
}

pub fn outside(launch: &Launch) -> Outside {
    let runtime = Arc::new(TokioRuntime::default());
    let git = Git::new(&launch.environment);
    Outside {
        snapshots: Arc::new(DiskSnapshots::new(&launch.home, git.clone())),
        repository: Arc::new(git),
        log_scanner: Arc::new(DiskLogScanner::new(&launch.home)),
        tokenizer: Arc::new(O200k::default()),
        comments: Arc::new(DiskComments::new(&launch.home)),
        files: Arc::new(DiskFiles),
        search: Arc::new(TreeSearch),
        shell: Arc::new(SystemShell::new(&launch.home, &launch.environment)),
        profile: Arc::new(DiskProfile::new(&launch.home)),
        sessions: Arc::new(DiskSessions::new(&launch.home)),
        providers: Arc::new(HttpProviders::new(&launch.environment)),
        mcp: Arc::new(Rmcp::new(&launch.home, &launch.environment)),
        languages: Arc::new(Lsp),
        web: Arc::new(HttpWeb::new(&launch.environment)),
        validator: Arc::new(SchemaValidator),
        installer: Arc::new(cargo::Cargo::new(crate::restart::executable(), &launch.environment)),
        clock: runtime.clone(),
        spawner: runtime,
    }
}

/// Where a frontend's engine is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Hosting {
    #[default]
    InProcess,
    Daemon,
    /// In a daemon's session that someone else launched.
    Attached {
        host: Option<String>,
    },
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_of_the_settings_is_current() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/settings.schema.json");
        expect_test::expect_file![file].assert_eq(&format!("{:#}\n", domain::settings_schema()));
    }
}
