/* Put before each file. Firmware uses machine-mode CSRs, which would trap in QEMU's user mode.
 * The cycle counter runs, so that a wait for it ends. Other CSRs read as 0 and ignore writes. */
#ifndef __ASSEMBLER__
__asm__(".irp name, csrw, csrs, csrc, csrwi, csrsi, csrci, wfi\n"
        "  .macro \\name operands:vararg\n"
        "  .endm\n"
        ".endr\n"
        ".macro csrr to, csr\n"
        "  li \\to, 0\n"
        "  .irp counter, cycle, mcycle, time, 0xB00, 0xC00, 0xb00, 0xc00, 2816, 3072\n"
        "    .ifc \\csr, \\counter\n"
        "      .insn i SYSTEM, 2, \\to, zero, -1024\n" /* rdcycle, which RV32IM cannot spell */
        "    .endif\n"
        "  .endr\n"
        ".endm");
#endif
