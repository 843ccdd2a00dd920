use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Maps a list on every core, with one worker for each. Items are begun in order, and the results keep it.
pub fn spread<T: Sync, U: Send, W: FnMut(&T) -> U>(items: &[T], worker: impl Fn() -> W + Sync) -> Vec<U> {
    spread_over(std::thread::available_parallelism().map_or(1, usize::from), items, worker)
}

/// The same, for work that mostly waits.
pub fn spread_over<T: Sync, U: Send, W: FnMut(&T) -> U>(
    threads: usize,
    items: &[T],
    worker: impl Fn() -> W + Sync,
) -> Vec<U> {
    let (next, threads) = (AtomicUsize::new(0), threads.min(items.len()));
    let work = || {
        let (mut map, places) = (worker(), std::iter::repeat_with(|| next.fetch_add(1, Relaxed)));
        places.map_while(|at| Some((at, map(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let mut results = work();
        results.extend(others.into_iter().flat_map(|thread| thread.join().expect("no worker panics")));
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
