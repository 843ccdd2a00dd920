use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::{Either, select};

/// A one-way stop signal that async code can await and blocking code can poll.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    raised: AtomicBool,
    waiters: event_listener::Event,
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.raised.store(true, Ordering::SeqCst);
        self.0.waiters.notify(usize::MAX);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.raised.load(Ordering::SeqCst)
    }

    pub async fn cancelled(&self) {
        // Listen before looking, or a signal between the two would be missed.
        let listener = self.0.waiters.listen();
        if !self.is_cancelled() {
            listener.await;
        }
    }

    /// Runs `work` to its end, or drops it and gives `None` once cancelled.
    pub async fn guard<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(self.cancelled()), pin!(work)).await {
            Either::Left(_) => None,
            Either::Right((value, _)) => Some(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use futures::future::pending;

    use super::*;

    #[test]
    fn a_guard_gives_the_result_until_cancelled() {
        let cancel = Cancel::default();
        assert_eq!(cancel.guard(async { 1 }).now_or_never(), Some(Some(1)));

        let mut waiting = pin!(cancel.guard(pending::<()>()));
        assert_eq!((&mut waiting).now_or_never(), None);
        cancel.cancel();
        assert_eq!(waiting.now_or_never(), Some(None));
        assert_eq!(cancel.guard(async { 1 }).now_or_never(), Some(None));
    }
}
