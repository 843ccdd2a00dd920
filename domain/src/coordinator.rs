//! Owns the sessions of a service, and alone decides how long each stays loaded. It knows no transport.

mod client;
mod feed;
mod ledger;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures::future::join_all;
use ports::wire::Link;
use ports::{Cancel, Command, Engine, EngineError, Launch, LiveSession, LiveState, SessionId, Spawner};

use crate::outside::lock;
use crate::{Outside, SessionEngine};
use ledger::Ledger;

/// Sessions that were unloaded stay in the list, up to this many.
const MAX_FINISHED: usize = 200;

pub struct Coordinator {
    outside_for: Box<dyn Fn(&Launch) -> Outside + Send + Sync>,
    spawner: Arc<dyn Spawner>,
    /// The service's own, for what a client leaves out.
    launch: Launch,
    process: u32,
    state: Mutex<State>,
    /// Held from "is it loaded?" to "now it is".
    loading: futures::lock::Mutex<()>,
    ledger: Ledger,
    pub stopped: Cancel,
}

#[derive(Default)]
struct State {
    slots: Vec<Slot>,
    /// Each with the launch that it had, so that it comes back as it was.
    finished: VecDeque<(LiveSession, Launch)>,
    /// Each with a signal that it has let its log go.
    unloading: Vec<(SessionId, Cancel)>,
    is_stopping: bool,
    will_restart: bool,
}

struct Slot {
    engine: Arc<SessionEngine>,
    clients: usize,
}

/// A client's hold on an engine. However it ends, the engine is unloaded once it is idle and has no other.
struct Seat {
    coordinator: Arc<Coordinator>,
    engine: Arc<SessionEngine>,
    /// The turn ends with its last client.
    interrupts: bool,
}

impl Coordinator {
    pub fn new(
        outside_for: impl Fn(&Launch) -> Outside + Send + Sync + 'static,
        launch: Launch,
        process: u32,
    ) -> Arc<Self> {
        let (spawner, outside_for) = (outside_for(&launch).spawner, Box::new(outside_for));
        let (state, loading, ledger, stopped) = Default::default();
        Arc::new(Self { outside_for, spawner, launch, process, state, loading, ledger, stopped })
    }

    /// Returns when the client has gone.
    pub async fn serve(self: Arc<Self>, link: Link) {
        client::serve(self, link).await;
    }

    /// Interrupts every turn, and waits until all is stored.
    pub async fn stop(&self, force: bool) -> Result<(), EngineError> {
        let (slots, unloading) = {
            let mut state = lock(&self.state);
            let busy = state.slots.iter().filter(|slot| slot.engine.has_work()).count();
            if busy > 0 && !force {
                return Err(EngineError::failed(format!(
                    "it is at work in {}; --force interrupts that",
                    crate::text::count(busy, "session")
                )));
            }
            state.is_stopping = true;
            state.slots.iter().filter(|_| state.will_restart).for_each(|slot| slot.engine.announce_restart());
            (std::mem::take(&mut state.slots), state.unloading.clone())
        };
        join_all(slots.iter().map(|slot| slot.engine.send(Command::Close))).await;
        join_all(unloading.iter().map(|(_, done)| done.cancelled())).await;
        Ok(())
    }

    /// Whether it has stopped, or is going to, only to be started anew.
    pub fn will_restart(&self) -> bool {
        lock(&self.state).will_restart
    }

    /// Stops now if no turn runs, or else in the background once none does.
    async fn restart(self: Arc<Self>) {
        if std::mem::replace(&mut lock(&self.state).will_restart, true) {
            return;
        }
        if self.stop(false).await.is_ok() {
            return self.stopped.cancel();
        }
        self.spawner.clone().spawn(Box::pin(async move {
            while self.stop(false).await.is_err() {
                let engines: Vec<_> = lock(&self.state).slots.iter().map(|slot| slot.engine.clone()).collect();
                join_all(engines.iter().map(|engine| engine.work_done())).await;
            }
            self.stopped.cancel();
        }));
    }

