//! Runs commands under bash, or `sh` where there is no bash.

mod holders;
mod saved;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, Weak};

use async_trait::async_trait;
use futures::{StreamExt, stream};
use ports::{Environment, Exit, Fence, Sandbox, SavedOutput, Shell, ShellCommand, ShellEvent, ShellStream};
use support::ProcessGroup;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::Command;

use crate::sandbox::{Confined, Holder};
use holders::Holders;

const CHUNK_BYTES: usize = 64 << 10;

type Leftovers = Mutex<Vec<ProcessGroup>>;

pub struct SystemShell {
    output_folder: PathBuf,
    /// Groups whose shell has exited while something that it started runs on.
    leftovers: Arc<Leftovers>,
    holders: Arc<Holders>,
}

impl SystemShell {
    pub fn new(home: &Path) -> Self {
        Self { output_folder: home.join("output"), leftovers: Arc::default(), holders: Arc::default() }
    }

    async fn holder(&self, fence: &Arc<Fence>) -> io::Result<Arc<Holder>> {
        if let Some(holder) = self.holders.running(fence) {
            return Ok(holder);
        }
        let (holders, fence, output_folder) = (self.holders.clone(), fence.clone(), self.output_folder.clone());
        tokio::task::spawn_blocking(move || holders.start(fence, &output_folder)).await?
    }
}

fn interpreter(environment: &Environment) -> PathBuf {
    let folders = std::env::split_paths(environment.get("PATH").unwrap_or_default()).filter(|path| path.is_absolute());
    let mut candidates = folders.chain(["/bin".into()]).map(|folder| folder.join("bash"));
    candidates.find(|path| path.is_file()).unwrap_or_else(|| "/bin/sh".into())
}

#[async_trait]
impl Shell for SystemShell {
    async fn start(&self, command: ShellCommand) -> io::Result<ShellStream> {
        // One pipe for both outputs keeps them in the order written.
        let (reader, writer) = io::pipe()?;
        let interpreter = interpreter(&command.environment);
        let running = match &command.confinement {
            Some(confinement) => {
                // A package manager could not make its own cache, since the folder above stays read-only.
                for cache in confinement.fence.caches.iter().filter(|_| confinement.has_network) {
                    let _ = std::fs::create_dir(cache);
                }
                Running::Confined(self.holder(&confinement.fence).await?.run(&interpreter, &command, writer).await?)
            }
            None => {
                let mut process = Command::new(interpreter);
                process
                    .arg("-c")
                    .arg(&command.script)
                    .current_dir(&command.folder)
                    .env_clear()
                    .envs(command.environment.iter());
                process.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
                Running::Free(Free {
                    group: Some(ProcessGroup::spawn(process)?),
                    leftovers: Arc::downgrade(&self.leftovers),
                })
            }
        };
        let pipe = pipe::Receiver::from_owned_fd(reader.into())?;
        Ok(stream::unfold(Some((running, Some(pipe))), async |state| Some(next(state?).await))
            .flat_map(stream::iter)
            .boxed())
    }

    async fn sandbox(&self, fence: Arc<Fence>) -> Sandbox {
        let holders = self.holders.clone();
        tokio::task::spawn_blocking(move || holders.probe(&fence)).await.expect("probing does not panic")
    }

    fn temp_folder(&self) -> io::Result<PathBuf> {
        self.holders.temp_folder()
    }

    fn close(&self) {
        self.leftovers.lock().expect("no holder panics").clear();
        self.holders.close();
    }

    fn save_output(&self) -> io::Result<SavedOutput> {
        saved::create(&self.output_folder)
    }
}

enum Running {
    Free(Free),
    Confined(Confined),
}

impl Running {
    async fn wait(&mut self) -> Exit {
        let status = match self {
            Self::Free(free) => free.wait().await,
            Self::Confined(confined) => confined.wait().await.ok(),
        };
        let signal = status.and_then(|status| status.signal()).map(Exit::Signal);
        signal.unwrap_or(Exit::Code(status.and_then(|status| status.code()).unwrap_or(-1)))
    }
}

/// A command outside the sandbox.
struct Free {
    group: Option<ProcessGroup>,
    leftovers: Weak<Leftovers>,
}

impl Free {
    async fn wait(&mut self) -> Option<ExitStatus> {
        let status = self.group.as_mut()?.wait().await.ok();
        if let Some(leftovers) = self.leftovers.upgrade() {
            let mut leftovers = leftovers.lock().expect("no holder panics");
            leftovers.extend(self.group.take());
            leftovers.retain_mut(ProcessGroup::has_members);
        }
        status
    }
}

impl Drop for Free {
    fn drop(&mut self) {
        if let Some(group) = self.group.take() {
            group.terminate();
        }
    }
}

type State = (Running, Option<pipe::Receiver>);

async fn next((mut running, pipe): State) -> (Vec<ShellEvent>, Option<State>) {
    let Some(mut pipe) = pipe else { return (vec![ShellEvent::Exited(running.wait().await)], None) };
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    tokio::select! {
        biased;
        exit = running.wait() => (vec![ShellEvent::Output(drain(pipe)), ShellEvent::Exited(exit)], None),
        read = pipe.read_buf(&mut chunk) => match read {
            Ok(1..) => (vec![ShellEvent::Output(chunk)], Some((running, Some(pipe)))),
            _ => (Vec::new(), Some((running, None))),
        },
    }
}

/// What the pipe holds now. A background child may hold it open, so its end is never awaited.
fn drain(mut pipe: pipe::Receiver) -> Vec<u8> {
    let mut rest = vec![0; rustix::io::ioctl_fionread(&pipe).unwrap_or(0) as usize];
    let length = rustix::io::read(&pipe, &mut rest[..]).unwrap_or(0);
    rest.truncate(length);
    // Closing the pipe would kill a server with SIGPIPE at its next log line.
    tokio::spawn(async move { tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await });
    rest
}

#[cfg(test)]
mod tests;
