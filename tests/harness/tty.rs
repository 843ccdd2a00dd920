//! A pseudo-terminal with an emulator at its other end. It answers no query.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::Pty;
use rustix::event::{PollFd, PollFlags, poll};

/// Only a failing test waits this long. A benchmark's turn may have thousands of steps.
const PATIENCE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 12 } else { 60 });

pub struct Seen {
    emulator: vt100::Parser,
    pub bytes: Vec<u8>,
    is_closed: bool,
}

impl Seen {
    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn wrote(&self, codes: &str) -> bool {
        String::from_utf8_lossy(&self.bytes).contains(codes)
    }
}

pub struct Tty {
    pub child: Child,
    /// With the thread that reads it, and a socket whose closing stops that thread.
    line: Option<(Arc<Pty>, JoinHandle<()>, UnixStream)>,
    shared: Arc<(Mutex<Seen>, Condvar)>,
}

impl Tty {
    pub fn start(like: &Command) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let variables = like.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let command = pty_process::blocking::Command::new(like.get_program()).args(like.get_args());
        let child =
            command.current_dir(like.get_current_dir().unwrap()).env_clear().envs(variables).spawn(pts).unwrap();

        let seen = Seen { emulator: vt100::Parser::default(), bytes: Vec::new(), is_closed: false };
        let (pty, shared, (stop, stopped)) =
            (Arc::new(pty), Arc::new((Mutex::new(seen), Condvar::new())), UnixStream::pair().unwrap());
        let (source, sink) = (pty.clone(), shared.clone());
        let reader = std::thread::spawn(move || {
            loop {
                let mut handles = [PollFd::new(&*source, PollFlags::IN), PollFd::new(&stopped, PollFlags::IN)];
                poll(&mut handles, None).unwrap();
                let mut bytes = [0; 16 << 10];
                let length = if handles[1].revents().is_empty() { (&*source).read(&mut bytes).unwrap_or(0) } else { 0 };
                let mut seen = sink.0.lock().unwrap();
                seen.emulator.process(&bytes[..length]);
                seen.bytes.extend(&bytes[..length]);
                seen.is_closed = length == 0;
                sink.1.notify_all();
                if length == 0 {
                    return;
                }
            }
        });
        Self { child, line: Some((pty, reader, stop)), shared }
    }

    pub fn send(&self, keys: &str) -> &Self {
        self.pty().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Picks a question's lasting answer. Keys count only a moment after it appears, so this one is pressed until it does.
    #[track_caller]
    pub fn confirm(&self, key: &str) -> &Self {
        for _ in 0..100 {
            let seen = self.send(key).shared.0.lock().unwrap();
            let is_unmoved = |seen: &mut Seen| !seen.screen().contents().contains("(Enter)");
            if !self.shared.1.wait_timeout_while(seen, PATIENCE / 100, is_unmoved).unwrap().1.timed_out() {
                break;
            }
        }
        self.shows("(Enter)").send("\r")
    }

    pub fn resize(&self, columns: u16, rows: u16) -> &Self {
        self.shared
            .0
            .lock()
            .unwrap()
            .emulator
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.pty().resize(Size::new(rows, columns)).unwrap();
        self
    }

    /// Waits for a whole frame of which this holds, and gives its text.
    #[track_caller]
    pub fn until(&self, holds: impl Fn(&Seen) -> bool) -> String {
        let holds = |seen: &Seen| {
            let last_mode = seen.bytes.windows(8).rfind(|codes| codes.starts_with(b"\x1b[?2026"));
            last_mode.is_none_or(|codes| codes.ends_with(b"l")) && holds(seen)
        };
        let waiting = self
            .shared
            .1
            .wait_timeout_while(self.shared.0.lock().unwrap(), PATIENCE, |seen| !holds(seen) && !seen.is_closed);
        let seen = waiting.unwrap().0;
        let (text, has_held) = (seen.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n"), holds(&seen));
        drop(seen);
        assert!(has_held, "it never happened; the screen shows:\n{text}");
        text
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        self.until(|seen| seen.screen().contents().contains(text));
        self
    }

    /// Waits until this is on show and no turn runs.
    #[track_caller]
    pub fn rests_at(&self, text: &str) -> &Self {
        self.until(|seen| seen.screen().contents().contains(text) && !seen.screen().contents().contains("Esc stops"));
        self
    }

    pub fn look<T>(&self, look: impl FnOnce(&Seen) -> T) -> T {
        look(&self.shared.0.lock().unwrap())
    }

    /// Waits for the program's end, checks that it left no mode on, and gives its status and what stays on the screen.
    #[track_caller]
    pub fn finish(&mut self) -> (Option<i32>, String) {
        let text = self.until(|seen| seen.is_closed);
        let modes =
            |screen: &vt100::Screen| (screen.input_mode_formatted(), screen.alternate_screen(), screen.hide_cursor());
        assert_eq!(self.look(|seen| modes(seen.screen())), modes(vt100::Parser::default().screen()));
        let settings = rustix::termios::tcgetattr(self.pty()).unwrap();
        assert!(settings.local_modes.contains(rustix::termios::LocalModes::ICANON | rustix::termios::LocalModes::ECHO));
        (self.child.wait().unwrap().code(), text.trim_end().to_owned())
    }

    /// Closes our end, as closing the window does.
    pub fn hang_up(&mut self) {
        if let Some((_pty, reader, stop)) = self.line.take() {
            drop(stop);
            let _ = reader.join();
        }
    }

    fn pty(&self) -> &Pty {
        &self.line.as_ref().unwrap().0
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        self.hang_up();
    }
}
