"""The cocotb side of rtl.py: the driver's bursts for one 1×1 convolution, sent from Python."""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import Timer

ID, STATUS, START, LAYER, WALK, BIAS = 0x00, 0x04, 0x04, 0x20, 0x40, 0x80
WEIGHTS, SUMS, INPUTS = 0x0400, 0x1000, 0x8000
LANES = TAPS = 8


class Master:
    """bench.cpp's pipelined master. It moves the clock itself, which is quicker than a Clock."""

    def __init__(self, dut: Any) -> None:
        self.dut, self.cycles, self._half = dut, 0, Timer(1, "step")

    async def settle(self) -> None:
        self.dut.clk_i.setimmediatevalue(0)
        await self._half

    async def clock(self) -> None:
        self.dut.clk_i.setimmediatevalue(1)
        await self._half
        self.cycles += 1

    async def transfer(self, address: int, words: Sequence[int], *, write: bool) -> list[int]:
        dut, sent, replies = self.dut, 0, list[int]()
        dut.wb_cyc_i.setimmediatevalue(1)
        dut.wb_we_i.setimmediatevalue(int(write))
        while len(replies) < len(words):
            offer = sent < len(words)
            dut.wb_stb_i.setimmediatevalue(int(offer))
            if offer:
                dut.wb_adr_i.setimmediatevalue(address // 4 + sent)
                dut.wb_dat_i.setimmediatevalue(words[sent])
            await self.settle()
            sent += offer and not dut.wb_stall_o.value
            if dut.wb_ack_o.value:
                replies.append(0 if write else dut.wb_dat_o.value.signed_integer)
            await self.clock()
        return replies

    async def write(self, address: int, words: Sequence[int]) -> None:
        await self.transfer(address, words, write=True)

    async def read(self, address: int, count: int = 1) -> list[int]:
        return await self.transfer(address, [0] * count, write=False)


async def convolve(bus: Master, patches: np.ndarray, filters: np.ndarray) -> np.ndarray:
    positions, tiles = len(patches), patches.shape[1] // TAPS
    await bus.read(ID)
    await bus.write(LAYER, [0, 0, 0, -128, 127, 2])
    for position, patch in enumerate(patches):
        await bus.write(INPUTS + position * patch.size, patch.view("<u4").tolist())
    sums = []
    for job in filters.reshape(-1, LANES, tiles, TAPS):
        await bus.write(WALK, [positions, positions, tiles, 0, tiles, tiles, 0])
        await bus.write(BIAS, [0] * LANES)
        await bus.write(START, [1])
        await bus.write(WEIGHTS, job.swapaxes(0, 1).ravel().view("<u4").tolist())
        while await bus.read(STATUS) != [1]:
            pass
        sums.append(np.reshape(await bus.read(SUMS, positions * LANES), (positions, LANES)))
    return np.hstack(sums)


async def time_layer(dut: Any) -> None:
    folder = Path(os.environ["BENCHMARK_FOLDER"])
    patches, filters = (np.load(folder / f"{name}.npy") for name in ("patches", "filters"))
    bus = Master(dut)
    dut.rst_i.setimmediatevalue(1)
    await bus.settle()
    await bus.clock()
    dut.rst_i.setimmediatevalue(0)

    bus.cycles, start = 0, time.process_time()
    sums = await convolve(bus, patches, filters)
    seconds = time.process_time() - start
    np.testing.assert_equal(sums, patches.astype(int) @ filters.T)
    (folder / "timing.json").write_text(json.dumps([bus.cycles, seconds]))


test = cocotb.test()(time_layer)
