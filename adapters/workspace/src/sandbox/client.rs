//! magi's end of the holder.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use ports::{Fence, SandboxLevel, ShellCommand};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::plan::{Plan, Role};
use super::{READY, UNSHARED, namespaces, request};

/// A dead network mount can stall the set-up.
const START_TIME: Duration = Duration::from_secs(20);

/// Dropping it ends every process that it started.
pub struct Holder {
    door: UnixStream,
}

/// A command in the sandbox. Dropping it before its end kills its process group.
pub struct Confined {
    control: tokio::net::UnixStream,
    status: Vec<u8>,
}

impl Holder {
    /// Blocks until the fence stands.
    pub fn start(level: SandboxLevel, fence: &Fence, temp: &Path) -> io::Result<Self> {
        if !super::CAN_BE_HOLDER.load(std::sync::atomic::Ordering::Relaxed) {
            return Err(io::Error::other("this program does not call `run_if_helper`"));
        }
        let role = if level == SandboxLevel::Namespaces { Role::Unshare } else { Role::HoldWithLandlock };
        let (door, other_end) = UnixStream::pair()?;
        door.set_read_timeout(Some(START_TIME))?;
        let mut command = Plan { role, temp: temp.to_owned(), fence: fence.clone() }.command();
        let mut child = command.stdin(OwnedFd::from(other_end)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        drop(command);
        let greeted = greet(&door, &child);
        std::thread::spawn(move || child.wait());
        greeted.map(|()| Self { door })
    }

    pub async fn run(
        &self,
        interpreter: &Path,
        command: &ShellCommand,
        [input, output, errors]: [OwnedFd; 3],
    ) -> io::Result<Confined> {
        let (control, other_end) = UnixStream::pair()?;
        let has_network = command.confinement.as_ref().is_some_and(|confinement| confinement.has_network);
        request::announce(&self.door, [other_end.as_fd(), input.as_fd(), output.as_fd(), errors.as_fd()], has_network)?;
        control.set_nonblocking(true)?;
        let mut control = tokio::net::UnixStream::from_std(control)?;
        drop(other_end);
        control.write_all(&request::encode(interpreter, command)).await?;
        Ok(Confined { control, status: Vec::new() })
    }

    /// Without a PID namespace, a command can kill it.
    pub fn is_alive(&self) -> bool {
        rustix::net::send(&self.door, &[], rustix::net::SendFlags::NOSIGNAL).is_ok()
    }
}

fn greet(mut door: &UnixStream, child: &Child) -> io::Result<()> {
    for line in BufReader::new(door).lines() {
        match line?.as_str() {
            READY => return Ok(()),
            UNSHARED => namespaces::map_ids(child.id()).and_then(|()| door.write_all(b"\n"))?,
            problem => return Err(io::Error::other(problem)),
        }
    }
    Err(io::Error::other("its helper process died"))
}

impl Confined {
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.status.first_chunk() {
                return Ok(ExitStatus::from_raw(i32::from_ne_bytes(*status)));
            } else if self.control.read_buf(&mut self.status).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}
