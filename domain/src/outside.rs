use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::{Either, pending, select};
use ports::{
    Clock, Comments, Files, LogScanner, Profile, Providers, Repository, Search, Sessions, Shell, Snapshots, Spawner,
    Tokenizer,
};

/// Every capability that the domain has.
pub struct Outside {
    pub files: Arc<dyn Files>,
    pub search: Arc<dyn Search>,
    pub shell: Arc<dyn Shell>,
    pub profile: Arc<dyn Profile>,
    pub sessions: Arc<dyn Sessions>,
    pub snapshots: Arc<dyn Snapshots>,
    pub repository: Arc<dyn Repository>,
    pub comments: Arc<dyn Comments>,
    pub log_scanner: Arc<dyn LogScanner>,
    pub tokenizer: Arc<dyn Tokenizer>,
    pub providers: Arc<dyn Providers>,
    pub clock: Arc<dyn Clock>,
    pub spawner: Arc<dyn Spawner>,
}

impl Outside {
    /// Starts `job` now, where it may block. Its panic is the caller's.
    pub(crate) fn blocking<T, J>(self: &Arc<Self>, job: J) -> impl Future<Output = T> + use<T, J>
    where
        T: Send + 'static,
        J: FnOnce(&Self) -> T + Send + 'static,
    {
        let (outside, (sender, receiver)) = (self.clone(), oneshot::channel());
        self.spawner.spawn_blocking(Box::new(move || {
            drop(sender.send(catch_unwind(AssertUnwindSafe(move || job(&outside)))));
        }));
        async {
            match receiver.await {
                Ok(result) => result.unwrap_or_else(|panic| resume_unwind(panic)),
                // Only a runtime that is shutting down drops a job.
                Err(oneshot::Canceled) => pending().await,
            }
        }
    }

    /// Drops `work` and gives `None` if it takes longer than `limit`.
    pub(crate) async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(work), self.clock.sleep(limit)).await {
            Either::Left((value, _)) => Some(value),
            Either::Right(_) => None,
        }
    }

    pub(crate) fn millis_since(&self, uptime: Duration) -> u64 {
        self.clock.uptime().saturating_sub(uptime).as_millis() as u64
    }
}

/// A turn that panics is reported as failed, and must not take its session's locks down with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
