// The design at its ports.
#include <poll.h>
#include <strings.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <random>
#include <utility>

#include "board.h"

extern "C" {
uint64_t fb_cycle_counter;  // for firstbyte_assembly.h
}

namespace board {
namespace {

constexpr int kEvents = 4;  // the pipe to the harness

std::vector<Port> ports;
std::vector<Port *> clocks;
// With both, GHDL replays what Verilator does with its translation, and has the last word.
std::unique_ptr<Simulator> in_verilator, in_ghdl;
std::mt19937_64 junk;
bool settled, zeroed, met_unknown;
uint64_t cycle, last_progress, last_tap, end_of_replay = UINT64_MAX;

// GHDL has had every input so far, and agreed on every sample, so it can carry on alone.
void drop_translation(const std::string &how)
{
    in_verilator.reset();
    leave_note("mistranslated");
    fb_bench_remark("GHDL's Verilog translation of the design %s at cycle %s. That is the "
                    "translator's fault, so it carried on in GHDL's simulator.",
                    how.c_str(), with_commas(cycle).c_str());
}

void drop_replay()
{
    in_ghdl.reset();
    leave_note("unreplayed");
    fb_bench_remark("It ran as GHDL's Verilog translation, of which GHDL's own simulator replayed "
                    "the first %s cycles (see replay_cycles).", with_commas(cycle).c_str());
}

void put(const Port &port)
{
    if (in_verilator) {
        in_verilator->put(port);
    }
    if (in_ghdl) {
        in_ghdl->put(port);
    }
    settled = false;
}

void half_cycle(bool level)
{
    for (Port *port : clocks) {
        set(port, level);
    }
    if (in_ghdl) {
        in_ghdl->eval();
    }
    try {
        if (in_verilator) {
            in_verilator->eval();
        }
    } catch (Stopped) {
        if (!in_ghdl) {
            fb_bench_fail("the design stopped the simulation at cycle %s",
                          with_commas(cycle).c_str());
        }
        drop_translation("stops Verilator");
    }
    settled = !level;
}

void trim(Bits &value, size_t width)
{
    value.back() &= ~uint64_t{0} >> (-width % 64);
}

// Once the harness has the layers that it wants, it stops reading. Then waste no time on the rest.
void wait_until_heard()
{
    pollfd events{kEvents, 0, 0};  // polled only for its end
    for (int unread; !ioctl(kEvents, FIONREAD, &unread) && unread && !poll(&events, 1, 20);) {
    }
}

void pulse()
{
    static auto last = std::chrono::steady_clock::now();
    const auto now = std::chrono::steady_clock::now();
    if (now - last > std::chrono::milliseconds(100)) {
        last = now;
        wait_until_heard();
        fb_bench_pulse();
    }
}

}  // namespace

void power_on_design(uint32_t seed)
{
    for (auto &row : rows("PORTS")) {
        Port port{"", ports.size(), 0, false, {}};
        row >> port.name >> port.width >> port.is_input;
        port.value.resize((port.width + 63) / 64);
        for (uint64_t &word : port.value) {
            row >> word;
        }
        ports.push_back(port);
    }
    for (auto &row : rows("CLOCKS")) {
        clocks.push_back(find_port(row.str().c_str()));
    }
    junk.seed(seed);
    zeroed = number("ZEROED");
    in_verilator = verilated ? verilated(ports, seed) : nullptr;
    in_ghdl = ghdl ? ghdl(ports) : nullptr;
    if (!setting("REPLAY_CYCLES").empty()) {
        end_of_replay = number("REPLAY_CYCLES");
    }
    for (const Port &port : ports) {
        if (port.is_input) {
            put(port);
        }
    }

    const auto flip_resets = [] {
        for (auto &row : rows("RESETS")) {
            Port *port = find_port(row.str().c_str());
            set(port, !get(port));
        }
    };
    // Logic on a divided clock needs reset's edge. As on a board, reset ends before firmware starts.
    flip_resets();
    half_cycle(false);
    for (int twice = 2; twice; twice--) {
        flip_resets();
        for (uint64_t left = number("RESET_CYCLES"); left; left--) {
            tick();
        }
    }
    if (in_verilator) {
        in_verilator->leave_reset();
    }
}

Port *find_port(const char *name)
{
    for (auto compare : {std::strcmp, strcasecmp}) {
        for (Port &port : ports) {
            if (!compare(port.name.c_str(), name)) {
                return &port;
            }
        }
    }
    return nullptr;
}

// Only what is sampled is compared, since a port may hold anything while nobody looks.
const Bits &sample(Port &port)
{
    if (port.is_input) {
        return port.value;
    }
    if (!settled) {
        half_cycle(false);
    }
    if (in_verilator) {
        in_verilator->get(port, port.value);
    } else {
        std::generate(port.value.begin(), port.value.end(), [] { return zeroed ? 0 : junk(); });
        trim(port.value, port.width);
    }
    if (in_ghdl) {
        const Bits translated = port.value;
        if (!in_ghdl->get(port, port.value) && !std::exchange(met_unknown, true)) {
            fb_bench_remark("GHDL gave unknown bits on %s, which were read as the design's state "
                            "before reset (see power_up).", port.name.c_str());
        }
        if (in_verilator && port.value != translated) {
            drop_translation("differs from GHDL's own simulator on " + port.name);
        }
    }
    return port.value;
}

bool set(Port &port, Bits &value)
{
    trim(value, port.width);
    if (value == port.value) {
        return false;
    }
    port.value = value;
    put(port);
    return true;
}

void set(Port *port, uint64_t value)
{
    if (port) {
        value &= ~uint64_t{0} >> (64 - std::min<size_t>(port->width, 64));
        if (value != port->value[0]) {
            port->value[0] = value;
            put(*port);
        }
    }
}

uint64_t get(Port *port, uint64_t absent)
{
    return port ? sample(*port)[0] : absent;
}

void tick()
{
    if (cycle == end_of_replay && in_verilator) {
        drop_replay();
    }
    if (!settled) {
        half_cycle(false);
    }
    half_cycle(true);
    fb_cycle_counter++;
    if (++cycle % 64 == 0) {
        pulse();
    }
}

uint64_t cycles() { return cycle; }
void note_progress() { last_progress = cycle; }
void note_tap() { last_tap = last_progress = cycle; }

bool stalled()
{
    static const uint64_t poll = number("LONGEST_POLL"), layer = number("LONGEST_LAYER");
    return cycle - last_progress > poll || cycle - last_tap > layer;
}

}  // namespace board
