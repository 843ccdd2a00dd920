//! Runs commands under bash, or `sh` where there is no bash.

mod holders;
mod saved;
mod streams;
mod temp;

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, Weak};

use async_trait::async_trait;
use ports::{Environment, Exit, Fence, Pipes, Quota, Sandbox, SavedOutput, Shell, ShellCommand, ShellStream};
use support::ProcessTree;
use tokio::process::Command;

use crate::sandbox::{Confined, Holder};
use holders::Holders;

type Leftovers = Mutex<Vec<ProcessTree>>;

pub struct SystemShell {
    output_folder: PathBuf,
    /// Commands whose shell has exited while something that it started runs on.
    leftovers: Arc<Leftovers>,
    holders: Arc<Holders>,
}

impl SystemShell {
    pub fn new(home: &Path, environment: &Environment) -> Self {
        let temp = environment.get("TMPDIR").map(Path::new).filter(|folder| folder.is_absolute());
        let holders = Arc::new(Holders::new(temp.unwrap_or(Path::new("/tmp"))));
        Self { output_folder: home.join("output"), leftovers: Arc::default(), holders }
    }

    /// `handles` become its standard input, output and error.
    async fn spawn(&self, command: &ShellCommand, handles: [OwnedFd; 3]) -> io::Result<Running> {
        let interpreter = interpreter(&command.environment);
        if let Some(confinement) = &command.confinement {
            // A package manager could not make its own cache, since the folder above stays read-only.
            for cache in confinement.fence.caches.iter().filter(|_| confinement.has_network) {
                let _ = std::fs::create_dir(cache);
            }
            let holder = self.holder(&confinement.fence).await?;
            return holder.run(&interpreter, command, handles).await.map(Running::Confined);
        }
        let (mut process, [input, output, errors]) = (Command::new(interpreter), handles);
        process.arg("-c").arg(&command.script).current_dir(&command.folder);
        process.env_clear().envs(command.environment.iter()).stdin(input).stdout(output).stderr(errors);
        let tree = Some(ProcessTree::spawn(process)?);
        Ok(Running::Free(Free { tree, leftovers: Arc::downgrade(&self.leftovers) }))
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
    // The `PATH` may lead into the project, where a command could leave a `bash`. Apple's own is too old to come first.
    let system = cfg!(target_os = "linux").then(|| "/bin".into());
    let mut candidates = system.into_iter().chain(folders).map(|folder| folder.join("bash"));
    candidates.find(|path| path.is_file()).unwrap_or_else(|| "/bin/sh".into())
}

#[async_trait]
impl Shell for SystemShell {
    async fn start(&self, command: ShellCommand) -> io::Result<ShellStream> {
        // One pipe for both outputs keeps them in the order written.
        let (reader, writer) = io::pipe()?;
        let handles = [File::open("/dev/null")?.into(), writer.try_clone()?.into(), writer.into()];
        streams::events(self.spawn(&command, handles).await?, reader, None)
    }

    async fn converse(&self, command: ShellCommand) -> io::Result<Pipes> {
        let [input, output, errors] = [io::pipe()?, io::pipe()?, io::pipe()?];
        let running = self.spawn(&command, [input.0.into(), output.1.into(), errors.1.into()]).await?;
        Ok(Pipes { input: streams::feeder(input.1)?, events: streams::events(running, output.0, Some(errors.0))? })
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

    fn save_output(&self, kept: Quota) -> io::Result<SavedOutput> {
        saved::create(&self.output_folder, kept)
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
    tree: Option<ProcessTree>,
    leftovers: Weak<Leftovers>,
}

impl Free {
    async fn wait(&mut self) -> Option<ExitStatus> {
        let status = self.tree.as_mut()?.wait().await.ok();
        if let Some(leftovers) = self.leftovers.upgrade() {
            let mut leftovers = leftovers.lock().expect("no holder panics");
            leftovers.extend(self.tree.take());
            leftovers.retain_mut(ProcessTree::has_members);
        }
        status
    }
}

impl Drop for Free {
    fn drop(&mut self) {
        if let Some(tree) = self.tree.take() {
            tree.terminate();
        }
    }
}

#[cfg(test)]
mod tests;
