"""The order in which rows are made, so that each is used while it is still in the cache.

Layers advance together, a band of rows at a time, each asking those before it for just the rows
that it needs. A tensor is then only a short ring of rows, however tall the picture is.
"""

from typing import NamedTuple

from fusiform.nn.graph import PICTURE, Graph, Size

BAND_BYTES = 64 * 1024
BAND_PIXELS = 192
"""A band is at least this many pixels, since its layer's weights are fetched anew for each."""


class Schedule(NamedTuple):
    """`bands` are (tensor, first row, last row), and `rings` the rows kept of each tensor.

    A tensor after the last stands for the caller's array.
    """

    bands: list[tuple[int, int, int]]
    rings: list[int]


def schedule(graph: Graph, sizes: list[Size], pixel_bytes: list[int]) -> Schedule:
    """Order the work on one picture, given each tensor's size and the bytes in its pixels."""
    bands: list[tuple[int, int, int]] = []
    made, rings = [0] * len(sizes), [1] * len(sizes)
    heights = [
        max(BAND_BYTES // (width * size), -(-BAND_PIXELS // width))
        for (_, width), size in zip(sizes, pixel_bytes, strict=True)
    ]

    def needs(tensor: int, first: int, last: int) -> list[tuple[int, int, int]]:
        if tensor == len(sizes):
            return [(tensor - 1, first, last)]
        if tensor == PICTURE:
            return []
        layer = graph.layers[tensor - 1]
        top = first * layer.stride - layer.padding
        bottom = (last - 1) * layer.stride - layer.padding + layer.window[0]
        rows = [(layer.source, max(top, 0), min(bottom, sizes[layer.source][0]))]
        return rows if layer.residual is None else [*rows, (layer.residual, first, last)]

    def next_band(tensor: int) -> tuple[int, int, int]:
        return tensor, made[tensor], min(made[tensor] + heights[tensor], sizes[tensor][0])

    while made[-1] < sizes[-1][0]:
        waiting = [(len(sizes), *next_band(len(sizes) - 1)[1:])]
        while waiting:
            needed = needs(*waiting[-1])
            if short := [tensor for tensor, _, last in needed if made[tensor] < last]:
                waiting.append(next_band(short[0]))
                continue
            for tensor, first, _ in needed:
                rings[tensor] = max(rings[tensor], made[tensor] - first)
            bands.append(waiting.pop())
            tensor, first, last = bands[-1]
            if tensor < len(sizes):
                made[tensor], rings[tensor] = last, max(rings[tensor], last - first)
    return Schedule(bands, rings)
