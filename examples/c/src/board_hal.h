/* The vendor's header, which makes sense only on the board. */
#include <stdint.h>

#define HAL_LED(on) (*(volatile uint32_t *)0x40020014 = (on))

void hal_read_accelerometer(int8_t *samples, int count);
void hal_report(int knock);
