//! Builds the fence, then starts commands inside it until the door closes.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::thread;

use rustix::process::{DumpableBehavior, getpid, set_child_subreaper, set_dumpable_behavior, setsid};
use rustix::thread::UnshareFlags;

use super::mounts::{self, Covers};
use super::plan::{Plan, Role};
use super::processes::Processes;
use super::request::Request;
use super::syscalls::{self, Sockets};
use super::{READY, kernel, rights, step};

pub fn run(door: &UnixStream, plan: Plan) -> io::Result<()> {
    // No terminal, and no way for a command to look into this process.
    setsid()?;
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    kernel::close_inherited_handles_on_exec();
    if plan.role == Role::HoldInNamespaces { in_namespaces(door, &plan) } else { with_landlock(door, &plan) }
}

/// As the first process of its namespace, its exit has the kernel kill all the others.
fn in_namespaces(mut door: &UnixStream, plan: &Plan) -> io::Result<()> {
    let covers = Covers::build(plan)?;
    let processes = Processes::start();
    let ((requests, inbox), (report, outcome)) = (mpsc::channel(), mpsc::channel());
    let (own_plan, own_processes) = (plan.clone(), processes.clone());
    thread::spawn(move || {
        let offline = kernel::unshare(UnshareFlags::NEWNET).and_then(|()| kernel::raise_loopback());
        let confined = step("making a private network", offline).and_then(|()| confine(&own_plan, false));
        let is_confined = confined.is_ok();
        if report.send(confined).is_ok() && is_confined {
            inbox.into_iter().for_each(|request| own_processes.spawn(request, Ok(())));
        }
    });
    outcome.recv().map_err(io::Error::other)??;
    writeln!(door, "{READY}")?;

    while let Ok(request) = Request::receive(door) {
        let Some(request) = request else { continue };
        match covers.recheck() {
            Ok(()) if request.has_network => on_new_thread(|| {
                processes.spawn(request, mounts::open_caches(&plan.fence.caches).and_then(|()| confine(plan, true)));
            }),
            Ok(()) => requests.send(request).map_err(io::Error::other)?,
            failed => processes.spawn(request, failed),
        }
    }
    Ok(())
}

fn confine(plan: &Plan, has_network: bool) -> io::Result<()> {
    rights::beside_mounts(plan, has_network)?;
    syscalls::restrict(Sockets { ip: true, unix: true })
}

fn with_landlock(mut door: &UnixStream, plan: &Plan) -> io::Result<()> {
    rights::for_session()?;
    set_child_subreaper(Some(getpid()))?;
    // Landlock's rules hold inodes, so each command gets fresh ones.
    let confine = |has_network| {
        rights::without_mounts(plan, has_network)?;
        syscalls::restrict(Sockets { ip: has_network, unix: rights::guards_sockets() })
    };
    on_new_thread(|| confine(false))?;
    let processes = Processes::start();
    writeln!(door, "{READY}")?;

    while let Ok(request) = Request::receive(door) {
        if let Some(request) = request {
            let has_network = request.has_network;
            on_new_thread(|| processes.spawn(request, confine(has_network)));
        }
    }
    processes.end_all();
    Ok(())
}

/// What `work` gives up is lost to its thread alone.
fn on_new_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
