use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::process::Command;

use crate::undertaker;

/// Long enough for git to remove its lock file, and short enough for an interrupt to feel instant.
pub const GRACE: Duration = Duration::from_millis(50);

/// A child in a session of its own, so it has no terminal. Dropping this kills its whole group.
pub struct ProcessGroup {
    leader: Box<dyn ChildWrapper>,
    /// Gone once the group is known to be empty, since the id may then be given to another.
    id: Option<Pid>,
}

impl ProcessGroup {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let leader = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
        let id = leader.id().and_then(|id| Pid::from_raw(id as i32)).inspect(|id| undertaker::watch(*id));
        Ok(Self { leader, id })
    }

    /// Waits for the leader alone.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.inner_mut().wait().await
    }

    pub fn has_members(&mut self) -> bool {
        self.id.take_if(|id| test_kill_process_group(*id).is_err()).inspect(|id| undertaker::forget(*id));
        self.id.is_some()
    }

    /// Asks the group to end now, and makes it end shortly.
    pub fn terminate(self) {
        self.signal(Signal::TERM);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                tokio::time::sleep(GRACE).await;
                drop(self);
            });
        }
    }

    fn signal(&self, signal: Signal) {
        if let Some(id) = self.id {
            // It fails only when nobody is left.
            let _ = kill_process_group(id, signal);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        self.id.inspect(|id| undertaker::forget(*id));
    }
}
