//! Takes capabilities and system calls from the calling thread and all that it starts.

use std::io;

use rustix::thread::{CapabilitySet, CapabilitySets};
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::step;

/// What root needs to work in a project that another user owns.
const KEPT: CapabilitySet = CapabilitySet::CHOWN.union(CapabilitySet::DAC_OVERRIDE).union(CapabilitySet::FOWNER);
/// io_uring would get round this filter, and the keyrings hold secrets.
const REFUSED: &[libc::c_long] =
    &[libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_bpf];
/// x86-64 has a second number for each call, with this bit set. Only that of `ioctl` differs further.
const X32: (i64, i64) = (0x4000_0000, 514);

/// The kinds of socket that something else keeps in bounds.
pub struct Sockets {
    pub ip: bool,
    pub unix: bool,
}

pub fn restrict(sockets: Sockets) -> io::Result<()> {
    // With no new privileges, not even root's exec brings a capability back.
    rustix::thread::set_no_new_privs(true)?;
    let kept = rustix::thread::capabilities(None)?.permitted & KEPT;
    rustix::thread::set_capabilities(
        None,
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() },
    )?;
    step("seccomp", seccompiler::apply_filter(&step("seccomp", filter(sockets))?))
}

fn filter(sockets: Sockets) -> Result<BpfProgram, BackendError> {
    let test =
        |argument, op: SeccompCmpOp, value: u64| SeccompCondition::new(argument, SeccompCmpArgLen::Dword, op, value);
    let families = [
        (libc::AF_INET, sockets.ip),
        (libc::AF_INET6, sockets.ip),
        (libc::AF_UNIX, sockets.unix),
        (libc::AF_NETLINK, true),
    ];
    let other_family =
        families.into_iter().filter(|(_, is_allowed)| *is_allowed).map(|(family, _)| test(0, Ne, family as u64));
    // These two type into a terminal.
    let typing =
        [libc::TIOCSTI, libc::TIOCLINUX].map(|request| SeccompRule::new(vec![test(1, Eq, u64::from(request as u32))?]));

    let mut rules: Vec<_> = REFUSED.iter().map(|call| (*call, Vec::new())).collect();
    rules.push((libc::SYS_socket, vec![SeccompRule::new(other_family.collect::<Result<_, _>>()?)?]));
    rules.push((libc::SYS_ioctl, typing.into_iter().collect::<Result<_, _>>()?));
    if !sockets.unix {
        // One end of a datagram pair can still send to any path. The kernel takes `SOCK_RAW` to mean the same.
        rules.push((
            libc::SYS_socketpair,
            vec![SeccompRule::new(vec![test(1, MaskedEq(0xe), libc::SOCK_DGRAM as u64)?])?],
        ));
    }
    if cfg!(target_arch = "x86_64") {
        let second = |call| X32.0 | if call == libc::SYS_ioctl { X32.1 } else { call };
        rules.extend(rules.clone().into_iter().map(|(call, conditions)| (second(call), conditions)));
    }
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(rules.into_iter().collect(), SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?
        .try_into()
}
