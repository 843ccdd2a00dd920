//! A running command's pipes, as events.

use std::io::{self, PipeReader, PipeWriter};

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::{StreamExt, stream};
use ports::{ShellEvent, ShellStream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;

use super::Running;

const CHUNK_BYTES: usize = 64 << 10;

struct Source {
    /// Gone once it has ended.
    pipe: Option<pipe::Receiver>,
    event: fn(Vec<u8>) -> ShellEvent,
}

pub fn events(running: Running, output: PipeReader, errors: Option<PipeReader>) -> io::Result<ShellStream> {
    let source = |reader: Option<PipeReader>, event| {
        reader.map(|reader| pipe::Receiver::from_owned_fd(reader.into())).transpose().map(|pipe| Source { pipe, event })
    };
    let state = (running, source(Some(output), ShellEvent::Output)?, source(errors, ShellEvent::Complaint)?);
    let batches = stream::unfold(Some(state), async |state| {
        let (mut running, mut output, mut errors) = state?;
        let event = tokio::select! {
            biased;
            exit = running.wait() => {
                let rest = output.drain().into_iter().chain(errors.drain());
                return Some((rest.chain([ShellEvent::Exited(exit)]).collect(), None));
            }
            event = output.next() => event,
            event = errors.next() => event,
        };
        Some((vec![event], Some((running, output, errors))))
    });
    Ok(batches.flat_map(stream::iter).boxed())
}

pub fn feeder(writer: PipeWriter) -> io::Result<UnboundedSender<Vec<u8>>> {
    let (mut pipe, (sender, mut receiver)) = (pipe::Sender::from_owned_fd(writer.into())?, unbounded::<Vec<u8>>());
    tokio::spawn(async move {
        while let Some(bytes) = receiver.next().await
            && pipe.write_all(&bytes).await.is_ok()
        {}
    });
    Ok(sender)
}

impl Source {
    /// Past its end, it waits for ever.
    async fn next(&mut self) -> ShellEvent {
        if let Some(pipe) = &mut self.pipe {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES);
            if let Ok(1..) = pipe.read_buf(&mut chunk).await {
                return (self.event)(chunk);
            }
            self.pipe = None;
        }
        std::future::pending().await
    }

    /// What the pipe holds now. A background child may hold it open, so its end is never awaited.
    fn drain(self) -> Option<ShellEvent> {
        let mut pipe = self.pipe?;
        let mut rest = vec![0; rustix::io::ioctl_fionread(&pipe).unwrap_or(0) as usize];
        let length = rustix::io::read(&pipe, &mut rest[..]).unwrap_or(0);
        rest.truncate(length);
        // Closing the pipe would kill a server with SIGPIPE at its next log line.
        tokio::spawn(async move { tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await });
        Some((self.event)(rest))
    }
}
