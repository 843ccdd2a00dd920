use std::sync::Arc;

use domain::{Outside, SessionEngine};
use ports::{Engine, Launch, Providers};
use providers::HttpProviders;
use storage::{DiskProfile, DiskSessions};
use support::TokioRuntime;
use workspace::{DiskFiles, SystemShell, TreeSearch};

/// An engine in this process. It must be used on a tokio runtime.
pub fn local_engine(launch: Launch) -> Arc<dyn Engine> {
    with_providers(Arc::new(HttpProviders::new(&launch.environment)), launch)
}

pub fn with_providers(providers: Arc<dyn Providers>, launch: Launch) -> Arc<dyn Engine> {
    let runtime = Arc::new(TokioRuntime::default());
    let outside = Outside {
        files: Arc::new(DiskFiles),
        search: Arc::new(TreeSearch),
        shell: Arc::new(SystemShell::new(&launch.home)),
        profile: Arc::new(DiskProfile::new(&launch.home)),
        sessions: Arc::new(DiskSessions::new(&launch.home)),
        providers,
        clock: runtime.clone(),
        spawner: runtime,
    };
    Arc::new(SessionEngine::new(outside, launch))
}
