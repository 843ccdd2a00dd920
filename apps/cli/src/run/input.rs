//! Puts the prompt together from the arguments and what is piped in.

use std::io::{self, IsTerminal, Read};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::failure::Failure;
use crate::output::note;

/// Schedulers and other agents hand their children a pipe that nobody will ever write to.
const PATIENCE: Duration = Duration::from_secs(1);
/// More than the engine takes, so that it is the engine that refuses.
const MAX_READ_BYTES: u64 = 32 << 20;

const MAX_SCHEMA_BYTES: u64 = 1 << 20;

pub fn prompt(words: &[String], is_optional: bool) -> Result<String, Failure> {
    let typed = words.iter().filter(|word| *word != "-").cloned().collect::<Vec<_>>().join(" ");
    let stdin = io::stdin();
    let should_read = match (words.iter().any(|word| word == "-"), stdin.is_terminal()) {
        (true, _) => true,
        (false, true) => false,
        (false, false) => (words.is_empty() && !is_optional) || speaks_soon(),
    };
    let mut bytes = Vec::new();
    if should_read {
        stdin.lock().take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    }
    let (piped, ..) = encoding_rs::UTF_8.decode(&bytes);
    if piped.contains('\0') {
        return Err(Failure::usage("the piped input is not text; attach an image with --attach"));
    }
    let piped = piped.replace("\r\n", "\n");
    match (typed.trim().is_empty(), piped.trim().is_empty()) {
        (true, true) if is_optional => Ok(String::new()),
        (true, true) => Err(Failure::usage("give a prompt, as in `magi run \"Fix the failing test\"`, or pipe one in")),
        (true, false) => Ok(piped.trim_end().to_owned()),
        (false, true) => Ok(typed),
        (false, false) => Ok(format!("{typed}\n\n{}", piped.trim_end())),
    }
}

/// Whether stdin has something to read, or has ended, by then.
pub fn speaks_within(patience: Duration) -> bool {
    poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Timespec::try_from(patience).ok().as_ref())
        .is_ok_and(|ready| ready > 0)
}

fn speaks_soon() -> bool {
    let is_ready = speaks_within(PATIENCE);
    if !is_ready {
        note("note: stdin stayed silent for a second and was skipped; add `-` to wait for it");
    }
    is_ready
}

pub fn schema(path: &std::path::Path) -> Result<serde_json::Value, Failure> {
    let invalid = |cause: &dyn std::fmt::Display| Failure::usage(format!("--schema {}: {cause}", path.display()));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_SCHEMA_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| invalid(&error))?;
    if bytes.len() as u64 > MAX_SCHEMA_BYTES {
        return Err(invalid(&"it is over the limit of 1 MiB"));
    }
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| invalid(&error))
}
