//! One stay on the screen, from the first frame to the engine's goodbye.

use std::fs::File;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::sync::Arc;

use futures::FutureExt;
use ports::{Command, Engine, EngineError, Flags, SessionId, Status, Subscription};
use wiring::{Hosting, Reopening, StopSignals};

use crate::app::{App, Restart};
use crate::calls::Calls;
use crate::event_loop::EventLoop;
use crate::terminal::{Keyboard, Terminal};

/// Of a longer last answer, only the end stays in the terminal.
const FAREWELL_LINES: usize = 200;

pub struct Screen {
    pub input: File,
    pub output: File,
    pub has_colour: bool,
}

pub struct Farewell {
    pub answer: String,
    pub restart: Option<Restart>,
    pub hosting: Hosting,
    status: Status,
    draft: String,
}

impl Farewell {
    pub fn words(self, flags: &Flags) -> String {
        let command = match (&self.hosting, self.worktree(flags)) {
            (Hosting::InProcess, None) => "magi --resume".to_owned(),
            (Hosting::InProcess, Some(name)) => format!("magi --worktree {name} --resume"),
            (Hosting::Attached { host: Some(host) }, _) => format!("magi attach --ssh {host}"),
            _ => "magi attach".to_owned(),
        };
        let way_back = self.session().map(|id| format!("To carry on: {command} {id}\n"));
        self.answer + &way_back.unwrap_or_default()
    }

    /// What was changed on the screen counts, where it differs from the flags.
    pub fn reopening(self, flags: Flags) -> Reopening {
        let (session, worktree, status) = (self.session(), self.worktree(&flags), self.status);
        let (model, effort) = (flags.model.and(status.model), flags.effort.and(status.effort));
        let flags = Flags { model, effort, worktree, permissions: Some(status.mode), ..flags };
        Reopening { session, flags, place: self.hosting, draft: self.draft }
    }

    /// Absent if nothing was stored.
    fn session(&self) -> Option<SessionId> {
        self.status.title.is_some().then(|| self.status.session.clone())
    }

    fn worktree(&self, flags: &Flags) -> Option<String> {
        flags.worktree.as_ref().and(self.status.root.file_name()).map(|name| name.to_string_lossy().into_owned())
    }
}

pub fn failed(error: io::Error) -> EngineError {
    EngineError::failed(format!("the terminal: {error}"))
}

impl Screen {
    pub async fn show(
        self,
        engine: Arc<dyn Engine>,
        restarted: Option<wiring::Restarted>,
        begin: impl FnOnce(&mut App),
    ) -> Result<Farewell, EngineError> {
        let stop = StopSignals::listen().map_err(failed)?;
        let Subscription { snapshot, events } = engine.subscribe().await?;
        let mut app = App::new(snapshot);
        restarted.inspect(|restarted| app.come_back(&restarted.draft));
        begin(&mut app);
        let keyboard = Keyboard::new(self.input).map_err(failed)?;
        let terminal = Terminal::new(self.output, self.has_colour).map_err(failed)?;
        let event_loop = EventLoop { terminal, keyboard, calls: Calls::new(engine.clone()), events };
        // Even after a bug, what was typed is saved.
        let ended = AssertUnwindSafe(event_loop.run(&mut app, stop)).catch_unwind().await;

        let draft = app.composer.editor.text();
        let mut unsaved = String::new();
        for text in app.review.unsaved().into_iter().chain(app.composer.history.leave()).chain([draft.clone()]) {
            if app.composer.history.add(&text) && engine.send(Command::Remember { text: text.clone() }).await.is_err() {
                unsaved += &format!("Your draft could not be saved:\n{text}\n\n");
            }
        }
        // The daemon may have gone. The terminal is its old self again by now.
        let _ = io::stderr().write_all(present::safe(&unsaved).as_bytes());
        let closed = engine.send(Command::Close).await;
        let ended = ended.unwrap_or_else(|panic| resume_unwind(panic));
        ended.map_err(failed)?.and(if app.restart == Some(Restart::WithDaemon) { Ok(()) } else { closed })?;
        let lines: Vec<_> = app.transcript.last_answer().trim_end().lines().collect();
        let answer: String =
            lines[lines.len().saturating_sub(FAREWELL_LINES)..].iter().flat_map(|line| [line, "\n"]).collect();
        let answer = if answer.is_empty() { answer } else { answer + "\n" };
        Ok(Farewell { answer, restart: app.restart, hosting: app.hosting, status: app.status, draft })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::fd::AsFd;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use futures::StreamExt;
    use ports::mock::MockEngine;
    use rustix::termios::tcgetattr;

    use super::*;

    #[test]
    fn a_panic_restores_the_terminal() {
        let (mut pty, pts) = pty_process::blocking::open().unwrap();
        let own = || File::from(pts.as_fd().try_clone_to_owned().unwrap());
        let usual = tcgetattr(&pts).unwrap().local_modes;
        let mut engine = MockEngine::new();
        engine.expect_subscribe().returning(|| {
            Ok(Subscription { snapshot: Default::default(), events: futures::stream::pending().boxed() })
        });
        engine.expect_send().returning(|_| Ok(()));

        // A mouse report that is on its way must not reach the shell.
        let mut mouse = File::from(pty.as_fd().try_clone_to_owned().unwrap());
        let crash = move |_: &mut App| panic!("a bug, after {:?}", mouse.write_all(b"\x1b[<0;1;1M\n"));
        let screen = Screen { input: own(), output: own(), has_colour: true };
        let shown = screen.show(Arc::new(engine), None, |app| app.outbox.send_then(Command::Withdraw, crash));
        assert!(catch_unwind(AssertUnwindSafe(|| wiring::block_on(shown))).is_err());

        assert_eq!(tcgetattr(&pts).unwrap().local_modes, usual);
        assert_eq!(rustix::io::ioctl_fionread(&pts), Ok(0));
        drop(pts);
        let (mut emulator, mut written) = (vt100::Parser::default(), Vec::new());
        let _hung_up = pty.read_to_end(&mut written);
        emulator.process(&written);
        assert!(["\x1b[<u", "\x1b[?1004l"].iter().all(|off| String::from_utf8_lossy(&written).contains(off)));
        assert!(written.starts_with(b"\x1b[22;2t\x1b[?1049h") && !emulator.screen().alternate_screen());
        assert_eq!(emulator.screen().input_mode_formatted(), vt100::Parser::default().screen().input_mode_formatted());
    }
}
