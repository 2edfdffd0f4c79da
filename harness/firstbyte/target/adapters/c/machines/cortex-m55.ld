/* QEMU's mps3-an547 board has little memory at 0, so all but the vector table lies in its DDR. */
__flash = 0x60000000;
__flash_size = 256M;
__ram = 0x70000000;
__ram_size = 256M;
__stack_size = 8M;
PHDRS { vectors PT_LOAD; }
SECTIONS { .vectors 0 : { KEEP(*(.data.init.enter)) } :vectors }
INCLUDE picolibc.ld
