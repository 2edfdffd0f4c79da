// Bus masters, each making one access at a time as a small CPU does.
#include <cstdio>
#include <optional>

#include "board.h"

namespace board {
namespace {

using Reply = std::optional<uint32_t>;  // none, if the answer was an error

const Access *current;
uint64_t begun;

Port *signal(const std::string &role)
{
    return find_port(setting("SIGNAL_" + role).c_str());
}

[[noreturn]] void fail(const char *before, const std::string &after)
{
    fb_bench_fail("%s a %s 0x%08X at cycle %s%s", before, current->write ? "write to" : "read of",
                  current->address + __builtin_ctz(current->lanes), with_commas(begun).c_str(),
                  after.c_str());
}

void tick_for_answer()
{
    static const uint64_t timeout = number("LONGEST_ANSWER");
    if (cycles() - begun > timeout) {
        fail("the bus never answered", ", in " + with_commas(timeout) + " cycles" + kAdvice);
    }
    tick();
}

// In both classic and pipelined cycles, outputs are sampled just before the rising edge.
template <bool pipelined>
Reply wishbone(const Access &access, uint32_t address)
{
    static Port *cyc = signal("cyc"), *stb = signal("stb"), *we = signal("we"),
                *adr = signal("adr"), *sel = signal("sel"), *dat_w = signal("dat_w"),
                *dat_r = signal("dat_r"), *ack = signal("ack"), *err = signal("err"),
                *stall = signal("stall");
    set(cyc, 1);
    set(stb, 1);
    set(we, access.write);
    set(adr, address);
    set(sel, access.lanes);
    if (access.write) {
        set(dat_w, access.data);
    }
    for (;;) {
        const bool accepted = pipelined && !get(stall), failed = get(err), done = get(ack);
        const uint32_t data = done && !access.write ? get(dat_r) : 0;
        tick_for_answer();
        if (accepted || done || failed) {
            set(stb, 0);
        }
        if (done || failed) {
            set(cyc, 0);
            set(we, 0);
            return failed ? Reply() : data;
        }
    }
}

Reply apb(const Access &access, uint32_t address)
{
    static Port *psel = signal("psel"), *penable = signal("penable"), *pwrite = signal("pwrite"),
                *paddr = signal("paddr"), *pstrb = signal("pstrb"), *pwdata = signal("pwdata"),
                *prdata = signal("prdata"), *pready = signal("pready"),
                *pslverr = signal("pslverr");
    set(psel, 1);
    set(pwrite, access.write);
    set(paddr, address);
    set(pstrb, access.write ? access.lanes : 0);
    if (access.write) {
        set(pwdata, access.data);
    }
    tick();
    set(penable, 1);
    while (!get(pready, 1)) {
        tick_for_answer();
    }
    const Reply reply = get(pslverr) ? Reply() : access.write ? 0 : get(prdata);
    tick();
    set(psel, 0);
    set(penable, 0);
    return reply;
}

struct Channel {
    Port *valid, *ready;
    explicit Channel(const std::string &name)
        : valid(signal(name + "valid")), ready(signal(name + "ready"))
    {
    }
    bool fires() const { return get(valid) && get(ready); }
};

Reply axi4_lite(const Access &access, uint32_t address)
{
    static const Channel aw("aw"), w("w"), b("b"), ar("ar"), r("r");
    static Port *awaddr = signal("awaddr"), *wdata = signal("wdata"), *wstrb = signal("wstrb"),
                *bresp = signal("bresp"), *araddr = signal("araddr"), *rdata = signal("rdata"),
                *rresp = signal("rresp");
    const Channel &request = access.write ? aw : ar, &response = access.write ? b : r;
    set(access.write ? awaddr : araddr, address);
    set(request.valid, 1);
    set(response.ready, 1);
    if (access.write) {
        set(wdata, access.data);
        set(wstrb, access.lanes);
        set(w.valid, 1);
    }
    Reply reply;
    while (get(request.valid) || get(w.valid) || get(response.ready)) {
        const bool requested = request.fires(), written = w.fires(), answered = response.fires();
        if (answered && get(access.write ? bresp : rresp) < 2) {
            reply = access.write ? 0 : get(rdata);
        }
        tick_for_answer();
        set(requested ? request.valid : nullptr, 0);
        set(written ? w.valid : nullptr, 0);
        set(answered ? response.ready : nullptr, 0);
    }
    return reply;
}

auto choose_master()
{
    const std::string protocol = setting("PROTOCOL");
    return protocol == "apb"         ? apb
           : protocol == "axi4-lite" ? axi4_lite
           : protocol == "wishbone"  ? wishbone<false>
                                     : wishbone<true>;
}

// Firmware that only reads, or writes the same word again and again, is waiting.
void watch(const Access &access, uint32_t data)
{
    static Access last_write{};
    if (access.write && (access.address != last_write.address || access.data != last_write.data)) {
        last_write = access;
        note_progress();
    }
    if (stalled()) {
        char value[16];
        std::snprintf(value, sizeof value, "0x%08X", access.write ? access.data : data);
        fail("the driver polls without end:", std::string(" still carries ") + value + kAdvice);
    }
}

}  // namespace

uint32_t transfer(const Access &access)
{
    static const auto master = choose_master();
    static const uint64_t idle = number("IDLE"), base = number("BASE"), step = number("STEP");
    static const uint64_t turnaround = number("TURNAROUND"), data_bits = number("DATA_BITS");
    static bool wrote;
    for (uint64_t left = idle + (wrote && !access.write ? turnaround : 0); left; left--) {
        tick();
    }
    wrote = access.write;
    current = &access;
    begun = cycles();
    // A byte beyond a narrow bus's lanes has an address of its own.
    const uint32_t first = __builtin_ctz(access.lanes);
    const uint32_t skipped = step == 1 ? first - first % ((data_bits + 7) / 8) : 0;
    const Access moved{access.write, 0, access.lanes >> skipped, access.data >> 8 * skipped};
    const Reply reply = master(moved, (access.address - base) / step + skipped);
    if (!reply && !access.may_fail) {
        fail("the bus answered with an error to", "");
    }
    const uint32_t data = reply.value_or(0) << 8 * skipped;
    watch(access, data);
    return data;
}

}  // namespace board
