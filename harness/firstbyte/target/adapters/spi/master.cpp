// An SPI mode 0 master around a Verilated engine. The clock stands still between frames.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "Vdesign.h"
#include "firstbyte_simulation.h"
#include "pins.h"  // the SPI_ macros, which name the design's ports

#define HOLD(port, ...)                                         \
    {                                                           \
        const uint64_t words[] = {__VA_ARGS__};                 \
        std::memcpy(&top_->port, words, sizeof top_->port);     \
    }
#define TOGGLE(port) top_->port ^= 1;

namespace {

std::string data_folder;

class Master {
public:
    Master(uint32_t seed, bool zeroed, double clock_mhz) : top_{seed, zeroed}
    {
        top_.context().fatalOnError(false);
        half_period_ = 0.5e-6 / clock_mhz * std::pow(10.0, -top_.context().timeprecision());
    }

    void reset(int clocks, int startup)
    {
        SPI_INPUTS(HOLD)  // with the resets active
        top_->SPI_CS_N = 1;
        SPI_CLOCKS(TOGGLE)  // high, so that the pins change as it falls
        SPI_RESETS(TOGGLE)
        top_.eval();  // so that an asynchronous reset sees an edge
        SPI_RESETS(TOGGLE)
        for (; clocks; clocks--) {
            top_.context().gotFinish(false);  // the design's own checks may trip on junk
            run(1);
        }
        top_.context().gotFinish(false);
        SPI_RESETS(TOGGLE)
        top_.recording = false;
        run(startup);
        top_.recording = true;
    }

    // MISO is read just before each rising edge. Bits beyond `size` bytes are ones.
    void transfer(const uint8_t *mosi, uint8_t *miso, size_t size, int stray_bits, int high,
                  int low, int select)
    {
        top_->SPI_CS_N = 0;
        run(select);
        for (size_t i = 0; i < size; i++) {
            miso[i] = shift(mosi[i], 8, high, low);
        }
        shift(0xFF, stray_bits, high, low);
        run(select);
        top_->SPI_CS_N = 1;
        run(select);
    }

    // By $finish, $stop, $fatal or a failed assertion.
    bool stopped() { return top_.context().gotFinish(); }
    Vdesign &design() { return *top_.operator->(); }

private:
    uint8_t shift(uint8_t out, int bits, int high, int low)
    {
        uint8_t in = 0;
        for (int bit = 0; bit < bits; bit++) {
            top_->SPI_MOSI = out >> (7 - bit) & 1;
            run(low);
            in = static_cast<uint8_t>(in << 1 | top_->SPI_MISO);
            top_->SPI_SCLK = 1;
            run(high);
            top_->SPI_SCLK = 0;
        }
        return in;
    }

    // Time passes too, for memory models that check their timing against it.
    void run(int clocks)
    {
        for (int edge = 0; edge < 2 * clocks && !stopped(); edge++) {
            top_.context().time(static_cast<uint64_t>(time_ += half_period_));
            SPI_CLOCKS(TOGGLE)
            top_.eval();
        }
    }

    firstbyte::Simulation<Vdesign> top_;
    double half_period_, time_ = 0;
};

}  // namespace

extern "C" {

Master *fb_spi_open(const char *folder, uint32_t seed, int zeroed, double clock_mhz, int reset,
                    int startup)
{
    data_folder = folder;
    firstbyte::find_data = [](const std::string &name) {
        return name[0] == '/' ? name : data_folder + "/" + name;
    };
    Master *master = new Master(seed, zeroed, clock_mhz);
    master->reset(reset, startup);
    return master;
}

int fb_spi_transfer(Master *master, const uint8_t *mosi, uint8_t *miso, size_t size,
                    int stray_bits, int high, int low, int select)
{
    master->transfer(mosi, miso, size, stray_bits, high, low, select);
    return master->stopped();
}

#ifdef SPI_DATA_READY_N
int fb_spi_data_ready_n(Master *master)
{
    return master->design().SPI_DATA_READY_N;
}
#endif

#ifdef SPI_IRQ_N
int fb_spi_irq_n(Master *master)
{
    return master->design().SPI_IRQ_N;
}
#endif

void fb_spi_close(Master *master)
{
    delete master;
}

}  // extern "C"
