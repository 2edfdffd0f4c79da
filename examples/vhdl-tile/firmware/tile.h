/* The driver of the tile accelerator. */
#ifndef TILE_H
#define TILE_H

#include <stdint.h>

/* Add `rows` rows of inputs times the weights to the sums, or to zero if `fresh`. */
void tile_multiply(int8_t inputs[8][8], int8_t weights[8][8], int rows, int fresh);
int32_t tile_sum(int row, int column);

#endif
