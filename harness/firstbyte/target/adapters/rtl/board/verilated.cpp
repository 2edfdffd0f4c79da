// The design under Verilator. ports.h is generated, and lists its PORTS.
#include <strings.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "Vdesign.h"
#include "board.h"
#include "ports.h"
#include "firstbyte_simulation.h"

namespace board {
namespace {

constexpr uint64_t kLongestWaveform = 1000000;  // cycles

std::string find_data(const std::string &name)
{
    std::string tried;
    for (auto &folder : rows("DATA")) {
        const std::string path = name[0] == '/' ? name : folder.str() + "/" + name;
        if (std::ifstream(path)) {
            return path;
        }
        tried += (tried.empty() ? "" : ", ") + folder.str();
    }
    fb_bench_refuse("The design reads %s, which is in none of: %s.", name.c_str(), tried.c_str());
}

// Verilator has printed why, and would now abort.
void stop(void *)
{
    throw Stopped();
}

class Model : public Simulator {
public:
    Model(const std::vector<Port> &ports, uint32_t seed) : top_(seed, number("ZEROED"))
    {
        fields_.resize(ports.size());
#define BIND(name)                                                                                 \
    if (const Port *port = find_port(#name)) {                                                     \
        fields_[port->index] = {&top_->name, std::min(sizeof top_->name, 8 * port->value.size())}; \
    }
        PORTS(BIND)
        top_.context().fatalOnError(false);  // the design's own checks may trip on junk until reset
        Verilated::addExitCb(stop, nullptr);
    }

    void put(const Port &port) override
    {
        copy(fields_[port.index].address, port.value.data(), fields_[port.index].size);
    }

    bool get(const Port &port, Bits &value) override
    {
        copy(value.data(), fields_[port.index].address, fields_[port.index].size);
        return true;
    }

    void eval() override
    {
        if (VM_TRACE && top_.recording && cycles() >= kLongestWaveform) {
            top_.recording = false;
            fb_bench_remark("Its waveform ends at cycle %s.", with_commas(cycles()).c_str());
        }
        top_.eval();
    }

    void leave_reset() override
    {
        top_.context().gotFinish(false);
        top_.context().fatalOnError(true);
    }

private:
    struct Field {
        void *address;
        size_t size;
    };

    // Copies of a constant size become single moves.
    static void copy(void *to, const void *from, size_t size)
    {
        size == 1   ? std::memcpy(to, from, 1)
        : size == 2 ? std::memcpy(to, from, 2)
        : size == 4 ? std::memcpy(to, from, 4)
                    : std::memcpy(to, from, size);
    }

    firstbyte::Simulation<Vdesign> top_;
    std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<Simulator> verilated(const std::vector<Port> &ports, uint32_t seed)
{
    firstbyte::find_data = find_data;
    return std::make_unique<Model>(ports, seed);
}

}  // namespace board
