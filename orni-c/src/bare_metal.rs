//! With no operating system, the program supplies the heap and decides what a panic does.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::{c_char, c_void};

unsafe extern "C" {
    /// You define this. It returns `size` bytes at a multiple of `alignment`, as `memalign` does, or
    /// NULL, which leads to `orni_panic`.
    fn orni_allocate(alignment: usize, size: usize) -> *mut c_void;
    /// You define this. It takes back a block from `orni_allocate`.
    fn orni_release(block: *mut c_void);
    /// You define this. It is called if memory runs out or orni has a fault, and must not return.
    fn orni_panic(message: *const c_char);
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: the header asks the program for just what this trait does.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: any size and power of two may be asked for.
        unsafe { orni_allocate(layout.align(), layout.size()).cast() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from `alloc`.
        unsafe { orni_release(block.cast()) }
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let message = crate::error::message(info);
    loop {
        // SAFETY: the message ends with a zero.
        unsafe { orni_panic(message.as_ptr()) }
    }
}
