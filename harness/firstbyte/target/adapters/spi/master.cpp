// An SPI mode 0 master around a Verilated engine. The clock stands still between frames.
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "Vfirstbyte_spi_pins.h"
#include "firstbyte_simulation.h"

namespace {

class Master {
public:
    Master(uint32_t seed, double clock_mhz) : top_{seed}
    {
        top_.context().fatalOnError(false);
        half_period_ = 0.5e-6 / clock_mhz * std::pow(10.0, -top_.context().timeprecision());
    }

    void reset(int clocks, int startup)
    {
        top_->sclk = top_->mosi = top_->clk = top_->rst = 0;
        top_->cs_n = 1;
        top_.eval();  // so that an asynchronous reset sees an edge
        top_->rst = 1;
        run(clocks);
        top_->rst = 0;
        top_.recording = false;
        run(startup);
        top_.recording = true;
    }

    // MISO is read just before each rising edge. Bits beyond `size` bytes are ones.
    void transfer(const uint8_t *mosi, uint8_t *miso, size_t size, int stray_bits, int high,
                  int low, int select)
    {
        top_->cs_n = 0;
        run(select);
        for (size_t i = 0; i < size; i++) {
            miso[i] = shift(mosi[i], 8, high, low);
        }
        shift(0xFF, stray_bits, high, low);
        run(select);
        top_->cs_n = 1;
        run(select);
    }

    // By $finish, $stop, $fatal or a failed assertion.
    bool stopped() { return top_.context().gotFinish(); }
    int level(bool irq) { return irq ? top_->irq_n : top_->data_ready_n; }

private:
    uint8_t shift(uint8_t out, int bits, int high, int low)
    {
        uint8_t in = 0;
        for (int bit = 0; bit < bits; bit++) {
            top_->mosi = out >> (7 - bit) & 1;
            run(low);
            in = static_cast<uint8_t>(in << 1 | top_->miso);
            top_->sclk = 1;
            run(high);
            top_->sclk = 0;
        }
        return in;
    }

    // Time passes too, for memory models that check their timing against it.
    void run(int clocks)
    {
        for (int edge = 0; edge < 2 * clocks && !stopped(); edge++) {
            top_.context().time(static_cast<uint64_t>(time_ += half_period_));
            top_->clk = edge & 1;
            top_.eval();
        }
    }

    firstbyte::Simulation<Vfirstbyte_spi_pins> top_;
    double half_period_, time_ = 0;
};

}  // namespace

extern "C" {

Master *fb_spi_open(uint32_t seed, double clock_mhz, int reset, int startup)
{
    Master *master = new Master(seed, clock_mhz);
    master->reset(reset, startup);
    return master;
}

int fb_spi_transfer(Master *master, const uint8_t *mosi, uint8_t *miso, size_t size,
                    int stray_bits, int high, int low, int select)
{
    master->transfer(mosi, miso, size, stray_bits, high, low, select);
    return master->stopped();
}

int fb_spi_level(Master *master, int irq)
{
    return master->level(irq);
}

void fb_spi_close(Master *master)
{
    delete master;
}

}  // extern "C"
