//! Long work without the interpreter's lock, with progress and Ctrl-C.

use std::cell::{Cell, OnceCell};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use orni::Budget;
use orni_cli::Threads;
use pyo3::prelude::*;

use crate::error::OrRaise;

/// How often Python may handle signals. It feels instant, and seldom takes the lock.
const POLL: Duration = Duration::from_millis(50);
/// The usual main thread's, which the command works on (bytes).
const STACK: usize = 8 << 20;

/// What stopped work unwinds with. It is no panic, so nothing is printed.
struct Stopped;

/// What the work and its watcher share.
#[derive(Default)]
pub struct Progress {
    done: AtomicUsize,
    /// 0 while it is unknown.
    total: AtomicUsize,
    stopped: AtomicBool,
}

impl Progress {
    pub fn expect(&self, total: usize) {
        self.total.store(total, Relaxed);
    }

    pub fn reach(&self, done: usize) -> ControlFlow<()> {
        self.done.store(done, Relaxed);
        self.flow()
    }

    pub fn step(&self) -> ControlFlow<()> {
        self.done.fetch_add(1, Relaxed);
        self.flow()
    }

    /// As [`step`](Self::step), for work that has no way to be stopped: it unwinds to [`watch`].
    pub fn step_or_unwind(&self) {
        if self.step().is_break() {
            panic::resume_unwind(Box::new(Stopped));
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    fn flow(&self) -> ControlFlow<()> {
        if self.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn tell(&self, listener: &Bound<'_, PyAny>) -> PyResult<()> {
        listener.py().check_signals()?;
        let total = NonZeroUsize::new(self.total.load(Relaxed));
        listener.call1((self.done.load(Relaxed), total)).map(drop)
    }
}

/// Does `work` on a thread of its own, since only the caller's may handle signals, and calls
/// `listener(done, total)` meanwhile. An exception from either stops the work, and is raised.
pub fn watch<T: Send>(
    listener: &Bound<'_, PyAny>,
    work: impl FnOnce(&Progress) -> PyResult<T> + Send,
) -> PyResult<T> {
    let (result, interruption) = watch_keeping(listener, work)?;
    interruption.map_or(result, Err)
}

/// As [`watch`], but returns what the work had made by then beside the exception.
pub fn watch_keeping<T: Send>(
    listener: &Bound<'_, PyAny>,
    work: impl FnOnce(&Progress) -> T + Send,
) -> PyResult<(T, Option<PyErr>)> {
    let (py, progress) = (listener.py(), &Progress::default());
    thread::scope(|scope| {
        // Nothing is sent: the channel closes when the work ends, even by a panic.
        let (working, mut ended) = mpsc::channel::<()>();
        let worker = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
            let _working = working;
            work(progress)
        })?;
        let interruption = loop {
            let waiting = &mut ended;
            let has_ended =
                py.detach(move || waiting.recv_timeout(POLL)) != Err(RecvTimeoutError::Timeout);
            let told = progress.tell(listener);
            if has_ended || told.is_err() {
                break told.err();
            }
        };
        progress.stopped.store(true, Relaxed);
        match (py.detach(|| worker.join()), interruption) {
            (Ok(made), interruption) => Ok((made, interruption)),
            (Err(cause), Some(interruption)) if cause.is::<Stopped>() => Err(interruption),
            (Err(cause), _) => panic::resume_unwind(cause),
        }
    })
}

/// Runs `work` with threads of its own for rayon. The global ones would not survive a `fork`, which
/// is how `multiprocessing` may start.
pub fn on_threads<T: Send, E: std::fmt::Display + Send + 'static>(
    threads: Option<NonZeroUsize>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(Threads(threads).count().get());
    pool.stack_size(STACK).build().or_raise()?.install(work).or_raise()
}

/// Plans on this thread, without the lock, until `budget` is spent or a signal's handler raises.
pub fn interruptibly<T>(budget: Budget<'_>, plan: impl FnOnce(Budget<'_>) -> T) -> PyResult<T> {
    let (began, next_poll, raised) = (Instant::now(), Cell::new(POLL), OnceCell::new());
    let expired = || {
        let elapsed = began.elapsed();
        if elapsed >= next_poll.get() {
            next_poll.set(elapsed + POLL);
            if let Some(Err(error)) = Python::try_attach(|py| py.check_signals()) {
                let _ = raised.set(error);
            }
        }
        raised.get().is_some()
    };
    let made = plan(budget.or_until(&expired));
    raised.into_inner().map_or(Ok(made), Err)
}

pub fn time_limit(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    let limit = seconds.map(Duration::try_from_secs_f64).transpose();
    limit.or(Err("time_limit must be 0 or more seconds, and finite")).or_raise()
}
