//! The daemon's socket. A lock that dies with its holder says who owns it, so there is no file to go stale or missing.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use support::{Access, create_private_folder, open_protected};
use tokio::net::{UnixListener, UnixStream};

/// A socket's path may have little more than this.
const MAX_PATH_BYTES: usize = 100;
/// A link to the file that the daemon was started from.
const EXECUTABLE: &str = "executable";

#[derive(Clone)]
pub struct SocketFolder(PathBuf);

pub struct Listener {
    listener: UnixListener,
    path: PathBuf,
    _lock: File,
}

impl SocketFolder {
    pub fn new(home: &Path) -> Self {
        Self(home.join("daemon"))
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("socket")
    }

    /// `None` if no daemon runs.
    pub async fn connect(&self) -> io::Result<Option<UnixStream>> {
        let connecting = async {
            let (_folder, path) = self.short_path()?;
            // The environment goes down this connection, so it matters who is at the other end.
            UnixStream::connect(path).await.and_then(only_ours)
        };
        match connecting.await {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                Ok(None)
            }
            connected => connected.map(Some),
        }
    }

    /// Held while a daemon is being started, so that two starts at once yield one. It blocks.
    pub fn starting(&self) -> io::Result<File> {
        let file = self.lock_file("starting")?;
        file.lock().map(|()| file)
    }

    /// Whether the daemon's executable was replaced after it had started. Builds from git or a checkout share a version
    /// number, so the handshake cannot tell.
    pub fn is_outdated(&self) -> bool {
        let made = |path: PathBuf| path.metadata().and_then(|found| found.modified()).ok();
        let times = made(self.socket()).zip(made(self.0.join(EXECUTABLE)));
        times.is_some_and(|(started, installed)| started < installed && installed.elapsed().is_ok())
    }

    pub async fn listen(&self, executable: &Path) -> io::Result<Listener> {
        let lock = self.lock_file("lock")?;
        if self.connect().await?.is_some() || lock.try_lock().is_err() {
            return Err(io::Error::new(io::ErrorKind::AddrInUse, "a daemon is running already"));
        }
        std::fs::set_permissions(&self.0, PermissionsExt::from_mode(0o700))?;
        let ((_folder, short), path) = (self.short_path()?, self.socket());
        let _left_by_the_last_one = [&path, &self.0.join(EXECUTABLE)].map(std::fs::remove_file);
        symlink(executable, self.0.join(EXECUTABLE)).ok();
        Ok(Listener { listener: UnixListener::bind(short)?, path, _lock: lock })
    }

    fn lock_file(&self, name: &str) -> io::Result<File> {
        create_private_folder(&self.0)?;
        open_protected(&self.0.join(name), Access::AppendOrCreate).map_err(io::Error::other)
    }

    /// A long path is reached through a handle on its folder, which must stay open meanwhile.
    fn short_path(&self) -> io::Result<(File, PathBuf)> {
        let (folder, path) = (File::open(&self.0)?, self.socket());
        let path = if path.as_os_str().len() <= MAX_PATH_BYTES {
            path
        } else {
            format!("/proc/self/fd/{}/socket", folder.as_raw_fd()).into()
        };
        Ok((folder, path))
    }
}

impl Listener {
    pub async fn accept(&self) -> io::Result<UnixStream> {
        only_ours(self.listener.accept().await?.0)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

fn only_ours(stream: UnixStream) -> io::Result<UnixStream> {
    match stream.peer_cred()?.uid() == rustix::process::geteuid().as_raw() {
        true => Ok(stream),
        false => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end of the daemon's socket is another user"))
        }
    }
}
