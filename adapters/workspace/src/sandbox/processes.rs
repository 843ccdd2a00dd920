//! The holder's children: it starts them, reports their ends, and reaps the orphans that fall to it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::thread;

use process_wrap::std::{CommandWrap, ProcessSession};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions, getpid, kill_process, wait, waitid};
use support::{GRACE, Offspring, parent_of, processes};

use super::request::Request;

/// The wait status of a shell that could not run its command.
const CANNOT_RUN: i32 = 126 << 8;

type Running = HashMap<Pid, Arc<UnixStream>>;

#[derive(Clone)]
pub struct Processes {
    running: Arc<Mutex<Running>>,
    /// Wakes the reaper, which has nothing to wait for while there are no children.
    births: mpsc::Sender<(Pid, Arc<UnixStream>)>,
}

impl Processes {
    pub fn start() -> Self {
        let (births, born) = mpsc::channel::<(Pid, Arc<UnixStream>)>();
        let processes = Self { running: Arc::default(), births };
        let (wake, woken) = mpsc::channel();
        let (reaper, watcher) = (processes.clone(), processes.clone());
        thread::spawn(move || woken.into_iter().for_each(|()| reaper.reap()));
        // Watchers start from here: one from a confined thread would be confined too.
        thread::spawn(move || {
            for (pid, control) in born {
                let (_, watcher) = (wake.send(()), watcher.clone());
                thread::spawn(move || watcher.watch(pid, &control));
            }
        });
        processes
    }

    /// The command inherits the calling thread's limits. If setting them failed, it does not start.
    pub fn spawn(&self, request: Request, confined: io::Result<()>) {
        // Held across the start, so that the reaper cannot meet a child that is not listed yet.
        let mut running = self.running();
        match confined.and_then(|()| CommandWrap::from(request.command()?).wrap(ProcessSession).spawn()) {
            Ok(child) => {
                let pid = Pid::from_raw(child.id() as i32).expect("no child is process 0");
                let control = Arc::new(request.control);
                running.insert(pid, control.clone());
                let _ = self.births.send((pid, control));
            }
            Err(error) => {
                let _ = writeln!(File::from(request.errors), "The sandbox could not start the command: {error}");
                let _ = (&request.control).write_all(&CANNOT_RUN.to_ne_bytes());
            }
        }
    }

    /// Killing a child hands us its children, until there are none.
    pub fn end_all(&self) {
        let (own, mut has_children) = (getpid(), true);
        while has_children {
            let children = processes().filter(|pid| parent_of(*pid) == Some(own));
            has_children = children.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count() > 0;
        }
    }

    fn reap(&self) {
        // A child is taken only under the lock, since `spawn` must itself collect one that could not start.
        while retry_on_intr(|| waitid(WaitId::All, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)).is_ok() {
            let mut running = self.running();
            if let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG)
                && let Some(control) = running.remove(&pid)
            {
                let _ = (&*control).write_all(&status.as_raw().to_ne_bytes());
            }
        }
    }

    fn watch(&self, pid: Pid, mut control: &UnixStream) {
        let _closed = control.read_to_end(&mut Vec::new());
        if self.running().remove(&pid).is_some() {
            let mut offspring = Offspring::of(pid);
            offspring.signal(Signal::TERM);
            thread::sleep(GRACE);
            offspring.signal(Signal::KILL);
        }
    }

    fn running(&self) -> MutexGuard<'_, Running> {
        self.running.lock().expect("no holder panics")
    }
}
