//! The step between magi and the holder: a process cannot enter a new PID namespace, only start a child in one.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags};

use super::plan::{Plan, Role};
use super::{UNSHARED, kernel, step};

pub fn enter(mut door: &UnixStream, plan: Plan) -> io::Result<()> {
    let spaces = UnshareFlags::NEWUSER | UnshareFlags::NEWNS | UnshareFlags::NEWPID | UnshareFlags::NEWIPC;
    step("user namespaces are refused", kernel::unshare(spaces))?;
    writeln!(door, "{UNSHARED}")?;
    door.read_exact(&mut [0])?;

    // An ordinary user's capabilities would not survive the exec.
    let sets = rustix::thread::capabilities(None)?;
    rustix::thread::set_capabilities(None, CapabilitySets { inheritable: sets.permitted, ..sets })?;
    for needed in [CapabilitySet::SYS_ADMIN, CapabilitySet::NET_ADMIN] {
        step("keeping capabilities", rustix::thread::configure_capability_in_ambient_set(needed, true))?;
    }
    step("starting the holder", Plan { role: Role::HoldInNamespaces, ..plan }.command().spawn()).map(drop)
}

/// Gives each id its own number inside. Root gets them all, or other users' files would be closed to it.
pub fn map_ids(pid: u32) -> io::Result<()> {
    let write = |name: &str, text: &str| fs_err::write(format!("/proc/{pid}/{name}"), text);
    if !geteuid().is_root() {
        write("setgroups", "deny")?;
    }
    for (name, own) in [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())] {
        let identity = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [first, _, count] => format!("{first} {first} {count}\n"),
            _ => String::new(),
        };
        match geteuid().is_root() {
            true => write(
                name,
                &fs_err::read_to_string(format!("/proc/self/{name}"))?.lines().map(identity).collect::<String>(),
            )?,
            false => write(name, &format!("{own} {own} 1\n"))?,
        }
    }
    Ok(())
}
