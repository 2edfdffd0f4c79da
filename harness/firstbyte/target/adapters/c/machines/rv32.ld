/* For QEMU's user mode, which maps only what the ELF file reserves, and at its run address.
 * So the heap lies within the stack's section, and .data needs no copying from flash. */
__flash_size = 256M;
__ram_size = 1024M;
__stack_size = 512M;
INCLUDE picolibc.ld
__stack = (ADDR(.stack) + SIZEOF(.stack)) & ~15;
__heap_end = __stack - 8M;
__data_source = __data_start;
