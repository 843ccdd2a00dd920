//! Runs a program in a session of its own, and keeps a bounded part of what it prints.

use std::collections::VecDeque;
use std::io;
use std::process::Stdio;
use std::time::Duration;

use futures::StreamExt;
use support::{ProcessTree, bounded_lines};
use tokio::net::unix::pipe;
use tokio::process::Command;

const MAX_LINE_BYTES: usize = 2000;
const KEPT_LINES: usize = 30;
const BRIEF: Duration = Duration::from_secs(20);

pub async fn briefly(command: Command) -> Result<String, String> {
    tokio::time::timeout(BRIEF, to_end(command, |_| {})).await.map_err(|_| "it did not answer".to_owned())?
}

/// Gives its last lines. For a failure, those from its first error on.
pub async fn to_end(command: Command, show: impl Fn(&str)) -> Result<String, String> {
    let program = command.as_std().get_program().to_string_lossy().into_owned();
    let (mut tree, output) = start(command).map_err(|error| format!("{program} cannot be run: {error}"))?;
    let (mut lines, mut kept, mut has_error) =
        (std::pin::pin!(bounded_lines(output, MAX_LINE_BYTES)), VecDeque::new(), false);
    let status = loop {
        // A helper that it left running, such as a compiler cache, may hold the pipe open.
        let line = tokio::select! {
            biased;
            Some(line) = lines.next() => String::from_utf8_lossy(line.unwrap_or_default().trim_ascii_end()).into_owned(),
            status = tree.wait() => break status.map_err(|error| error.to_string())?,
        };
        show(&line);
        if !has_error && line.starts_with("error") {
            (has_error, kept) = (true, VecDeque::new());
        } else if !has_error && kept.len() == KEPT_LINES {
            kept.pop_front();
        }
        kept.extend((kept.len() < KEPT_LINES).then_some(line));
    };
    let said = Vec::from(kept).join("\n");
    if status.success() { Ok(said) } else { Err(format!("{program} failed ({status}):\n{said}")) }
}

fn start(mut command: Command) -> io::Result<(ProcessTree, pipe::Receiver)> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let output = pipe::Receiver::from_owned_fd(reader.into())?;
    Ok((ProcessTree::spawn(command)?, output))
}
