/* The driver's only way to the accelerator. A board supplies both functions, as loops of
 * volatile accesses.
 *
 * Each moves `count` >= 1 words at consecutive addresses from `address` up, a byte offset from
 * the accelerator's base. Accesses must arrive in order, but may be any time apart.
 */
#ifndef FW_BUS_H
#define FW_BUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void fw_bus_write(uint32_t address, const uint32_t *words, size_t count);
void fw_bus_read(uint32_t address, uint32_t *words, size_t count);

#ifdef __cplusplus
}
#endif

#endif
