// The board that a user's firmware runs on. From the firmware down:
//
//   memory.cpp     the address map, and the hooks through which loads and stores reach the bus
//   buses.cpp      the bus masters
//   bench.cpp      what a user's test bench calls instead
//   pins.cpp       the design at its ports: clock, reset, and the replay of a translation
//   verilated.cpp  one simulator
//   ghdl.cpp       the other
//
// Nothing but verilated.cpp depends on the design, since settings arrive in the environment.
#ifndef FIRSTBYTE_BOARD_H
#define FIRSTBYTE_BOARD_H

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "firstbyte_bench.h"

namespace board {

inline std::string setting(const std::string &name)
{
    const char *text = std::getenv(("FIRSTBYTE_BOARD_" + name).c_str());
    return text ? text : "";
}

inline uint64_t number(const std::string &name)
{
    return std::strtoull(setting(name).c_str(), nullptr, 10);
}

// A setting that is a table, a row on each line.
inline std::vector<std::istringstream> rows(const std::string &name)
{
    std::vector<std::istringstream> found;
    std::istringstream text(setting(name));
    for (std::string line; std::getline(text, line);) {
        found.emplace_back(line);
    }
    return found;
}

// For Board.reconsider, should the target be suspected.
inline void leave_note(const std::string &name)
{
    std::ofstream(setting("NOTES") + "/" + name);
}

inline std::string with_commas(uint64_t count)
{
    std::string digits = std::to_string(count);
    for (int at = static_cast<int>(digits.size()) - 3; at > 0; at -= 3) {
        digits.insert(at, ",");
    }
    return digits;
}

using Bits = std::vector<uint64_t>;  // lowest word first

struct Port {
    std::string name;
    size_t index, width;
    bool is_input;
    Bits value;
};

struct Stopped {};  // thrown by a simulator that has printed why it cannot go on

class Simulator {
public:
    virtual ~Simulator() = default;
    virtual void put(const Port &port) = 0;
    // Bits that the simulator calls unknown are left as they are in `value`, and it says false.
    virtual bool get(const Port &port, Bits &value) = 0;
    virtual void eval() = 0;
    virtual void leave_reset() {}
};

// Either may be absent from the program. With both, GHDL replays what the translation does.
[[gnu::weak]] std::unique_ptr<Simulator> verilated(const std::vector<Port> &ports, uint32_t seed);
[[gnu::weak]] std::unique_ptr<Simulator> ghdl(const std::vector<Port> &ports);

// pins.cpp. A null port is one that the design lacks: it takes any value, and gives `absent`.
void power_on_design(uint32_t seed);
Port *find_port(const char *name);
bool set(Port &port, Bits &value);  // whether it changed
const Bits &sample(Port &port);
void set(Port *port, uint64_t value);
uint64_t get(Port *port, uint64_t absent = 0);
void tick();
uint64_t cycles();
void note_progress();
void note_tap();
bool stalled();
constexpr char kAdvice[] = " (if the design is only slow, raise timeout_cycles)";

// buses.cpp
struct Access {
    bool write;
    uint32_t address;  // of a whole word
    uint32_t lanes;    // a bit for each byte
    uint32_t data;
    bool may_fail = false;
};
uint32_t transfer(const Access &access);

// memory.cpp
void finish_store();
void stop_timing_loops();

}  // namespace board

#endif
