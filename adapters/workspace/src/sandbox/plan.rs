//! What the holder is to build. It travels as its arguments.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use ports::Fence;

use super::{EXECUTABLE, NAME};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Makes the namespaces, and starts the holder as their first process.
    Unshare,
    HoldInNamespaces,
    HoldWithLandlock,
}

const ROLES: [Role; 3] = [Role::Unshare, Role::HoldInNamespaces, Role::HoldWithLandlock];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub role: Role,
    pub temp: PathBuf,
    pub fence: Fence,
}

fn lists(fence: &mut Fence) -> [(&'static str, &mut Vec<PathBuf>); 6] {
    let Fence { writable, protected, hidden, shown, caches, sockets } = fence;
    [("w", writable), ("p", protected), ("h", hidden), ("s", shown), ("c", caches), ("k", sockets)]
}

impl Plan {
    pub fn command(mut self) -> Command {
        let mut command = Command::new(EXECUTABLE);
        command.arg0(NAME).env_clear().current_dir("/").arg(format!("{:?}", self.role)).arg(&self.temp);
        for (tag, paths) in lists(&mut self.fence) {
            command.args(paths.iter().map(|path| OsString::from_iter([OsStr::new(tag), path.as_os_str()])));
        }
        command
    }

    pub fn from_arguments(mut arguments: impl Iterator<Item = OsString>) -> io::Result<Self> {
        let role = arguments.next().and_then(|name| ROLES.into_iter().find(|role| name == *format!("{role:?}")));
        let (role, temp) = role.zip(arguments.next()).ok_or(io::ErrorKind::InvalidInput)?;
        let mut fence = Fence::default();
        for argument in arguments {
            for (tag, paths) in lists(&mut fence) {
                paths.extend(
                    argument.as_bytes().strip_prefix(tag.as_bytes()).map(|path| OsStr::from_bytes(path).into()),
                );
            }
        }
        Ok(Self { role, temp: temp.into(), fence })
    }
}
