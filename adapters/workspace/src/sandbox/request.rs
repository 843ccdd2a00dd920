//! One command on its way to the holder.
//!
//! The door carries four handles for it: a socket of its own, and its three standard ones. On that socket the command goes
//! one way and its wait status the other. Closing it sooner ends the command.

use std::ffi::OsStr;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use ports::ShellCommand;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};

const SPACE: usize = rustix::cmsg_space!(ScmRights(4));

pub struct Request {
    pub control: UnixStream,
    input: OwnedFd,
    output: OwnedFd,
    pub errors: OwnedFd,
    pub has_network: bool,
    fields: Vec<u8>,
}

pub fn announce(door: &UnixStream, handles: [BorrowedFd<'_>; 4], has_network: bool) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); SPACE];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&handles));
    sendmsg(door, &[IoSlice::new(&[has_network.into()])], &mut attached, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// A length, then fields with NUL between them, which none of them can hold.
pub fn encode(interpreter: &Path, command: &ShellCommand) -> Vec<u8> {
    let head = [interpreter.as_os_str(), command.folder.as_os_str(), OsStr::new(&command.script)];
    let variables = command.environment.iter().flat_map(|(name, value)| [name.as_os_str(), value]);
    let fields = head.into_iter().chain(variables).map(OsStr::as_bytes).collect::<Vec<_>>().join(&0);
    [&fields.len().to_ne_bytes(), &fields[..]].concat()
}

impl Request {
    /// An error means that the door has closed. `None` is a command that was called off before it was sent.
    pub fn receive(door: &UnixStream) -> io::Result<Option<Self>> {
        let (mut flag, mut space) = ([0], [MaybeUninit::uninit(); SPACE]);
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            recvmsg(door, &mut [IoSliceMut::new(&mut flag)], &mut attached, RecvFlags::CMSG_CLOEXEC)
        })?;
        let Some(RecvAncillaryMessage::ScmRights(handles)) = attached.drain().next() else {
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        let handles = handles.collect::<Vec<_>>().try_into();
        let [control, input, output, errors] = handles.map_err(|_| io::ErrorKind::InvalidData)?;
        let (mut control, mut length) = (UnixStream::from(control), [0; size_of::<usize>()]);
        let fields = control.read_exact(&mut length).and_then(|()| {
            let mut fields = vec![0; usize::from_ne_bytes(length)];
            control.read_exact(&mut fields).map(|()| fields)
        });
        Ok(fields.ok().map(|fields| Self { control, input, output, errors, has_network: flag[0] != 0, fields }))
    }

    pub fn command(&self) -> io::Result<Command> {
        let fields: Vec<_> = self.fields.split(|byte| *byte == 0).map(OsStr::from_bytes).collect();
        let [interpreter, folder, script, variables @ ..] = &fields[..] else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let mut command = Command::new(interpreter);
        command
            .arg("-c")
            .arg(script)
            .current_dir(folder)
            .envs(variables.as_chunks().0.iter().map(|[name, value]| (name, value)));
        command.stdin(self.input.try_clone()?).stdout(self.output.try_clone()?).stderr(self.errors.try_clone()?);
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::fd::AsFd;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_command_arrives_as_it_was_sent_or_not_at_all(
            script in "[^\\x00]{0,40}",
            variables in prop::collection::btree_map("[A-Z]{1,3}", "[^\\x00]{0,9}", 0..4),
            missing in 0..3usize,
        ) {
            let environment = variables.iter().collect();
            let command = ShellCommand { script, folder: "/a b".into(), environment, confinement: None };
            let ((door, holder), (mut control, theirs)) = (UnixStream::pair()?, UnixStream::pair()?);
            announce(&door, [theirs.as_fd(); 4], false)?;
            let bytes = encode(Path::new("/bin/sh"), &command);
            control.write_all(&bytes[..bytes.len() - missing])?;
            drop(control);

            let received = Request::receive(&holder)?.map(|request| request.command()).transpose()?;
            prop_assert_eq!(received.is_some(), missing == 0);
            if let Some(received) = received {
                prop_assert!(received.get_args().eq(["-c", &command.script]));
                prop_assert_eq!(received.get_current_dir(), Some(&*command.folder));
                let sent = variables.iter().map(|(name, value)| (OsStr::new(name), Some(OsStr::new(value))));
                prop_assert!(received.get_envs().eq(sent));
            }
        }
    }
}
