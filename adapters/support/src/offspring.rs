//! Finds all that a command has started. Its process group is not enough: `timeout` and `set -m` make new ones.

use nix::unistd::{self, getpgid, getsid};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

/// The session that a command leads, and those that its processes have begun. A daemon, which leaves both its session and
/// its parent, is not among them. Without `/proc`, only the leader's group is found.
pub struct Offspring {
    sessions: Vec<Pid>,
}

impl Offspring {
    pub fn of(leader: Pid) -> Self {
        Self { sessions: vec![leader] }
    }

    pub fn exists(&self) -> bool {
        self.sessions.iter().any(|leader| test_kill_process_group(*leader).is_ok())
            || processes().any(|id| self.holds(id))
    }

    /// It remembers the sessions that it finds, since the signal may end the parents that led to them.
    pub fn signal(&mut self, signal: Signal) {
        let leaders = processes().filter(|id| ask(getsid, *id) == Some(*id));
        let mut others: Vec<_> = leaders.filter_map(|id| Some((id, parent_of(id)?))).collect();
        while let Some(at) = others.iter().position(|(id, parent)| !self.holds(*id) && self.holds(*parent)) {
            self.sessions.push(others.swap_remove(at).0);
        }
        let members = processes().filter(|id| self.holds(*id));
        let mut groups: Vec<_> =
            members.filter_map(|id| ask(getpgid, id)).chain(self.sessions.iter().copied()).collect();
        // Many programs take a second TERM to mean that they must not tidy up.
        groups.sort_unstable_by_key(|group| group.as_raw_nonzero());
        groups.dedup();
        // It fails only when nobody is left.
        groups.into_iter().for_each(|group| _ = kill_process_group(group, signal));
    }

    fn holds(&self, process: Pid) -> bool {
        ask(getsid, process).is_some_and(|session| self.sessions.contains(&session))
    }
}

/// Through nix, since rustix has no value for the 0 that the kernel's own threads answer with.
fn ask(question: fn(Option<unistd::Pid>) -> nix::Result<unistd::Pid>, process: Pid) -> Option<Pid> {
    Pid::from_raw(question(Some(unistd::Pid::from_raw(process.as_raw_pid()))).ok()?.as_raw())
}

pub fn processes() -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

pub fn parent_of(process: Pid) -> Option<Pid> {
    let status = std::fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    let after_name = status.rsplit(|byte| *byte == b')').next()?;
    Pid::from_raw(str::from_utf8(after_name).ok()?.split(' ').nth(2)?.parse().ok()?)
}
