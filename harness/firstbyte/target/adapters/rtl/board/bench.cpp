// firstbyte_pins.h, for a user's own test bench.
#include <algorithm>
#include <cstring>

#include "board.h"
#include "firstbyte_pins.h"

using namespace board;

namespace {

Port &named(const char *name)
{
    finish_store();
    if (Port *port = find_port(name)) {
        return *port;
    }
    fb_bench_refuse("The design has no port '%s'. Choose from: %s.", name,
                    setting("NAMES").c_str());
}

}  // namespace

void fb_set_bytes(const char *name, const void *bytes, size_t size)
{
    Port &port = named(name);
    if (!port.is_input) {
        fb_bench_refuse("The test bench sets %s, which is an output of the design.", name);
    }
    stop_timing_loops();
    static Bits value;
    value.assign(port.value.size(), 0);
    std::memcpy(value.data(), bytes, std::min(size, 8 * value.size()));
    if (set(port, value)) {
        note_progress();
    }
}

void fb_get_bytes(const char *name, void *bytes, size_t size)
{
    const Bits &value = sample(named(name));
    std::memset(bytes, 0, size);
    std::memcpy(bytes, value.data(), std::min(size, 8 * value.size()));
}

void fb_set(const char *name, uint64_t value)
{
    fb_set_bytes(name, &value, sizeof value);
}

uint64_t fb_get(const char *name)
{
    return sample(named(name))[0];
}

void fb_clock(void)
{
    finish_store();
    if (stalled()) {
        fb_bench_fail("the firmware or test bench is still waiting at cycle %s%s",
                      with_commas(cycles()).c_str(), kAdvice);
    }
    tick();
}
