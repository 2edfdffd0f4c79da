/* The memory of QEMU's mps2-an386 board. */
__flash = 0;
__flash_size = 4M;
__ram = 0x21000000;
__ram_size = 16M;
__stack_size = 1M;
INCLUDE picolibc.ld
