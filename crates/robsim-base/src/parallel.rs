//! Sharing independent pieces of work among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads "all cores" means here.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// Calls `work` on every item, on up to `threads` threads of which the caller's is one.
///
/// Each thread makes one `scratch`. Which thread takes which item varies, so results must not depend on it.
pub fn for_each<I, S>(threads: usize, items: I, scratch: impl Fn() -> S + Sync, work: impl Fn(&mut S, I::Item) + Sync)
where
    I: ExactSizeIterator + DoubleEndedIterator + Send,
{
    let helpers = threads.min(cores()).min(items.len()).saturating_sub(1);
    let queue = Mutex::new(items);
    // Caller and helpers start from opposite ends, so that data used again and again stays in one core's cache. They
    // take less as the work runs out, so that they seldom meet at the lock and yet finish together.
    let drain = |from_back: bool| {
        let (mut own, mut taken) = (None, Vec::new());
        loop {
            let mut items = queue.lock().unwrap_or_else(PoisonError::into_inner);
            let count = items.len().div_ceil(3 * (helpers + 1));
            taken.extend(std::iter::from_fn(|| if from_back { items.next_back() } else { items.next() }).take(count));
            drop(items);
            if taken.is_empty() {
                return;
            }
            taken.drain(..).for_each(|item| work(own.get_or_insert_with(&scratch), item));
        }
    };
    let Some(pool) = (helpers > 0).then(pool).flatten() else { return drain(false) };
    let busy = AtomicUsize::new(helpers);
    pool.in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                drain(true);
                busy.fetch_sub(1, Ordering::Release);
            });
        }
        drain(false);
        // The last items are microseconds from done, and falling asleep on them would cost more than they do.
        for _ in 0..2000 {
            if busy.load(Ordering::Acquire) == 0 {
                break;
            }
            std::hint::spin_loop();
        }
    });
}

/// The helpers of this process. A forked child, as Python's `multiprocessing` makes, has none of its parent's threads
/// and gets a pool of its own.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if slot.is_none_or(|(owner, _)| owner != process) {
        let pool = ThreadPoolBuilder::new().num_threads(cores() - 1).build().ok()?;
        *slot = Some((process, Box::leak(Box::new(pool))));
    }
    slot.map(|(_, pool)| pool)
}
