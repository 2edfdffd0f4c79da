#!/bin/sh
# Install the system tools that are missing, from Debian's packages. Elsewhere, say how.
# With the argument `all`: also those for VHDL, cross targets and the browser, which the tests use.
set -eu

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "firstbyte needs Python 3.11 or later. Name one with: make PYTHON=python3.11" >&2
    exit 1
fi

debian='' conda=''

# need COMMAND DEBIAN_PACKAGES CONDA_PACKAGE, where COMMAND may carry options.
need() {
    if ! command -v "$1" >/dev/null && ! command -v "${1%% *}" >/dev/null; then
        debian="$debian $2" conda="$conda $3"
    fi
}

need "${CC:-cc}" "gcc libc6-dev" c-compiler
need "${CXX:-c++}" g++ cxx-compiler
need "${VERILATOR:-verilator}" verilator verilator
need "${NODE:-node}" nodejs nodejs
if [ "${1:-}" = all ]; then
    need "${GHDL:-ghdl}" ghdl ghdl
    need iverilog iverilog iverilog
    need "${RISCV_CC:-riscv64-unknown-elf-gcc}" "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf" ''
    need "${ARM_CC:-arm-none-eabi-gcc}" "gcc-arm-none-eabi picolibc-arm-none-eabi" ''
    need "${QEMU_RISCV32:-qemu-riscv32}" qemu-user ''
    need "${QEMU_SYSTEM_ARM:-qemu-system-arm}" qemu-system-arm ''
    need "${CHROMIUM:-chromium}" chromium ''
fi
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    debian="$debian python3-venv" conda="$conda python"
fi
[ -n "$debian" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Some tools are missing. Debian calls them:$debian" >&2
    echo "Install them, then run make again. conda has these: conda install -c conda-forge$conda" >&2
    exit 1
fi

install="apt-get update && apt-get install -y --no-install-recommends$debian"
if [ "$(id -u)" = 0 ]; then
    echo "Installing from Debian's packages:$debian"
    DEBIAN_FRONTEND=noninteractive sh -c "$install"
elif command -v sudo >/dev/null; then
    echo "Installing from Debian's packages, with sudo:$debian"
    sudo sh -c "$install"
else
    echo "Some tools are missing. Run this as root, then run make again:" >&2
    echo "    $install" >&2
    exit 1
fi
