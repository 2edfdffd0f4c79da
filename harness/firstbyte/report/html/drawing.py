"""A close-up's numbers as shapes for the page to draw."""

import base64
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ...compare.closeup import HEX_ROW, Closeup, HeatMap, Thumbnail

SHADES = 5


@dataclass(frozen=True)
class Grid:
    columns: int
    rows: int
    paths: dict[int, str]
    """For each shade from 0, which is for cells where nothing differs: an SVG path."""
    mark: tuple[int, int]
    """The column and row of the first divergence."""


def positions(heat: HeatMap, closeup: Closeup, offset: int) -> Grid:
    *_, columns, channels = closeup.shape
    row, column = divmod(_element(closeup, offset) // channels, columns)
    return _grid(heat, heat.width, row // heat.step[0] * heat.width + column // heat.step[1])


def channels(heat: HeatMap, closeup: Closeup, offset: int) -> Grid:
    """In rows of a power of two, so that a bad lane or tile lines up."""
    channel = _element(closeup, offset) % closeup.shape[-1]
    columns = min(heat.width, 8 if heat.width <= 64 else 16 if heat.width <= 256 else 32)
    return _grid(heat, columns, channel // heat.step[1])


def _element(closeup: Closeup, offset: int) -> int:
    return offset * 8 // int(closeup.dtype.lstrip("uint"))


def _grid(heat: HeatMap, columns: int, marked: int) -> Grid:
    paths: dict[int, str] = {}
    shades = [math.ceil(cell * SHADES / 255) for cell in heat.cells]
    rows = [shades[start : start + columns] for start in range(0, len(shades), columns)]
    for y, row in enumerate(rows):
        x = 0
        for shade, run in groupby(row):
            width = len(list(run))
            paths[shade] = paths.get(shade, "") + f"M{x} {y}h{width}v1H{x}z"
            x += width
    return Grid(columns, len(rows), paths, (marked % columns, marked // columns))


def png(thumbnail: Thumbnail) -> str:
    """As a data URL."""
    from PIL import Image

    size = thumbnail.width, thumbnail.height
    mode = "L" if len(thumbnail.pixels) == math.prod(size) else "RGB"
    Image.frombytes(mode, size, thumbnail.pixels).save(file := io.BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def hex_rows(closeup: Closeup) -> Iterator[list[tuple[int, int, int]]]:
    """Each byte's offset, and its value in both targets."""
    both = enumerate(zip(closeup.a, closeup.b, strict=False), closeup.start)
    cells = [(offset, a, b) for offset, (a, b) in both]
    return (cells[start : start + HEX_ROW] for start in range(0, len(cells), HEX_ROW))
