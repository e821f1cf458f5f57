//! A parallel map that streams, and keeps its order.
//!
//! Every thread takes an item, works on it, and passes on whichever results are now due. No thread
//! only reads or writes, so none is woken for each item to disturb the times of the others.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

/// How many results each thread may hold back while an earlier item is still at work.
const BACKLOG: usize = 256;

struct Outbox<R, E, F> {
    early: BTreeMap<usize, R>,
    next: usize,
    receive: F,
    error: Option<E>,
    stopped: bool,
}

/// Runs a closure if its thread unwinds.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

/// Maps `items` with one closure from `worker` on each thread, until `receive` fails.
pub(super) fn map<T, R: Send, E: Send, W: FnMut(T) -> R>(
    threads: NonZeroUsize,
    items: impl Iterator<Item = T> + Send,
    worker: impl Fn() -> W + Sync,
    receive: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E> {
    let inbox = Mutex::new(items.fuse().enumerate());
    let outbox = Outbox { early: BTreeMap::new(), next: 0, receive, error: None, stopped: false };
    let (outbox, room) = (Mutex::new(outbox), Condvar::new());
    let backlog = BACKLOG.saturating_mul(threads.get());

    // A poisoned lock ends the thread; the scope then passes the panic on.
    let run = || -> Option<()> {
        let _release_the_others = OnPanic(|| {
            outbox.lock().unwrap_or_else(PoisonError::into_inner).stopped = true;
            room.notify_all();
        });
        let mut work = worker();
        loop {
            let (index, item) = inbox.lock().ok()?.next()?;
            let result = work(item);
            let mut guard = outbox.lock().ok()?;
            let out = &mut *guard;
            out.early.insert(index, result);
            let was_full = out.early.len() >= backlog;
            while !out.stopped
                && let Some(result) = out.early.remove(&out.next)
            {
                out.next += 1;
                out.error = (out.receive)(result).err();
                out.stopped = out.error.is_some();
            }
            if was_full {
                room.notify_all();
            }
            let guard = room.wait_while(guard, |out| !out.stopped && out.early.len() >= backlog);
            if guard.ok()?.stopped {
                return None;
            }
        }
    };
    thread::scope(|scope| {
        // If the system refuses a thread, those that it gave do the work.
        let _ = (1..threads.get())
            .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, run).map(drop));
        run();
    });
    outbox.into_inner().unwrap_or_else(PoisonError::into_inner).error.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::time::Duration;

    use super::*;

    const THREADS: NonZeroUsize = NonZeroUsize::new(3).unwrap();

    fn slow_at_first(item: usize) -> usize {
        if item == 0 {
            thread::sleep(Duration::from_millis(50));
        }
        item
    }

    #[test]
    fn a_slow_item_keeps_its_place_and_bounds_the_reading_ahead() {
        let (read, mut received) = (AtomicUsize::new(0), 0);
        let items = (0..).inspect(|&item| read.store(item, Relaxed));
        let receive = |item| {
            assert_eq!(item, received);
            assert!(read.load(Relaxed) <= item + (BACKLOG + 1) * THREADS.get());
            received += 1;
            if item == 10_000 { Err(item) } else { Ok(()) }
        };
        assert_eq!(map(THREADS, items, || slow_at_first, receive), Err(10_000));
    }

    #[test]
    #[should_panic]
    fn a_panic_does_not_leave_the_other_threads_waiting() {
        let worker = || |item| assert_ne!(slow_at_first(item), 0);
        let _ = map(THREADS, 0.., worker, |()| Ok::<_, ()>(()));
    }
}
