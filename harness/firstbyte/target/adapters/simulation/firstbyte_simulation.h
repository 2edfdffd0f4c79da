// A Verilated design whose state starts as seeded junk, and which can write a waveform.
#ifndef FIRSTBYTE_SIMULATION_H
#define FIRSTBYTE_SIMULATION_H

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace firstbyte {

// Where $readmemh and $readmemb find the file that they name.
inline std::string (*find_data)(const std::string &) = [](const std::string &name) { return name; };
#define VL_READMEM_N(hex, bits, depth, first, name, ...) \
    VL_READMEM_N(hex, bits, depth, first, firstbyte::find_data(name), __VA_ARGS__)

// Destroy one before making the next, since Verilator's random numbers follow the newest.
template <class Top>
class Simulation {
public:
    explicit Simulation(uint32_t seed, bool zeroed = false)
    {
        context_.threads(1);
        context_.randReset(zeroed ? 0 : 2);
        // Verilator wants a positive int: it takes 0 to mean a new seed on every run.
        context_.randSeed(static_cast<int>(seed % INT32_MAX) + 1);
        context_.traceEverOn(VM_TRACE);
        top_ = std::make_unique<Top>(&context_);
#if VM_TRACE
        if (const char *path = std::getenv("FIRSTBYTE_WAVEFORM")) {
            top_->trace(&waveform_, 99);
            waveform_.open(path);
        }
#endif
    }

    ~Simulation()
    {
        // Verilator finds its context through the calling thread, which may not be the creator.
        Verilated::threadContextp(&context_);
        top_->final();
    }

    Top *operator->() { return top_.get(); }
    VerilatedContext &context() { return context_; }

    // Let the design answer its inputs. Each call is one step of the waveform.
    void eval()
    {
        top_->eval();
#if VM_TRACE
        if (recording && waveform_.isOpen()) {
            waveform_.dump(steps_);
            waveform_.flush();  // a worker is killed, never asked to leave
        }
        steps_++;
#endif
    }

    bool recording = true;  // clear it to leave a stretch out of the waveform

private:
    VerilatedContext context_;
    std::unique_ptr<Top> top_;
#if VM_TRACE
    VerilatedVcdC waveform_;
    uint64_t steps_ = 0;
#endif
};

}  // namespace firstbyte

#endif
