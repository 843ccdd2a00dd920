use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::executor::LocalPool;
use futures::future::BoxFuture;
use futures::task::SpawnExt;
use ports::Timestamp;
use ports::mock::{MockClock, MockSpawner};

use crate::outside::lock;

/// Runs tasks on the test's thread, under a clock that moves only when told to.
#[derive(Default)]
pub struct Runtime {
    pool: LocalPool,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    now: Duration,
    timers: Vec<(Duration, oneshot::Sender<()>)>,
    spawned: Vec<BoxFuture<'static, ()>>,
}

impl Runtime {
    pub fn clock(&self) -> MockClock {
        let (mut clock, [a, b, c]) = (MockClock::new(), std::array::from_fn(|_| self.shared.clone()));
        clock.expect_now().returning(move || Timestamp(0).after(lock(&a).now));
        clock.expect_uptime().returning(move || lock(&b).now);
        clock.expect_sleep().returning(move |duration| {
            let (mut shared, (sender, receiver)) = (lock(&c), oneshot::channel());
            let due = shared.now + duration;
            shared.timers.push((due, sender));
            receiver.map(drop).boxed()
        });
        clock
    }

    pub fn spawner(&self) -> MockSpawner {
        let (mut spawner, [a, b]) = (MockSpawner::new(), std::array::from_fn(|_| self.shared.clone()));
        spawner.expect_spawn().returning(move |task| lock(&a).spawned.push(task));
        spawner.expect_spawn_blocking().returning(move |job| lock(&b).spawned.push(async { job() }.boxed()));
        spawner
    }

    /// Runs until everything waits.
    pub fn settle(&mut self) {
        loop {
            self.pool.run_until_stalled();
            let spawned = std::mem::take(&mut lock(&self.shared).spawned);
            if spawned.is_empty() {
                return;
            }
            spawned.into_iter().for_each(|task| self.pool.spawner().spawn(task).unwrap());
        }
    }

    /// Jumps to the next timer, if there is one.
    pub fn advance(&mut self) -> bool {
        let mut shared = lock(&self.shared);
        shared.timers.retain(|(_, sender)| !sender.is_canceled());
        shared.timers.sort_by_key(|(due, _)| std::cmp::Reverse(*due));
        let Some((due, sender)) = shared.timers.pop() else { return false };
        shared.now = due;
        drop((sender, shared));
        self.settle();
        true
    }

    pub fn block_on<T: Send + 'static>(&mut self, work: impl Future<Output = T> + Send + 'static) -> T {
        let mut handle = self.pool.spawner().spawn_with_handle(work).unwrap();
        self.settle();
        loop {
            match (&mut handle).now_or_never() {
                Some(value) => return value,
                None => assert!(self.advance(), "it would wait for ever"),
            }
        }
    }
}