    /// For good, even if it was to restart.
    async fn end(&self, force: bool) -> Result<(), EngineError> {
        lock(&self.state).will_restart &= !force;
        self.stop(force).await.map(|()| self.stopped.cancel())
    }

    /// Those that wait for the user come first.
    fn sessions(&self) -> Vec<LiveSession> {
        let state = lock(&self.state);
        let loaded = state.slots.iter().rev().filter_map(|slot| slot.engine.describe(slot.clients));
        let mut sessions: Vec<_> =
            loaded.chain(state.finished.iter().rev().map(|(session, _)| session.clone())).collect();
        sessions.sort_by_key(|session| session.state);
        sessions
    }

    fn load(self: &Arc<Self>, launch: Launch, interrupts: bool) -> Result<Seat, EngineError> {
        let mut state = lock(&self.state);
        if state.is_stopping {
            return Err(EngineError::failed("the service is stopping"));
        }
        let engine = Arc::new(SessionEngine::new((self.outside_for)(&launch), launch));
        state.slots.push(Slot { engine: engine.clone(), clients: 1 });
        Ok(Seat { coordinator: self.clone(), engine, interrupts })
    }

    /// A seat at the session if it is loaded. If not, the launch that it last had here, once its log is free.
    async fn join(self: &Arc<Self>, id: &SessionId, interrupts: bool) -> Result<Seat, Option<Box<Launch>>> {
        let unloading = {
            let mut state = lock(&self.state);
            if let Some(slot) = state.slots.iter_mut().find(|slot| slot.engine.session_id().as_ref() == Some(id)) {
                slot.clients += 1;
                return Ok(Seat { coordinator: self.clone(), engine: slot.engine.clone(), interrupts });
            }
            state.unloading.iter().find(|(known, _)| known == id).cloned()
        };
        if let Some((_, done)) = unloading {
            done.cancelled().await;
        }
        let finished = &mut lock(&self.state).finished;
        Err(finished
            .iter()
            .position(|(session, _)| session.session == *id)
            .and_then(|at| finished.remove(at))
            .map(|(_, launch)| launch.into()))
    }

    async fn unload_when_idle(self: Arc<Self>, engine: Arc<SessionEngine>) {
        let done = Cancel::default();
        loop {
            engine.work_done().await;
            let mut state = lock(&self.state);
            let Some(at) = state.slots.iter().position(|slot| Arc::ptr_eq(&slot.engine, &engine) && slot.clients == 0)
            else {
                return;
            };
            if !engine.has_work() {
                state.slots.remove(at);
                if let Some(session) = engine.describe(0) {
                    state.unloading.push((session.session.clone(), done.clone()));
                    state.finished.push_back((LiveSession { state: LiveState::Done, ..session }, engine.launch()));
                    let excess = state.finished.len().saturating_sub(MAX_FINISHED);
                    state.finished.drain(..excess);
                }
                break;
            }
        }
        let _ = engine.send(Command::Close).await;
        done.cancel();
        lock(&self.state).unloading.retain(|(_, done)| !done.is_cancelled());
    }
}

impl Seat {
    fn is_alone(&self) -> bool {
        lock(&self.coordinator.state)
            .slots
            .iter()
            .any(|slot| Arc::ptr_eq(&slot.engine, &self.engine) && slot.clients == 1)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut state = lock(&self.coordinator.state);
        let Some(slot) = state.slots.iter_mut().find(|slot| Arc::ptr_eq(&slot.engine, &self.engine)) else { return };
        slot.clients -= 1;
        if slot.clients == 0 {
            if self.interrupts {
                self.engine.interrupt();
            }
            self.coordinator.spawner.spawn(Box::pin(self.coordinator.clone().unload_when_idle(self.engine.clone())));
        }
    }
}

#[cfg(test)]
mod tests;
