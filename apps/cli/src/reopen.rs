//! The command line that brings the interface back after an update. The new version reads it, so it uses only flags
//! that must keep working anyway.

use std::ffi::OsString;

use ports::Flags;
use wiring::{Hosting, Reopening};

pub fn arguments(Reopening { session, flags, place, .. }: &Reopening) -> Vec<OsString> {
    let flag = |name: &str, value: &dyn ToString| OsString::from(format!("--{name}={}", value.to_string()));
    let Flags {
        root,
        model,
        effort,
        permissions,
        allow,
        max_steps,
        max_cost_usd,
        worktree,
        is_attended: _,
        mcp_servers: _,
    } = flags;
    if let Hosting::Attached { host } = place {
        let host = host.iter().map(|host| flag("ssh", host));
        return ["attach".into()].into_iter().chain(host).chain(session.iter().map(|id| id.0.clone().into())).collect();
    }
    let optional = [
        (*place == Hosting::Daemon).then(|| "--daemon".into()),
        session.as_ref().map(|id| flag("resume", id)),
        root.as_ref().map(|root| OsString::from_iter(["--root=".as_ref(), root.as_os_str()])),
        model.as_ref().map(|model| flag("model", model)),
        effort.map(|effort| flag("effort", &effort)),
        permissions.map(|mode| flag("permissions", &mode)),
        max_steps.map(|steps| flag("max-steps", &steps)),
        max_cost_usd.map(|cost| flag("max-cost", &cost)),
        worktree.as_ref().map(|name| flag("worktree", name)),
    ];
    optional.into_iter().flatten().chain(allow.iter().map(|rule| flag("allow", rule))).collect()
}
