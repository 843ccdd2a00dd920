//! Updates through cargo. Its install record is only ever read: cargo itself writes it.

mod index;
mod record;
mod run;

use std::any::Any;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use futures::channel::mpsc::UnboundedSender;
use ports::{Built, Destination, Environment, Installed, Installer, Order, Release, Source};
use support::Http;
use tokio::process::Command;

/// In the install's root: the trial install, and the build that both installs share.
const SCRATCH: &str = ".magi-update";

pub struct Cargo {
    executable: PathBuf,
    /// Of the file that was there at the start.
    inode: Option<u64>,
    environment: Environment,
    http: Http,
}

struct Reservation {
    scratch: PathBuf,
    _lock: File,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // The next update clears what this leaves.
        let _ = std::fs::remove_dir_all(&self.scratch);
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata))
}

impl Cargo {
    pub fn new(executable: &Path, environment: &Environment) -> Self {
        Self {
            executable: executable.to_owned(),
            inode: inode(executable),
            environment: environment.clone(),
            http: Http::new(environment),
        }
    }

    /// It runs in `/`, where no project's toolchain file or config can steer it.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir("/").env_clear().envs(self.environment.iter()).env("GIT_TERMINAL_PROMPT", "0");
        command
    }
}

#[async_trait]
impl Installer for Cargo {
    fn installed(&self) -> Option<Installed> {
        record::of(&self.executable)
    }

    fn is_replaced(&self) -> bool {
        inode(&self.executable) != self.inode
    }

    async fn releases(&self, index: &str, package: &str) -> Result<Vec<Release>, String> {
        index::releases(&self.http, index, package).await
    }

    async fn commit(&self, url: &str, branch: &Option<String>) -> Result<String, String> {
        let (mut git, name) =
            (self.command("git"), branch.as_ref().map_or("HEAD".to_owned(), |name| format!("refs/heads/{name}")));
        git.args(["ls-remote", "--", url, &name]);
        let listing = run::to_end(git, |_| {}).await?;
        let commit = listing.lines().find_map(|line| line.strip_suffix(&name)?.strip_suffix('\t'));
        commit.map(str::to_owned).ok_or_else(|| format!("the repository no longer has {name}"))
    }

    async fn rust_version(&self) -> Option<String> {
        let mut rustc = self.command(self.environment.get("RUSTC").unwrap_or("rustc"));
        rustc.arg("--version");
        let said = run::to_end(rustc, |_| {}).await.ok()?;
        said.lines().find_map(|line| line.strip_prefix("rustc ")?.split(' ').next()).map(str::to_owned)
    }

    fn reserve(&self, installed: &Installed) -> Result<Box<dyn Any + Send>, String> {
        let scratch = installed.root.join(SCRATCH);
        let lock = fs_err::File::create(scratch.with_extension("lock")).map_err(|error| error.to_string())?.into_file();
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => "another update is running".to_owned(),
            TryLockError::Error(error) => error.to_string(),
        })?;
        let _left_by_a_dead_one = std::fs::remove_dir_all(&scratch);
        Ok(Box::new(Reservation { scratch, _lock: lock }))
    }

    async fn install(
        &self,
        order: &Order,
        target: Destination,
        progress: UnboundedSender<String>,
    ) -> Result<Built, String> {
        let (like, scratch) = (&order.like, order.like.root.join(SCRATCH));
        let root = if target == Destination::Trial { &scratch } else { &like.root };
        let mut cargo = self.command("cargo");
        cargo
            .args(["install", "--locked", "--color=never", "--root"])
            .arg(root)
            .arg("--target-dir")
            .arg(scratch.join("target"));
        match &like.source {
            Source::CratesIo => cargo.arg("--registry=crates-io"),
            Source::Sparse(index) => cargo.arg(format!("--index=sparse+{index}")),
            Source::Git { url, branch, .. } => {
                cargo.arg(format!("--git={url}")).args(branch.iter().map(|name| format!("--branch={name}")))
            }
            Source::Path(_) | Source::Other => return Err("this install has no source to follow".to_owned()),
        };
        cargo
            .args(order.requirement.iter().map(|requirement| format!("--version={requirement}")))
            .args(&like.build_flags);
        // Offline, it cannot meet a newer commit than the one that was tried.
        cargo.args((target == Destination::Real).then_some("--offline")).args(["--", &like.package]);
        run::to_end(cargo, |line| _ = progress.unbounded_send(line.to_owned())).await?;

        let executable = root.join("bin").join(self.executable.file_name().unwrap_or_default());
        let version = record::of(&executable).ok_or("the new version has no such executable")?.version;
        let mut trial = self.command(&executable);
        trial.arg("--version");
        Ok(Built { version, answer: run::briefly(trial).await })
    }
}

#[cfg(test)]
mod tests;
