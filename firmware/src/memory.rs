//! The heap, which can be sealed, and measurements of the memory in use.

use core::alloc::{GlobalAlloc, Layout};
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use cortex_m_semihosting::hprintln;
use embedded_alloc::LlffHeap;

/// All of `RAM` in `memory.x`, less room for the other statics.
const HEAP_BYTES: usize = 95 * 1024;

#[global_allocator]
static HEAP: Heap =
    Heap { inner: LlffHeap::empty(), sealed: AtomicBool::new(false), peak: AtomicUsize::new(0) };

struct Heap {
    inner: LlffHeap,
    sealed: AtomicBool,
    peak: AtomicUsize,
}

// SAFETY: every block comes from `inner` and goes back to it, and null reports a refusal.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.sealed.load(Relaxed) {
            return core::ptr::null_mut();
        }
        // SAFETY: the caller's promises are passed on.
        let block = unsafe { self.inner.alloc(layout) };
        self.peak.fetch_max(self.inner.used(), Relaxed);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { self.inner.dealloc(block, layout) }
    }
}

/// Gives the heap its memory. A second call panics.
pub fn open_heap() {
    let memory =
        cortex_m::singleton!(: [MaybeUninit<u8>; HEAP_BYTES] = [MaybeUninit::uninit(); HEAP_BYTES]);
    let memory = memory.expect("the heap is opened once");
    // SAFETY: the memory is static, and nothing else can have it.
    unsafe { HEAP.inner.init(memory.as_mut_ptr().expose_provenance(), HEAP_BYTES) }
}

/// From now on, any allocation panics.
pub fn seal_heap() {
    HEAP.sealed.store(true, Relaxed);
}

/// Allows allocation again.
pub fn unseal_heap() {
    HEAP.sealed.store(false, Relaxed);
}

/// Prints the flash, heap and stack in use, and panics if the stack was all used.
pub fn report() {
    unsafe extern "C" {
        // The linker script's addresses. Flash starts at zero, and ends with this.
        static __veneer_limit: u32;
        static _stack_start: u32;
        static _stack_end: u32;
    }
    let (top, bottom) = ((&raw const _stack_start).addr(), (&raw const _stack_end).addr());
    // The runtime paints the stack before `main`.
    let deepest = (bottom..top).step_by(4).find(|&address| {
        // SAFETY: the address is in the stack's RAM, and aligned.
        let word = unsafe { core::ptr::with_exposed_provenance::<u32>(address).read_volatile() };
        word != cortex_m_rt::STACK_PAINT_VALUE
    });
    let deepest = deepest.unwrap_or(top);
    hprintln!("flash: {} bytes", (&raw const __veneer_limit).addr());
    hprintln!("heap: {} bytes at most, of {}", HEAP.peak.load(Relaxed), HEAP_BYTES);
    hprintln!("stack: {} bytes at most, of {}", top - deepest, top - bottom);
    assert!(deepest > bottom, "the stack is used up");
}
