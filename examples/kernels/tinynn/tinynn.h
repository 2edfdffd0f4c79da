#include <stdint.h>

typedef struct {
    int32_t input_offset, output_offset, multiplier, shift, min, max;
} tnn_params;

/* `work` holds `columns` values. */
void tnn_fully_connected(const tnn_params *p, const int8_t *x, const int8_t *w, const int32_t *bias,
                         int rows, int columns, int16_t *work, int8_t *y);
