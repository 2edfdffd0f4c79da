/* The bus between the driver and the model of the registers. It keeps the first breach. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "accelerator/bus.h"
#include "accelerator/registers.h"
#include "firstbyte_bench.h"
#include "register_model.h"

static struct {
    uint64_t transfers, requantized;
    char fault[192];
} bench;

static void note(const char *breach, uint32_t address)
{
    if (breach && !bench.fault[0]) {
        snprintf(bench.fault, sizeof bench.fault,
                 "The driver %s (address 0x%04" PRIX32 ", transfer %" PRIu64 ").", breach, address,
                 bench.transfers);
    }
    bench.transfers++;
}

void fw_bus_write(uint32_t address, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++, address += 4) {
        note(model_write(address, words[i]), address);
    }
}

void fw_bus_read(uint32_t address, uint32_t *words, size_t count)
{
    bench.requantized += address == FW_REG_CODES ? count : 0;
    for (size_t i = 0; i < count; i++, address += 4) {
        words[i] = 0;
        note(model_read(address, words + i), address);
    }
}

/* The model needs no junk, as it reports any use of what was never written. */
void fb_bench_power_on(uint32_t seed)
{
    (void)seed;
    memset(&bench, 0, sizeof bench);
    model_power_on();
}

uint64_t fb_bench_transfers(void)
{
    return bench.transfers;
}

uint64_t fb_bench_requantized(void)
{
    return bench.requantized;
}

uint64_t fb_bench_cycles(void)
{
    return 0;
}

const char *fb_bench_fault(void)
{
    return bench.fault[0] ? bench.fault : NULL;
}
