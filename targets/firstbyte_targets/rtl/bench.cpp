// A Wishbone master around the Verilated accelerator: the board that the firmware runs on.
//
// Each call of bus.h is one pipelined bus cycle, which offers a word on every clock and lasts
// until the final acknowledgement. The clock stands still between calls.
#include <cinttypes>
#include <cstdio>
#include <memory>

#include "Vaccelerator.h"
#include "accelerator/bus.h"
#include "accelerator/registers.h"
#include "firstbyte_bench.h"
#include "firstbyte_simulation.h"

namespace {

constexpr uint32_t kAddressSpace = 0x10000;
constexpr int kPatience = 1024;  // cycles to wait for an acknowledgement; far past any stall

class Bench {
public:
    explicit Bench(uint32_t seed) : top_{seed}
    {
        // Neither an access during reset nor a strobe meant for another slave may be taken.
        offer_start(true);
        offer_start(false);
    }

    // Write `count` words from `source`, or else read them into `sink`.
    void transfer(uint32_t address, const uint32_t *source, uint32_t *sink, size_t count)
    {
        size_t sent = 0, acknowledged = 0;
        int waited = 0;

        top_->wb_cyc_i = 1;
        top_->wb_we_i = source != nullptr;
        while (acknowledged < count && !fault()) {
            const size_t next = address + 4 * sent;
            const bool offer = sent < count;

            if (offer && (next % 4 != 0 || next >= kAddressSpace)) {
                fail("The accelerator has no word at", next);
                break;
            }
            top_->wb_stb_i = offer;
            if (offer) {
                top_->wb_adr_i = static_cast<uint16_t>(next / 4);
                top_->wb_dat_i = source ? source[sent] : 0;
            }
            settle();

            sent += offer && !top_->wb_stall_o;
            if (!top_->wb_ack_o) {
                if (++waited == kPatience) {
                    fail("The accelerator never acknowledged", address + 4 * acknowledged);
                }
            } else if (acknowledged == sent) {
                fail("The accelerator acknowledged before accepting", next);
            } else {
                if (sink) {
                    sink[acknowledged] = top_->wb_dat_o;
                }
                acknowledged++;
                waited = 0;
            }
            clock();
        }
        top_->wb_cyc_i = top_->wb_stb_i = 0;
        transfers_ += acknowledged;
        requantized_ += address == FW_REG_CODES ? acknowledged : 0;

        // A dead bus reads as zeros, so the driver sees neither the ID nor DONE and gives up.
        for (size_t i = acknowledged; sink && i < count; i++) {
            sink[i] = 0;
        }
    }

    uint64_t transfers() const { return transfers_; }
    uint64_t requantized() const { return requantized_; }
    uint64_t cycles() const { return cycles_; }
    const char *fault() const { return fault_[0] ? fault_ : nullptr; }

private:
    void offer_start(bool in_reset)
    {
        uint32_t status;

        top_->rst_i = top_->wb_cyc_i = in_reset;
        top_->wb_stb_i = top_->wb_we_i = 1;
        top_->wb_adr_i = FW_REG_START / 4;
        settle();
        clock();
        top_->rst_i = 0;
        transfer(FW_REG_STATUS, nullptr, &status, 1);
        if (status != FW_STATUS_DONE && !fault()) {
            fail("The accelerator did not show DONE after reset, at", FW_REG_STATUS);
        }
    }

    // The first half of a cycle. Afterwards the outputs are what the rising edge will sample.
    void settle()
    {
        top_->clk_i = 0;
        top_.eval();
    }

    void clock()
    {
        top_->clk_i = 1;
        top_.eval();
        cycles_++;
    }

    void fail(const char *what, size_t address)
    {
        std::snprintf(fault_, sizeof fault_, "%s address 0x%04zX (cycle %" PRIu64 ").", what,
                      address, cycles_);
    }

    firstbyte::Simulation<Vaccelerator> top_;
    uint64_t transfers_ = 0, requantized_ = 0, cycles_ = 0;
    char fault_[128] = "";
};

std::unique_ptr<Bench> powered;

Bench &bench()
{
    if (!powered) {
        fb_bench_power_on(0);
    }
    return *powered;
}

}  // namespace

void fb_bench_power_on(uint32_t seed)
{
    powered.reset();
    powered = std::make_unique<Bench>(seed);
}

uint64_t fb_bench_transfers(void)
{
    return bench().transfers();
}

uint64_t fb_bench_requantized(void)
{
    return bench().requantized();
}

uint64_t fb_bench_cycles(void)
{
    return bench().cycles();
}

const char *fb_bench_fault(void)
{
    return bench().fault();
}

void fw_bus_write(uint32_t address, const uint32_t *words, size_t count)
{
    bench().transfer(address, words, nullptr, count);
}

void fw_bus_read(uint32_t address, uint32_t *words, size_t count)
{
    bench().transfer(address, nullptr, words, count);
}
