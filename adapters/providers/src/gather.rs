//! Lets the pieces of a very quick stream gather, since waking and telling for each costs more than reading it.

use std::time::Duration;

use futures::{FutureExt, Stream, StreamExt, stream};
use ports::{ModelEvent, ModelStream};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep};

const WINDOW: Duration = Duration::from_millis(200);
/// A stream is quick once it has brought this many chunks in one window.
const QUICK_CHUNKS: usize = 40;
/// More in one window than any model writes. It is a backlog, which fills the socket's buffer during a pause and then waits.
const FLOOD_BYTES: usize = 256 << 10;
/// The most that a chunk is held back: a third of a frame.
const PAUSE: Duration = Duration::from_millis(15);

/// So many events are read at most before the frontends get a turn.
const JOINED_EVENTS: usize = 256;

/// Deltas that have come together go on as one. None is held back for another.
pub fn joined(events: ModelStream) -> ModelStream {
    let join = |mut ready: Vec<_>| {
        ready.dedup_by(|next, so_far| match (so_far, next) {
            (Ok(ModelEvent::Text(text)), Ok(ModelEvent::Text(more)))
            | (Ok(ModelEvent::Reasoning(text)), Ok(ModelEvent::Reasoning(more))) => {
                text.push_str(more);
                true
            }
            _ => false,
        });
        stream::iter(ready)
    };
    events.ready_chunks(JOINED_EVENTS).flat_map(join).boxed()
}

pub fn gathered<T>(chunks: impl Stream<Item = T>, size: fn(&T) -> usize) -> impl Stream<Item = T> {
    let pace = Pace { since: Instant::now(), this: Window::default(), last: Window::default() };
    stream::unfold((Box::pin(chunks), pace), move |(mut chunks, mut pace)| async move {
        // Yielding lets the connection hand on what it has read already, without a pause.
        let chunk = tokio::select! {
            biased;
            chunk = chunks.next() => chunk?,
            () = yield_now(), if pace.is_worth_a_pause() => sleep(PAUSE).then(|()| chunks.next()).await?,
        };
        pace.count(size(&chunk));
        Some((chunk, (chunks, pace)))
    })
}

struct Pace {
    since: Instant,
    this: Window,
    last: Window,
}

#[derive(Default)]
struct Window {
    chunks: usize,
    bytes: usize,
}

impl Pace {
    fn count(&mut self, bytes: usize) {
        self.this.chunks += 1;
        self.this.bytes += bytes;
        if self.since.elapsed() >= WINDOW {
            (self.since, self.last) = (Instant::now(), std::mem::take(&mut self.this));
        }
    }

    fn is_worth_a_pause(&self) -> bool {
        self.last.chunks >= QUICK_CHUNKS && self.last.bytes.max(self.this.bytes) < FLOOD_BYTES
    }
}

#[cfg(test)]
mod tests {
    use futures::SinkExt;
    use futures::channel::mpsc;

    use super::*;

    /// How late each chunk is on a paused clock. As in hyper, a task hands them on one at a time.
    async fn delays<const BYTES: usize>(sent_at_ms: impl Iterator<Item = u64> + Send + 'static) -> Vec<Duration> {
        let ((mut sender, receiver), start) = (mpsc::channel(0), Instant::now());
        tokio::spawn(async move {
            for due in sent_at_ms.map(|at| start + Duration::from_millis(at)) {
                if due > Instant::now() {
                    tokio::time::sleep_until(due).await;
                }
                sender.send(due).await.unwrap();
            }
        });
        gathered(receiver, |_| BYTES).map(|due| due.elapsed()).collect().await
    }

    #[tokio::test]
    async fn only_neighbouring_deltas_of_one_kind_are_joined_and_none_waits() {
        let (text, thought) =
            (|text: &str| ModelEvent::Text(text.into()), |text: &str| ModelEvent::Reasoning(text.into()));
        let ready = stream::iter([thought("a"), thought("b"), text("c"), text("d"), thought("e")]).map(Ok);
        let events: Vec<_> = joined(ready.chain(stream::pending()).boxed()).take(3).map(Result::unwrap).collect().await;
        assert_eq!(events, [thought("ab"), text("cd"), thought("e")]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_short_or_a_slow_stream_is_never_held_back() {
        assert_eq!(delays::<200>(0..150).await, [Duration::ZERO; 150]);
        assert_eq!(delays::<200>((0..150).map(|n| n * 10)).await, [Duration::ZERO; 150]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_backlog_is_never_held_back() {
        assert_eq!(delays::<65_536>(0..700).await, [Duration::ZERO; 700]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_quick_stream_gathers_for_one_pause_even_before_a_flood() {
        let delays = delays::<200>((0..500).chain([500; 5000])).await;
        assert_eq!(delays.len(), 5500);
        assert!((PAUSE / 2..=PAUSE).contains(delays.iter().max().unwrap()));
    }
}
