//! Counts instructions, by a timer that QEMU's `-icount shift=0` advances by 1 ns for each.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::exception;

/// The board's 25 MHz clock ticks once in this many.
const PER_TICK: u64 = 40;
/// The timer counts down from this, again and again.
const RELOAD: u32 = 0x00ff_ffff;

static LAPS: AtomicU32 = AtomicU32::new(0);

/// Starts the timer, and checks it against a loop of known length. A second call panics.
pub fn start_counting() {
    let mut timer = cortex_m::Peripherals::take().expect("the timer is started once").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(RELOAD);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
    // SAFETY: it changes only its own register and the flags.
    let ((), known) = count(|| unsafe {
        core::arch::asm!("2: subs {0}, #1", "bne 2b", inout(reg) 50_000 => _, options(nostack));
    });
    assert!(known.abs_diff(100_000) <= 3 * PER_TICK, "the timer does not count instructions");
}

/// What `work` returns, and the instructions that it took.
// Out of line, so that the frames of the counted calls do not add up on the stack.
#[inline(never)]
pub fn count<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = ticks();
    let result = work();
    (result, (ticks() - before) * PER_TICK)
}

fn ticks() -> u64 {
    loop {
        let (laps, left) = (LAPS.load(Relaxed), SYST::get_current());
        // At 0 the lap may or may not have been counted.
        if left > 0 && laps == LAPS.load(Relaxed) {
            return u64::from(laps) * u64::from(RELOAD + 1) + u64::from(RELOAD - left);
        }
    }
}

#[exception]
fn SysTick() {
    LAPS.fetch_add(1, Relaxed);
}
