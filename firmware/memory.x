/* The addresses of Arm's MPS2 AN386 board, with only the memory of a common Cortex-M4F.
   The stack comes first, so that an overflow leaves RAM and faults instead of corrupting the heap. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  STACK : ORIGIN = 0x20000000, LENGTH = 32K
  RAM   : ORIGIN = 0x20008000, LENGTH = 96K
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);
