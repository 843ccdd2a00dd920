use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use futures::channel::oneshot;
use futures::future::{Either, pending, select};
use ports::{
    Clock, Comments, Exit, Files, Installer, LanguageClient, LogScanner, McpClient, Pipes, Profile, Providers,
    Repository, Search, Sessions, Shell, ShellCommand, ShellEvent, Snapshots, Spawner, Tokenizer, Validator, Web,
};

/// Background work waits this long. By then the first frame is drawn, and the first request is on its way.
pub const WARM_UP_DELAY: Duration = Duration::from_millis(100);
const MAX_PRINTED_BYTES: usize = 16 << 20;

pub struct Ended {
    pub output: String,
    pub complaints: String,
    pub exit: Exit,
}

/// Every capability that the domain has.
#[derive(Clone)]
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
    pub mcp: Arc<dyn McpClient>,
    pub languages: Arc<dyn LanguageClient>,
    pub web: Arc<dyn Web>,
    pub validator: Arc<dyn Validator>,
    pub installer: Arc<dyn Installer>,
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

    /// Runs a helper of the user's, such as a hook.
    pub(crate) async fn run_to_end(&self, command: ShellCommand, text: String) -> Result<Ended, String> {
        let Pipes { input, mut events } = self.shell.converse(command).await.map_err(|error| error.to_string())?;
        // It need not read its input.
        let _ = input.unbounded_send(text.into_bytes());
        drop(input);
        let (mut output, mut complaints) = (Vec::new(), Vec::new());
        let exit = loop {
            if output.len() + complaints.len() > MAX_PRINTED_BYTES {
                return Err("it printed over the limit of 16 MiB".to_owned());
            }
            match events.next().await.unwrap_or(ShellEvent::Exited(Exit::Interrupted)) {
                ShellEvent::Output(bytes) => output.extend(bytes),
                ShellEvent::Complaint(bytes) => complaints.extend(bytes),
                ShellEvent::Exited(exit) => break exit,
            }
        };
        let [output, complaints] = [output, complaints].map(String::from_utf8_lossy_owned);
        Ok(Ended { output, complaints, exit })
    }

    pub(crate) fn millis_since(&self, uptime: Duration) -> u64 {
        self.clock.uptime().saturating_sub(uptime).as_millis() as u64
    }
}

/// A turn that panics is reported as failed, and must not take its session's locks down with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
