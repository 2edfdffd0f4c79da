// The design in GHDL's own simulator, which loads the whole program as a VPI plugin.
//
// The firmware runs as a coroutine of the simulator, so a cycle costs no system call.
#undef _FORTIFY_SOURCE  // its longjmp refuses to change stacks
#include <setjmp.h>
#include <ucontext.h>
#include <vpi_user.h>

#include <cstdio>

#include "board.h"

extern "C" int __wrap_main();

namespace board {
namespace {

constexpr size_t kStackBytes = 64 << 20;
constexpr uint32_t kHalfPeriod = 5000000;  // in femtoseconds, so the clock is 100 MHz
constexpr uint64_t kLongestWaveform = 20000;  // cycles; only ending the run can end it

jmp_buf in_simulator, in_firmware;

void call_later(PLI_INT32 reason, PLI_INT32 (*routine)(p_cb_data))
{
    s_vpi_time delay{vpiSimTime, 0, kHalfPeriod, 0};
    s_cb_data callback{reason, routine, nullptr, &delay, nullptr, 0, nullptr};
    vpi_free_object(vpi_register_cb(&callback));
}

PLI_INT32 resume(p_cb_data)
{
    if (!_setjmp(in_simulator)) {
        _longjmp(in_firmware, 1);
    }
    call_later(cbAfterDelay, resume);
    return 0;
}

void run_firmware()
{
    std::exit(__wrap_main());
}

PLI_INT32 start(p_cb_data)
{
    static ucontext_t firmware;
    getcontext(&firmware);
    firmware.uc_stack = {new char[kStackBytes], 0, kStackBytes};
    makecontext(&firmware, run_firmware, 0);
    if (!_setjmp(in_simulator)) {
        setcontext(&firmware);
    }
    call_later(cbAfterDelay, resume);
    return 0;
}

class Native : public Simulator {
public:
    explicit Native(const std::vector<Port> &ports)
    {
        vpiHandle top = vpi_scan(vpi_iterate(vpiModule, nullptr));
        for (Port port : ports) {
            nets_.push_back(vpi_handle_by_name(port.name.data(), top));
        }
    }

    void put(const Port &port) override
    {
        digits_.resize(port.width);
        for (size_t bit = 0; bit < port.width; bit++) {
            digits_[port.width - 1 - bit] = '0' + (port.value[bit / 64] >> bit % 64 & 1);
        }
        s_vpi_value text{vpiBinStrVal, {digits_.data()}};
        vpi_put_value(nets_[port.index], &text, nullptr, vpiNoDelay);
    }

    bool get(const Port &port, Bits &value) override
    {
        s_vpi_value text{vpiBinStrVal, {}};
        vpi_get_value(nets_[port.index], &text);
        bool known = true;
        for (size_t bit = 0; bit < port.width; bit++) {
            const char digit = text.value.str[port.width - 1 - bit];
            if (digit == '1' || digit == 'H') {
                value[bit / 64] |= uint64_t{1} << bit % 64;
            } else if (digit == '0' || digit == 'L') {
                value[bit / 64] &= ~(uint64_t{1} << bit % 64);
            } else {
                known = false;
            }
        }
        return known;
    }

    void eval() override
    {
        if (!_setjmp(in_firmware)) {
            _longjmp(in_simulator, 1);
        }
        if (traced_) {
            std::fflush(nullptr);  // a worker is killed, never asked to leave
            if (cycles() >= kLongestWaveform) {
                fb_bench_fail("its waveform ends at cycle %s", with_commas(cycles()).c_str());
            }
        }
    }

private:
    std::vector<vpiHandle> nets_;
    std::string digits_;
    const bool traced_ = std::getenv("FIRSTBYTE_WAVEFORM");
};

}  // namespace

std::unique_ptr<Simulator> ghdl(const std::vector<Port> &ports)
{
    return std::make_unique<Native>(ports);
}

}  // namespace board

void (*vlog_startup_routines[])() = {[] { board::call_later(cbStartOfSimulation, board::start); },
                                     nullptr};
