//! The sandboxes of one launch: one for each fence, so that a change of mode ends no server.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use ports::{Fence, Sandbox, SandboxLevel};

use super::temp::TempFolder;
use crate::sandbox::Holder;

#[derive(Default)]
pub struct Holders {
    started: Mutex<Vec<(Arc<Fence>, Arc<Holder>)>>,
    /// Two first commands at once must share one sandbox, or neither could reach the other's servers.
    starting: Mutex<()>,
    found: OnceLock<Sandbox>,
    temp_parent: PathBuf,
    temp: Mutex<Option<TempFolder>>,
}

impl Holders {
    pub fn new(temp_parent: &Path) -> Self {
        Self { temp_parent: temp_parent.to_owned(), ..Self::default() }
    }

    pub fn temp_folder(&self) -> io::Result<PathBuf> {
        let mut temp = self.temp.lock().expect("no holder panics");
        let folder = temp.take().map_or_else(|| TempFolder::create(&self.temp_parent), Ok)?;
        Ok(temp.insert(folder).path.clone())
    }

    /// Blocks the first time. Only the whole set-up shows whether a level works.
    pub fn probe(&self, fence: &Fence) -> Sandbox {
        let attempt = |level| self.temp_folder().and_then(|temp| Holder::start(level, fence, &temp)).err();
        let probe = || match attempt(SandboxLevel::Namespaces).map(|first| (first, attempt(SandboxLevel::Landlock))) {
            None => Sandbox { level: SandboxLevel::Namespaces, obstacle: String::new() },
            Some((first, None)) => Sandbox { level: SandboxLevel::Landlock, obstacle: first.to_string() },
            Some((first, Some(second))) => {
                let mut obstacles = vec![first.to_string(), second.to_string()];
                obstacles.dedup();
                Sandbox { level: SandboxLevel::None, obstacle: obstacles.join("; ") }
            }
        };
        self.found.get_or_init(probe).clone()
    }

    pub fn close(&self) {
        self.started.lock().expect("no holder panics").clear();
        self.temp.lock().expect("no holder panics").take();
    }

    pub fn running(&self, fence: &Fence) -> Option<Arc<Holder>> {
        let mut started = self.started.lock().expect("no holder panics");
        started.retain(|(_, holder)| holder.is_alive());
        started.iter().find(|(built, _)| **built == *fence).map(|(_, holder)| holder.clone())
    }

    /// Blocks.
    pub fn start(&self, fence: Arc<Fence>, output_folder: &Path) -> io::Result<Arc<Holder>> {
        let _starting = self.starting.lock().expect("no holder panics");
        if let Some(holder) = self.running(&fence) {
            return Ok(holder);
        }
        let Sandbox { level, obstacle } = self.probe(&fence);
        if level == SandboxLevel::None {
            return Err(io::Error::other(format!("there is no sandbox: {obstacle}")));
        }
        // What is absent now could not be shown later.
        support::create_private_folder(output_folder)?;
        let holder = Arc::new(Holder::start(level, &fence, &self.temp_folder()?)?);
        self.started.lock().expect("no holder panics").push((fence, holder.clone()));
        Ok(holder)
    }
}
