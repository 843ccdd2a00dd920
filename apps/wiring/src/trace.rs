//! Sends tracing to `logs/magi.log`, which is created by its first line.

use std::io::{self, Write};
use std::path::Path;

use ports::Environment;
use support::{Access, create_private_folder, open_protected};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// At this size the file becomes `magi.log.old`.
const MAX_BYTES: u64 = 4 << 20;

pub fn start(home: &Path, environment: &Environment) {
    let level = environment.get("MC_LOG").and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    let folder = home.join("logs");
    let writer = move || open(&folder).unwrap_or_else(|_| Box::new(io::sink()));
    // Only our own crates: an HTTP library traces headers, keys included.
    let ours = Targets::new().with_target("magi_agent", level);
    let _ =
        tracing_subscriber::registry().with(tracing_subscriber::fmt::layer().with_writer(writer)).with(ours).try_init();
}

fn open(folder: &Path) -> io::Result<Box<dyn Write>> {
    create_private_folder(folder)?;
    let path = folder.join("magi.log");
    let file = open_protected(&path, Access::AppendOrCreate).map_err(io::Error::other)?;
    if file.metadata()?.len() > MAX_BYTES {
        fs_err::rename(&path, folder.join("magi.log.old"))?;
    }
    Ok(Box::new(file))
}
