//! Waits for the keyboard, the engine and the clock, and draws. At rest it has no timer.

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use ports::{EngineError, Numbered};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep_until};
use wiring::StopSignals;

use crate::app::App;
use crate::calls::Calls;
use crate::clock;
use crate::outbox::Effect;
use crate::terminal::{Keyboard, Terminal};

const SHORTEST_FRAME: Duration = Duration::from_millis(2);
const LONGEST_FRAME: Duration = Duration::from_millis(50);

/// How long the engine's news gathers before it is drawn. A key press is drawn at once, what follows from it soon, and a
/// long stream seldom.
fn frame(since_input: Duration) -> Duration {
    (since_input / 4).clamp(SHORTEST_FRAME, LONGEST_FRAME)
}

pub struct EventLoop {
    pub terminal: Terminal,
    pub keyboard: Keyboard,
    pub calls: Calls,
    pub events: BoxStream<'static, Numbered>,
}

impl EventLoop {
    /// The outer error is the terminal's, which has then hung up.
    pub async fn run(mut self, app: &mut App, mut stop: StopSignals) -> io::Result<Result<(), EngineError>> {
        let mut resized = signal(SignalKind::window_change())?;
        let mut continued = signal(SignalKind::from_raw(rustix::process::Signal::CONT.as_raw()))?;
        let (mut drawn, mut due) = (Instant::now(), Some(Instant::now()));
        let (mut timer, mut touched) = (pin!(sleep_until(drawn)), drawn);
        loop {
            if let Some(end) = self.carry_out(app).await? {
                return Ok(end);
            }
            if due.is_some_and(|due| due <= Instant::now()) {
                self.catch_up(app);
                let now = clock::now();
                self.terminal.draw(app.title(), |buffer| app.draw(buffer, now))?;
                drawn = Instant::now();
                due = app.next_tick(now).map(|wait| drawn + wait);
                continue;
            }
            if let Some(due) = due.filter(|due| *due != timer.deadline()) {
                timer.as_mut().reset(due);
            }
            // While a frame is about to be drawn, events can gather without waking this task.
            let next_frame = drawn + frame(drawn.saturating_duration_since(touched));
            let is_frame_near = due.is_some_and(|due| due <= next_frame);
            due = Some(tokio::select! {
                biased;
                () = stop.next() => return Ok(Ok(())),
                inputs = self.keyboard.next() => {
                    touched = Instant::now();
                    self.catch_up(app);
                    for input in inputs? {
                        app.handle(input, clock::now());
                        if let Some(end) = self.carry_out(app).await? {
                            return Ok(end);
                        }
                    }
                    drawn
                }
                then = self.calls.next() => {
                    self.catch_up(app);
                    then(app, ());
                    drawn + SHORTEST_FRAME
                }
                event = self.events.next(), if !is_frame_near => {
                    let Some(Numbered { event, .. }) = event else { return Ok(Err(wiring::connection_lost())) };
                    app.apply(&event);
                    next_frame
                }
                _ = resized.recv() => {
                    self.terminal.forget();
                    drawn
                }
                _ = continued.recv() => {
                    self.terminal.reclaim()?;
                    drawn
                }
                () = &mut timer, if due.is_some() => drawn,
            });
        }
    }

    fn catch_up(&mut self, app: &mut App) {
        while let Some(Some(Numbered { event, .. })) = self.events.next().now_or_never() {
            app.apply(&event);
        }
    }

    /// Empties the outbox. Gives the program's result if it is to end.
    async fn carry_out(&mut self, app: &mut App) -> io::Result<Option<Result<(), EngineError>>> {
        while let Some(effect) = app.outbox.0.pop_front() {
            match effect {
                Effect::Send(command, then) => self.calls.send(command, then),
                Effect::Ask(query, then) => self.calls.ask(query, then),
                Effect::Act(then) => then(app, ()),
                Effect::Desktop(job) => self.terminal.carry_out(job, app).await?,
                Effect::Quit(result) => return Ok(Some(result)),
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::fd::AsFd;
    use std::sync::Arc;

    use futures::{future, stream};
    use ports::mock::MockEngine;

    use super::*;
    use crate::testing::Driver;

    #[tokio::test(start_paused = true)]
    async fn nothing_wakes_it_in_a_minute_at_rest() {
        let (_pty, pts) = pty_process::blocking::open().unwrap();
        let line = || File::from(pts.as_fd().try_clone_to_owned().unwrap());
        let event_loop = EventLoop {
            terminal: Terminal::new(line(), false).unwrap(),
            keyboard: Keyboard::new(line()).unwrap(),
            calls: Calls::new(Arc::new(MockEngine::new())),
            events: stream::pending().boxed(),
        };
        let (mut app, mut polls) = (Driver::new().app, 0);
        let mut running = pin!(event_loop.run(&mut app, StopSignals::listen().unwrap()));
        let counted = future::poll_fn(|context| {
            polls += 1;
            running.as_mut().poll(context)
        });
        assert!(tokio::time::timeout(Duration::from_secs(60), counted).await.is_err());
        assert_eq!(polls, 2, "one poll draws the first frame, and the other is the minute's end");
    }
}
