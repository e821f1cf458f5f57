//! Progress bars, which show only when standard error is a terminal, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use orni::data::abandon_writes;
use signal_hook::consts::SIGINT;
use signal_hook::low_level::emulate_default_handler;

use crate::failure::Exit;

static CATCHING: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The steps in a bar for a [`share`].
const STEPS: usize = 1000;

/// A bar that counts up to `total`, and clears itself when it is dropped.
pub fn bar(doing: &'static str, total: usize) -> ProgressBar {
    styled(doing, total, "{human_pos}/{human_len}")
}

/// A bar for work that has nothing to count; see [`set_share`].
pub fn share(doing: &'static str) -> ProgressBar {
    styled(doing, STEPS, "{percent}%")
}

pub fn set_share(bar: &ProgressBar, done: f64) {
    bar.set_position((done * STEPS as f64) as u64);
}

fn styled(doing: &'static str, total: usize, count: &str) -> ProgressBar {
    let template = ["{prefix} [{bar:30}] ", count, ", {eta} left  {wide_msg}"].concat();
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(total as u64)
        .with_style(style.progress_chars("=> "))
        .with_prefix(doing)
        .with_finish(ProgressFinish::AndClear)
}

/// A callback for the libraries that shows how many of `total` are done.
pub fn counter(doing: &'static str, total: usize) -> impl FnMut(usize) -> ControlFlow<()> {
    let bar = bar(doing, total);
    move |done| {
        bar.set_position(done as u64);
        ControlFlow::Continue(())
    }
}

/// Makes Ctrl-C remove any half-written file before it ends the process.
pub fn handle_interrupts() {
    // If the handler cannot be set, Ctrl-C still ends the process, and old files are still whole.
    let _ = ctrlc::set_handler(|| {
        if !CATCHING.load(Relaxed) || INTERRUPTED.swap(true, Relaxed) {
            // A shell leaves its loop only if the program dies of the signal itself.
            abandon_writes(|| drop(emulate_default_handler(SIGINT)));
        }
    });
}

/// From now on, the first Ctrl-C only sets [`interrupted`]. A second ends the process.
pub fn catch_interrupt() {
    CATCHING.store(true, Relaxed);
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

pub fn until_interrupted() -> ControlFlow<()> {
    if interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// The exit status of work that was saved, whether or not it was cut short.
pub fn exit() -> Exit {
    if interrupted() { Exit::Interrupted } else { Exit::Success }
}
