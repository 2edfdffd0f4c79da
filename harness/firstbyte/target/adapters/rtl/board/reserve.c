/* Preloaded into GHDL, which would otherwise put its own code at addresses of the board's. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void reserve(const char *rows)
{
    unsigned long start, end;

    for (int used; sscanf(rows, "%lu %lu%n", &start, &end, &used) == 2; rows += used) {
        start -= start % (unsigned long)sysconf(_SC_PAGESIZE);
        mmap((void *)start, end - start, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    }
}

__attribute__((constructor)) static void reserve_all(void)
{
    /* A wall at the end of the heap sends malloc above 4 GiB, even in a GHDL that lies below. */
    const unsigned long page = (unsigned long)sysconf(_SC_PAGESIZE);
    mmap((void *)(((unsigned long)sbrk(0) + page - 1) & -page), page, PROT_NONE,
         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    reserve(getenv("FIRSTBYTE_BOARD_RAM"));
    reserve(getenv("FIRSTBYTE_BOARD_BUS"));
}
