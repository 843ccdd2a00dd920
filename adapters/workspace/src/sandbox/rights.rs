//! Landlock's rules, for the calling thread and all that it starts.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use super::mounts::DEVICES;
use super::plan::Plan;
use super::step;

/// The last version before `ResolveUnix`, which is granted nowhere: only sockets made inside can then be reached.
const FILES: ABI = ABI::V8;

/// Whether the kernel can refuse a connection to a socket by its path.
pub fn guards_sockets() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::ResolveUnix).is_ok()
}

/// A read-only mount does not stop a write to a FIFO, nor a connection to a socket. Without Landlock this does nothing.
pub fn beside_mounts(plan: &Plan, has_network: bool) -> io::Result<()> {
    let write = AccessFs::from_write(FILES);
    let granted = writable(plan, has_network).chain(["/tmp", "/dev"].map(Path::new));
    let restrict = || {
        let ruleset =
            Ruleset::default().handle_access(write | AccessFs::ResolveUnix)?.scope(Scope::AbstractUnixSocket)?;
        ruleset.create()?.add_rules(path_beneath_rules(granted, write))?.restrict_self()
    };
    step("Landlock", restrict()).map(drop)
}

/// What all of a session's commands share, so that one can signal and reach the server of another.
pub fn for_session() -> io::Result<()> {
    // Before this right, any file could be emptied.
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Truncate);
    required.map_err(|_| io::Error::other("the kernel lacks Landlock, or is older than 6.2"))?;
    let restrict = || -> Result<_, RulesetError> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::Refer | AccessFs::ResolveUnix)?
            .scope(Scope::from_all(ABI::V6))?;
        ruleset.create()?.add_rules(path_beneath_rules(["/"], AccessFs::Refer))?.restrict_self()
    };
    step("Landlock", restrict()).map(drop)
}

/// The whole fence, as far as Landlock alone can build it.
pub fn without_mounts(plan: &Plan, has_network: bool) -> io::Result<()> {
    let (all, read) = (AccessFs::from_all(FILES), AccessFs::from_read(FILES));
    // Root could read a whole disk there.
    let hidden: Vec<&Path> = plan
        .fence
        .hidden
        .iter()
        .map(PathBuf::as_path)
        .filter(|path| path.exists())
        .chain([Path::new("/dev")])
        .collect();
    let around_hidden = |paths: &mut dyn Iterator<Item = &Path>| {
        paths.flat_map(|path| around(path.to_owned(), &hidden)).collect::<Vec<_>>()
    };
    let devices = DEVICES.iter().chain(&["/dev/shm", "/dev/pts", "/dev/ptmx"]).map(PathBuf::from).collect();
    let grants: [(Vec<PathBuf>, BitFlags<AccessFs>); 4] = [
        (vec!["/".into()], AccessFs::ReadDir.into()),
        (around_hidden(&mut plan.fence.shown.iter().map(PathBuf::as_path).chain([Path::new("/")])), read),
        (around_hidden(&mut writable(plan, has_network)), all),
        (devices, all),
    ];
    let restrict = || {
        let rules = grants.into_iter().flat_map(|(paths, access)| path_beneath_rules(paths, access));
        Ruleset::default().handle_access(all)?.create()?.add_rules(rules)?.restrict_self()
    };
    step("Landlock", restrict()).map(drop)
}

fn writable(plan: &Plan, has_network: bool) -> impl Iterator<Item = &Path> {
    let caches = plan.fence.caches.iter().filter(move |_| has_network);
    plan.fence.writable.iter().chain([&plan.temp]).chain(caches).map(PathBuf::as_path)
}

/// Landlock can only grant. So a folder that holds something hidden is granted as its other entries.
fn around(path: PathBuf, hidden: &[&Path]) -> Vec<PathBuf> {
    if hidden.contains(&path.as_path()) {
        return Vec::new();
    } else if !hidden.iter().any(|inner| inner.starts_with(&path)) {
        return vec![path];
    }
    let entries = path.read_dir().into_iter().flatten().flatten();
    // A rule for a link would grant its target.
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
    entries.flat_map(|entry| around(entry.path(), hidden)).collect()
}
