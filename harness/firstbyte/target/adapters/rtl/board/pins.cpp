// The design at its ports.
#include <strings.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <random>
#include <utility>

#include "board.h"

namespace board {
namespace {

constexpr uint64_t kLongestLayer = 64;  // in timeouts, however busy the firmware looks

std::vector<Port> ports;
std::vector<Port *> clocks;
std::unique_ptr<Simulator> simulator, replay;
std::mt19937_64 junk;
bool settled, zeroed, in_ghdl, met_unknown;
uint64_t cycle, last_progress, last_tap, timeout, inputs_begun;

void put(const Port &port)
{
    simulator->put(port);
    if (replay) {
        replay->put(port);
    }
    settled = false;
}

void half_cycle(bool level)
{
    for (Port *port : clocks) {
        set(port, level);
    }
    simulator->eval();
    if (replay) {
        replay->eval();
    }
    settled = !level;
}

void trim(Bits &value, size_t width)
{
    value.back() &= ~uint64_t{0} >> (-width % 64);
}

void pulse()
{
    static auto last = std::chrono::steady_clock::now();
    const auto now = std::chrono::steady_clock::now();
    if (now - last > std::chrono::milliseconds(100)) {
        last = now;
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
    timeout = number("TIMEOUT");
    in_ghdl = !verilated;
    simulator = in_ghdl ? ghdl(ports) : verilated(ports, seed);
    replay = ghdl && !in_ghdl ? ghdl(ports) : nullptr;

    for (const Port &port : ports) {
        if (port.is_input) {
            put(port);
        }
    }
    // Resets start active. As on a board, the design leaves reset well before the firmware starts.
    const auto wait = [] {
        for (uint64_t left = number("RESET_CYCLES"); left; left--) {
            tick();
        }
    };
    wait();
    for (auto &row : rows("RESETS")) {
        Port *port = find_port(row.str().c_str());
        set(port, !get(port));
    }
    wait();
    simulator->leave_reset();
}

void begin_input()
{
    if (replay && inputs_begun && cycle >= number("REPLAY_CYCLES")) {
        replay.reset();
        fb_bench_remark("GHDL's simulator replayed only its first inputs; the rest ran in "
                        "translation alone (simulator = \"ghdl\" runs them all there).");
    }
    inputs_begun++;
    note_tap();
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
    if (in_ghdl) {
        std::generate(port.value.begin(), port.value.end(), [] { return zeroed ? 0 : junk(); });
        trim(port.value, port.width);
    }
    bool known = simulator->get(port, port.value);
    if (replay) {
        Bits native = port.value;
        known = replay->get(port, native);
        if (native != port.value) {
            blame_translator("differs from GHDL's own simulator on " + port.name);
        }
    }
    if (!known && !std::exchange(met_unknown, true)) {
        fb_bench_remark("GHDL gave unknown bits on %s, which were %s.", port.name.c_str(),
                        replay ? "not compared" : zeroed ? "read as 0" : "read as junk");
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
    if (!settled) {
        half_cycle(false);
    }
    half_cycle(true);
    if (++cycle % 64 == 0) {
        pulse();
    }
}

uint64_t cycles() { return cycle; }
void note_progress() { last_progress = cycle; }
void note_tap() { last_tap = last_progress = cycle; }

bool stalled()
{
    return cycle - last_progress > timeout || (cycle - last_tap) / kLongestLayer > timeout;
}

void blame_translator(const std::string &how)
{
    const std::string finding =
        "GHDL's Verilog translation of the design " + how + " at cycle " + with_commas(cycle);
    std::ofstream(setting("MISTRANSLATION")) << finding;
    fb_bench_fail("%s; set simulator = \"ghdl\"", finding.c_str());
}

}  // namespace board
