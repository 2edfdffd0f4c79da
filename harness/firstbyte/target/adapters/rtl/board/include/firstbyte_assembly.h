/* Put before each file of the firmware, so that the host's assembler takes the board's usual
 * inline assembly. Accesses are made in order and nothing interrupts, so most of it does nothing. */
#ifndef __ASSEMBLER__
#define FB_IGNORE(name) __asm__(".macro " #name " operands:vararg\n.endm");
FB_IGNORE(fence) FB_IGNORE(fence.i) FB_IGNORE(mbar) FB_IGNORE(cpsid) FB_IGNORE(cpsie)
FB_IGNORE(dmb) FB_IGNORE(dsb) FB_IGNORE(isb) FB_IGNORE(wfi) FB_IGNORE(wfe)
FB_IGNORE(csrw) FB_IGNORE(csrs) FB_IGNORE(csrc) FB_IGNORE(csrwi) FB_IGNORE(csrsi) FB_IGNORE(csrci)

#ifdef __x86_64__
/* The cycle counter moves on whenever it is read, so a wait for it ends. Other CSRs read as 0. */
__asm__(".macro csrr to, csr, operand:vararg\n"
        "  mov $0, \\to\n"
        "  .irp counter, cycle, mcycle, time, 0xB00, 0xC00, 0xb00, 0xc00, $2816, $3072\n"
        "    .ifc \\csr, \\counter\n"
        "      incq fb_cycle_counter(%rip)\n"
        "      mov fb_cycle_counter(%rip), \\to\n"
        "    .endif\n"
        "  .endr\n"
        ".endm");
#define FB_READ(name, how) __asm__(".macro " #name " to, operands:vararg\n" how "\n.endm");
FB_READ(rdcycle, "csrr \\to, cycle") FB_READ(rdcycleh, "csrr \\to, cycleh")
FB_READ(rdtime, "csrr \\to, time") FB_READ(rdtimeh, "csrr \\to, timeh")
FB_READ(csrrw, "mov $0, \\to") FB_READ(csrrs, "mov $0, \\to") FB_READ(csrrc, "mov $0, \\to")
#endif
#endif
