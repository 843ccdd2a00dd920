use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{Pid, Signal};
use tokio::process::Command;

use crate::{Offspring, undertaker};

/// Long enough for git to remove its lock file, and short enough for an interrupt to feel instant.
pub const GRACE: Duration = Duration::from_millis(50);

/// A child in a session of its own, so it has no terminal. Dropping this kills all that it has started.
pub struct ProcessTree {
    leader: Box<dyn ChildWrapper>,
    /// Gone once all are known to have ended, since the id may then be given to another.
    living: Option<(Pid, Offspring)>,
}

impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let leader = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
        let id = leader.id().and_then(|id| Pid::from_raw(id as i32)).inspect(|id| undertaker::watch(*id));
        Ok(Self { leader, living: id.map(|id| (id, Offspring::of(id))) })
    }

    /// Waits for the leader alone.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.inner_mut().wait().await
    }

    pub fn has_members(&mut self) -> bool {
        self.living.take_if(|(_, offspring)| !offspring.exists()).inspect(|(id, _)| undertaker::forget(*id));
        self.living.is_some()
    }

    /// Asks all to end now, and makes them end shortly.
    pub fn terminate(mut self) {
        self.living.iter_mut().for_each(|(_, offspring)| offspring.signal(Signal::TERM));
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                tokio::time::sleep(GRACE).await;
                drop(self);
            });
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if let Some((id, offspring)) = &mut self.living {
            offspring.signal(Signal::KILL);
            undertaker::forget(*id);
        }
    }
}
