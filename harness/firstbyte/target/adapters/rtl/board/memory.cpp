// The firmware's address map.
//
// Compiled with -fsanitize=thread, the firmware announces each load and store to a hook just
// before making it. The hooks here stand in for the sanitizer's. The bus's range is ordinary
// memory: a load's word is fetched into it first, and a store's is sent on from it afterwards.
// The host keeps its own memory above 4 GiB, so every address below that is the board's.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <random>
#include <utility>

#include "board.h"
#include "firstbyte_pins.h"

extern "C" void *__real_memmove(void *, const void *, size_t);
extern "C" void *__real_memset(void *, int, size_t);

namespace board {
namespace {

struct Range {
    uintptr_t start = 0, end = 0;
    bool holds(uintptr_t address) const { return start <= address && address < end; }
};

constexpr uint64_t kLongestDetour = 4;  // branches with no load or store, if not in a delay loop

enum Kind { kLoad, kStore, kPlainStore };

std::vector<Range> ram;
Range bus, unsent;
bool hides_reads, read_first, met_long;
uint64_t delay_cycles, idle_branches;

volatile uint32_t &word(uintptr_t address)
{
    return *reinterpret_cast<volatile uint32_t *>(address);
}

Range map(std::istream &row)
{
    Range range;
    row >> range.start >> range.end;
    const uintptr_t page = range.start - range.start % sysconf(_SC_PAGESIZE);
    if (mmap(reinterpret_cast<void *>(page), range.end - page, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
        fb_bench_refuse("The host cannot map memory at 0x%08zX: %s.", range.start,
                        std::strerror(errno));
    }
    return range;
}

// One access for each word that the range touches.
template <class Action>
void each_word(Range range, Action action)
{
    for (uintptr_t address = range.start; address < range.end; address = (address | 3) + 1) {
        const uint32_t first = address % 4;
        const uint32_t size = std::min<uintptr_t>(4 - first, range.end - address);
        action(static_cast<uint32_t>(address - first), first, size, ((1u << size) - 1) << first);
    }
}

[[gnu::noinline]] void reach_board(Range range, Kind kind)
{
    if (bus.holds(range.start) && range.end <= bus.end) {
        finish_store();
        // gcc announces a store to a bit-field as not volatile, and omits the load before it.
        if (kind == kLoad || (kind == kPlainStore && hides_reads)) {
            if (kind != kLoad && !std::exchange(read_first, true)) {
                leave_note("read-first");
            }
            each_word(range, [kind](uint32_t address, uint32_t, uint32_t, uint32_t lanes) {
                word(address) = transfer({false, address, lanes, 0, kind != kLoad});
            });
        }
        if (kind == kPlainStore && !hides_reads) {  // so that a hidden load finds nothing of use
            static std::minstd_rand junk;
            std::generate_n(reinterpret_cast<uint8_t *>(range.start), range.end - range.start,
                            std::ref(junk));
        }
        unsent = kind == kLoad ? Range() : range;
        return;
    }
    for (uintptr_t address = range.start; address < range.end;) {
        const auto found = std::find_if(ram.begin(), ram.end(),
                                        [=](const Range &each) { return each.holds(address); });
        if (found == ram.end()) {
            finish_store();
            fb_bench_fail("the firmware %s 0x%08zX at cycle %s, which is neither in `ram` nor on "
                          "the bus", kind == kLoad ? "reads" : "writes to", address,
                          with_commas(cycles()).c_str());
        }
        address = found->end;
    }
}

inline void reach(const volatile void *pointer, size_t size, Kind kind)
{
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    idle_branches = 0;
    if (address <= UINT32_MAX && size) {
        reach_board({address, address + size}, kind);
    }
}

inline void reach_scalar(const void *pointer, size_t size, Kind kind)
{
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (size == 8 && bus.holds(address) && !std::exchange(met_long, true)) {
        fb_bench_remark("It makes 64-bit bus accesses, of two words each. If that is a `long`, "
                        "which has 64 bits on the host, use uint32_t.");
    }
    reach(pointer, size, kind);
}

void branch()
{
    if (++idle_branches > kLongestDetour) {
        for (uint64_t left = delay_cycles; left; left--) {
            fb_clock();
        }
    }
}

}  // namespace

// A test bench counts every clock, so none may be added.
void stop_timing_loops() { delay_cycles = 0; }

// A store can wait until the next thing that could see it.
void finish_store()
{
    const Range range = unsent;
    unsent = {};
    each_word(range, [](uint32_t address, uint32_t first, uint32_t size, uint32_t lanes) {
        // CPUs repeat a byte or a half word on every lane.
        uint32_t data = word(address);
        if (size == 1) {
            data = (data >> 8 * first & 0xFF) * 0x01010101;
        } else if (size == 2 && first % 2 == 0) {
            data = (data >> 8 * first & 0xFFFF) * 0x00010001;
        }
        transfer({true, address, lanes, data});
    });
}

}  // namespace board

using namespace board;

void fb_bench_power_on(uint32_t seed)
{
    for (auto &row : rows("REMARKS")) {
        fb_bench_remark("%s", row.str().c_str());
    }
    hides_reads = number("HIDES_READS");
    delay_cycles = number("DELAY");
    for (auto &row : rows("RAM")) {
        ram.push_back(map(row));
    }
    for (auto &row : rows("BUS")) {
        bus = map(row);
    }
    for (auto &row : rows("FILES")) {
        uintptr_t start, end;
        std::string path;
        std::getline(row >> start >> end >> std::ws, path);
        std::ifstream file(path, std::ios::binary);
        if (!file.read(reinterpret_cast<char *>(start), end - start)) {
            fb_bench_refuse("%s could not be read.", path.c_str());
        }
    }
    power_on_design(seed);
}

void fb_bench_begin(const void *input, size_t size)
{
    if (const uintptr_t address = number("INPUT")) {
        __real_memmove(reinterpret_cast<void *>(address), input, size);
    }
    note_tap();
}

void fb_bench_reach(const void *data, size_t size) { reach(data, size, kLoad); }
void fb_bench_end(void) { finish_store(); }
uint64_t fb_bench_transfers(void) { return fb_bench_cycles(); }  // only they run the clock

uint64_t fb_bench_cycles(void)
{
    finish_store();
    note_tap();
    return cycles();
}

#include "hooks.inc"
