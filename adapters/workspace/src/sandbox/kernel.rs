//! The four system calls that have no safe wrapper. This is all of magi's `unsafe`.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::net::{AddressFamily, SocketType};
use rustix::thread::UnshareFlags;

fn check(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn unshare(flags: UnshareFlags) -> io::Result<()> {
    assert!(!flags.contains(UnshareFlags::FILES));
    // SAFETY: only `FILES` could make a handle that another thread owns invalid.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags) }?)
}

/// Changes the mount at `path` beneath `base`, or `base` itself if the path is empty.
pub fn set_read_only(base: impl AsFd, path: &Path, is_read_only: bool, is_recursive: bool) -> io::Result<()> {
    let (attr_set, attr_clr) = if is_read_only { (libc::MOUNT_ATTR_RDONLY, 0) } else { (0, libc::MOUNT_ATTR_RDONLY) };
    let change = libc::mount_attr { attr_set, attr_clr, propagation: 0, userns_fd: 0 };
    let (base, path) = (base.as_fd().as_raw_fd(), CString::new(path.as_os_str().as_bytes())?);
    let flags = libc::AT_EMPTY_PATH | if is_recursive { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: both pointers are valid for the call, which only reads them, and the size is that of `change`.
    check(unsafe {
        libc::syscall(libc::SYS_mount_setattr, base, path.as_ptr(), flags, &raw const change, size_of_val(&change))
    })
}

pub fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    let ifr_name = std::array::from_fn(|at| b"lo".get(at).map_or(0, |byte| *byte as libc::c_char));
    let request =
        libc::ifreq { ifr_name, ifr_ifru: libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as libc::c_short } };
    // SAFETY: this request reads one `ifreq`, of which it uses the name and the flags.
    check(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request) }.into())
}

/// Whatever started magi may have left handles open, and each would be a hole in the fence.
pub fn close_inherited_handles_on_exec() {
    // SAFETY: it only sets a flag, and closes nothing in this process. Every kernel that can build the fence has it.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}
