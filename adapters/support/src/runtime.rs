use std::time::{Duration, Instant, SystemTime};

use futures::future::BoxFuture;
use ports::{BlockingJob, Clock, Spawner, Timestamp};

/// Time and tasks, from the tokio runtime that the caller runs on.
pub struct TokioRuntime {
    started: Instant,
}

impl Default for TokioRuntime {
    fn default() -> Self {
        Self { started: Instant::now() }
    }
}

impl Clock for TokioRuntime {
    fn now(&self) -> Timestamp {
        SystemTime::now().into()
    }

    fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}

impl Spawner for TokioRuntime {
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        tokio::spawn(task);
    }

    fn spawn_blocking(&self, job: BlockingJob) {
        tokio::task::spawn_blocking(job);
    }
}
