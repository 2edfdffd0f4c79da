import firstbyte

MODEL = firstbyte.Builder("same").input((4,)).reshape("a", (4,)).build()
TIMED = """
#include "firstbyte.h"
#define READ(csr) ({ unsigned value; __asm__ volatile("csrr %0, " #csr : "=r"(value)); value; })
void fb_run(const void *input) {
    __asm__ volatile("csrw mie, zero; csrci mstatus, 8; wfi");
    for (unsigned start = READ(mcycle); READ(0xB00) - start < 100;) {}
    FB_TAP("a", (const char *)input + READ(mhartid), 4);
}
"""


def test_rv32_firmware_may_use_machine_csrs(project):
    target = project({"a.c": TIMED}, kind="c", sources="a.c", cross="rv32")
    assert firstbyte.check(MODEL, targets=target, random=2, shrink=False)
