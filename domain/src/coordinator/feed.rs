//! Passes a session's events to one client. If the client falls too far behind, events stop gathering for it, and it gets a
//! fresh snapshot when it reads again. So it can neither stall a turn nor grow memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use futures::StreamExt;
use futures::channel::mpsc::Sender;
use futures::stream::BoxStream;
use ports::wire::Outbound;
use ports::{Cancel, Numbered, Spawner, Subscription};

use crate::SessionEngine;
use crate::outside::lock;

/// Events held back from a full link. Without this room, a snapshot would fill the link and so call for the next.
const MAX_HELD: usize = 1024;

/// Dropping it ends the events.
pub struct Feed {
    pump: Arc<Mutex<Pump>>,
    ended: Cancel,
}

struct Pump {
    engine: Arc<SessionEngine>,
    outbound: Sender<Outbound>,
    /// Absent while the client is behind.
    events: Option<BoxStream<'static, Numbered>>,
    held: VecDeque<Numbered>,
    /// That of the task, which must be the one to be woken whoever pumps.
    waker: Waker,
}

impl Feed {
    pub fn start(spawner: &dyn Spawner, engine: Arc<SessionEngine>, outbound: Sender<Outbound>) -> Self {
        let feed = Self {
            pump: Arc::new(Mutex::new(Pump {
                engine,
                outbound,
                events: None,
                held: VecDeque::new(),
                waker: Waker::noop().clone(),
            })),
            ended: Cancel::default(),
        };
        let (pump, ended) = (feed.pump.clone(), feed.ended.clone());
        let pumping = std::future::poll_fn(move |context| {
            let mut pump = lock(&pump);
            pump.waker.clone_from(context.waker());
            pump.run()
        });
        spawner.spawn(Box::pin(async move { ended.guard(pumping).await.unwrap_or_default() }));
        feed
    }

    /// Passes on at once all that has happened so far.
    pub fn flush(&self) {
        let _ = lock(&self.pump).run();
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.ended.cancel();
    }
}

impl Pump {
    /// Ready once the client has gone.
    fn run(&mut self) -> Poll<()> {
        loop {
            match self.outbound.poll_ready(&mut Context::from_waker(&self.waker)) {
                Poll::Ready(Ok(())) => {}
                full_or_gone => {
                    while let Some(event) = self.next_event() {
                        self.held.push_back(event);
                    }
                    if self.held.len() > MAX_HELD {
                        (self.events, self.held) = (None, VecDeque::new());
                    }
                    return full_or_gone.map(drop);
                }
            }
            let message = match self.held.pop_front().or_else(|| self.next_event()) {
                Some(event) => Outbound::Event { event },
                None if self.events.is_some() => return Poll::Pending,
                None => {
                    let Subscription { snapshot, events } = self.engine.subscription();
                    self.events = Some(events);
                    Outbound::Snapshot { snapshot }
                }
            };
            let _ = self.outbound.start_send(message);
        }
    }

    fn next_event(&mut self) -> Option<Numbered> {
        match self.events.as_mut()?.poll_next_unpin(&mut Context::from_waker(&self.waker)) {
            Poll::Ready(event) => event,
            Poll::Pending => None,
        }
    }
}
