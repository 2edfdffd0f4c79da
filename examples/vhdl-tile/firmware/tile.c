#include "tile.h"

#include <string.h>

#define CONTROL (*(volatile uint32_t *)0x90000000)
#define STATUS (*(volatile uint32_t *)0x90000004)
#define WEIGHTS ((volatile uint32_t *)0x90000040)
#define INPUTS ((volatile uint32_t *)0x90000080)
#define SUMS ((volatile int32_t *)0x90000100)

static void send(volatile uint32_t *to, const void *bytes, int words)
{
    for (int i = 0; i < words; i++) {
        uint32_t word;
        memcpy(&word, (const char *)bytes + 4 * i, 4);
        to[i] = word;
    }
}

void tile_multiply(int8_t inputs[8][8], int8_t weights[8][8], int rows, int fresh)
{
    send(WEIGHTS, weights, 16);
    send(INPUTS, inputs, 2 * rows);
    CONTROL = rows | fresh << 4;
    while (!(STATUS & 1)) {
    }
}

int32_t tile_sum(int row, int column)
{
    return SUMS[8 * row + column];
}
