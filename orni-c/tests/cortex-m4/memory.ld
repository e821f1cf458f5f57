/* Arm's MPS2 AN386 board, with only 1 MB of flash and 256 KB of RAM, as an STM32F427 has.
   The stack comes first, so that an overflow leaves RAM and faults instead of corrupting the heap. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 1024K
  STACK : ORIGIN = 0x20000000, LENGTH = 64K
  RAM   : ORIGIN = 0x20010000, LENGTH = 192K
}
ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT > FLASH
  .bss : { bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(8); end = .; } > RAM
  data_source = LOADADDR(.data);
  stack_bottom = ORIGIN(STACK);
  stack_top = ORIGIN(STACK) + LENGTH(STACK);
  heap_limit = ORIGIN(RAM) + LENGTH(RAM);
}
