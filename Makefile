PYTHON ?= python3
BIN := .venv/bin
TARGETS ?= ref,c,rtl,js
C_SOURCES := $(wildcard firmware_c/*/*.c targets/firstbyte_targets/*/*.c)
SIZE ?= 1
VERILATOR ?= verilator
# A design's sources, with its package first.
sv = $(wildcard targets/firstbyte_targets/$(1)/hdl/*.sv)
hdl = $(filter %_pkg.sv,$(sv)) $(filter-out %_pkg.sv,$(sv))

.PHONY: check nightly test test-slow lint benchmark setup tools all-tools

# The demo networks on real images, then against their golden files.
check: setup
	$(BIN)/firstbyte check fashion_cnn --targets $(TARGETS) --json reports/check.json
	$(BIN)/firstbyte check fashion_cnn --targets $(TARGETS),dump:vectors/golden/fashion_cnn
	$(BIN)/firstbyte check mnist_cnn --targets $(TARGETS),dump:vectors/golden/mnist_cnn

test: setup all-tools
	$(BIN)/pytest --numprocesses=auto --dist=loadscope

test-slow: setup all-tools
	$(BIN)/pytest --numprocesses=auto -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for source in $(C_SOURCES); do \
	    $(CC) -std=c99 -pedantic -O2 -Wall -Wextra -Wconversion -Wshadow -Werror \
	        -Ifirmware_c/include -Ifirmware_c -c $$source -o /dev/null || exit 1; \
	done
	$(VERILATOR) --lint-only -Wall --top-module accelerator $(call hdl,rtl)
	$(VERILATOR) --lint-only -Wall --top-module spi_board $(call hdl,spi)

benchmark: setup
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	for name in demo kernels harness rtl; do $(BIN)/python benchmarks/$$name.py || exit 1; done

# Every cell of the nightly matrix that this machine can run, merged into reports/nightly.html.
nightly: setup
	$(BIN)/python scripts/nightly/run.py --size $(SIZE) $(CELLS)

setup: tools .venv/installed

tools:
	@PYTHON="$(PYTHON)" sh scripts/install-tools.sh

all-tools:
	@PYTHON="$(PYTHON)" sh scripts/install-tools.sh all

.venv/installed: pyproject.toml | tools
	@echo "Installing firstbyte and its Python dependencies into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q harness targets
	@touch $@
