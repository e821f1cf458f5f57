// Starts the emulated board, gives newlib its heap, and reports the memory that `main` used.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The linker script's addresses.
extern char data_source[], data_start[], data_end[], bss_start[], end[], stack_bottom[], stack_top[], heap_limit[];
void initialise_monitor_handles(void);
int main(void);

// The stack is painted with this, but for the top, which is in use by then (bytes).
enum { PAINT = 0xCC, UNPAINTED = 1024 };
static char *heap_top = end;

void *_sbrk(ptrdiff_t size) {
    if (size > heap_limit - heap_top) return (void *)-1;
    heap_top += size;
    return heap_top - size;
}

void reset(void) {
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; // CPACR: turns the floating-point unit on.
    __asm__ volatile("dsb\n isb");
    memcpy(data_start, data_source, data_end - data_start);
    memset(bss_start, 0, end - bss_start);
    memset(stack_bottom, PAINT, stack_top - stack_bottom - UNPAINTED);
    initialise_monitor_handles();

    const int status = main();
    const char *deepest = stack_bottom;
    while (*deepest == PAINT) deepest++;
    printf("flash: %d bytes, heap: %d, stack: %d\n", (int)(uintptr_t)data_source + (data_end - data_start),
           heap_top - end, stack_top - deepest);
    fflush(stdout);
    _exit(status);
}

static void fault(void) {
    _exit(3);
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} VECTORS = {stack_top, {reset, fault, fault}};
