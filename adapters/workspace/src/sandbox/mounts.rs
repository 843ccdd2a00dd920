//! The view of the file system inside the namespaces.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, StatxAttributes, StatxFlags, fstat, statx};
use rustix::mount::{
    MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags, mount, mount_change, move_mount, open_tree,
};
use rustix::thread::UnshareFlags;

use super::plan::Plan;
use super::{kernel, rights, step};

pub const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
const DEVICE_LINKS: &[(&str, &str)] =
    &[("fd", "/proc/self/fd"), ("stdin", "fd/0"), ("stdout", "fd/1"), ("stderr", "fd/2"), ("ptmx", "pts/ptmx")];
const INERT: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

enum Layer {
    /// A piece of the host's tree, taken before anything was covered.
    Tree(OwnedFd),
    Cover(Cover),
    Devices,
}

#[derive(Clone, Copy, PartialEq)]
enum Cover {
    Protect,
    Hide,
}

/// The mounts that can be lost: renaming a file over one from outside drops it, and what is absent cannot be covered.
pub struct Covers(Vec<(PathBuf, Cover)>);

impl Covers {
    pub fn build(plan: &Plan) -> io::Result<Self> {
        step("making mounts private", mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC))?;
        let Plan { fence, temp, .. } = plan;
        let hidden = [&fence.hidden[..], if rights::guards_sockets() { &[] } else { &fence.sockets }].concat();
        let covers = hidden.iter().map(|path| (path.clone(), Cover::Hide));
        let covers: Vec<_> = covers.chain(fence.protected.iter().map(|path| (path.clone(), Cover::Protect))).collect();

        let mut layers = vec![(Path::new("/tmp"), Layer::Tree(copy(temp)?)), (Path::new("/dev"), Layer::Devices)];
        let writable = fence.writable.iter().chain([temp]).map(PathBuf::as_path).chain(DEVICES.iter().map(Path::new));
        for path in writable.filter(|path| path.exists()) {
            layers.push((path, Layer::Tree(copy(path)?)));
        }
        step("making the file system read-only", kernel::set_read_only(CWD, Path::new("/"), true, true))?;
        for path in fence.shown.iter().filter(|path| path.exists()) {
            let depth = |outer: &Path| path.starts_with(outer).then_some(outer.as_os_str().len());
            let covered =
                hidden.iter().map(PathBuf::as_path).chain(["/tmp", "/dev"].map(Path::new)).filter_map(depth).max();
            if covered > fence.writable.iter().filter_map(|outer| depth(outer)).max() {
                layers.push((path, Layer::Tree(copy(path)?)));
            }
        }
        layers.extend(covers.iter().map(|(path, cover)| (path.as_path(), Layer::Cover(*cover))));

        // Outer paths first. An empty cover stays writable until the places for what is shown inside it have been made.
        layers.sort_by_key(|(path, _)| *path);
        let mut emptied = Vec::new();
        for (path, layer) in layers {
            let laid = match layer {
                Layer::Tree(tree) => make_place(&tree, path).and_then(|()| attach(&tree, path)),
                Layer::Cover(kind) => cover(path, kind).map(|is_empty| emptied.extend(is_empty.then_some(path))),
                Layer::Devices => devices(),
            };
            step(format_args!("mounting {}", path.display()), laid)?;
        }
        emptied.into_iter().chain([Path::new("/dev")]).try_for_each(seal)?;
        // Read-only, or root could write to /proc/sys. The holder is not even listed.
        let flags = INERT | MountFlags::NOEXEC | MountFlags::RDONLY;
        step("mounting /proc", mount("proc", "/proc", "proc", flags, c"hidepid=ptraceable"))?;
        Ok(Self(covers))
    }

    pub fn recheck(&self) -> io::Result<()> {
        for (path, kind) in &self.0 {
            let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty());
            if found.is_ok_and(|found| !found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT)) {
                let covered = cover(path, *kind).and_then(|is_empty| if is_empty { seal(path) } else { Ok(()) });
                step(format_args!("covering {}", path.display()), covered)?;
            }
        }
        Ok(())
    }
}

/// Gives the calling thread a view of its own, in which the caches are writable.
pub fn open_caches(caches: &[PathBuf]) -> io::Result<()> {
    kernel::unshare(UnshareFlags::FS | UnshareFlags::NEWNS)?;
    for cache in caches {
        // One that is absent, or read-only on the host too, stays as it is.
        let _ = copy(cache).and_then(|tree| {
            kernel::set_read_only(&tree, Path::new(""), false, false).and_then(|()| attach(&tree, cache))
        });
    }
    Ok(())
}

/// Whether it left an empty folder that is still to be sealed.
fn cover(path: &Path, kind: Cover) -> io::Result<bool> {
    let Ok(found) = path.symlink_metadata() else { return Ok(false) };
    let tree = match kind {
        Cover::Hide if found.is_dir() => return Ok(mount("tmpfs", path, "tmpfs", INERT, c"mode=755").map(|()| true)?),
        Cover::Hide => copy(Path::new("/dev/null"))?,
        // A link itself, never its target: a command may have made it.
        Cover::Protect => open_tree(CWD, path, COPY | OpenTreeFlags::AT_SYMLINK_NOFOLLOW)?,
    };
    kernel::set_read_only(&tree, Path::new(""), true, true)?;
    attach(&tree, path).map(|()| false)
}

fn seal(path: &Path) -> io::Result<()> {
    kernel::set_read_only(CWD, path, true, false)
}

fn devices() -> io::Result<()> {
    mount("tmpfs", "/dev", "tmpfs", MountFlags::NOSUID, c"mode=755")?;
    ["/dev/shm", "/dev/pts"].into_iter().try_for_each(std::fs::create_dir)?;
    mount("tmpfs", "/dev/shm", "tmpfs", INERT, c"mode=1777")?;
    mount("devpts", "/dev/pts", "devpts", MountFlags::NOSUID | MountFlags::NOEXEC, c"ptmxmode=666")?;
    DEVICE_LINKS.iter().try_for_each(|(name, target)| symlink(target, Path::new("/dev").join(name)))
}

const COPY: OpenTreeFlags =
    OpenTreeFlags::OPEN_TREE_CLONE.union(OpenTreeFlags::OPEN_TREE_CLOEXEC).union(OpenTreeFlags::AT_RECURSIVE);

fn copy(path: &Path) -> io::Result<OwnedFd> {
    step(format_args!("taking {}", path.display()), open_tree(CWD, path, COPY))
}

/// A place is missing only beneath a cover or the private `/tmp`, so nothing is ever made in the project.
fn make_place(tree: &OwnedFd, path: &Path) -> io::Result<()> {
    match FileType::from_raw_mode(fstat(tree)?.st_mode) {
        _ if path.exists() => Ok(()),
        FileType::Directory => std::fs::create_dir_all(path),
        _ => std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| File::create_new(path)).map(drop),
    }
}

fn attach(tree: &OwnedFd, path: &Path) -> io::Result<()> {
    Ok(move_mount(tree, "", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}
