"""From floats to bytes, and back.

Activations are unsigned, with a step and a zero point for each channel. Those steps are folded
into the weights that read them, which are signed, with a step for each output channel.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fusiform.nn.graph import (
    COLOURS,
    PICTURE,
    Array,
    Convolution,
    Graph,
    UnsupportedGraphError,
)

TOP = 255
LARGEST_WEIGHT = 127
LARGEST_PAIR = 128
"""AVX2 adds two neighbouring products in 16 bits, and 255 x 128 just fits. Holding every pair of
weights to this costs them about half a bit, and lets all processors give the same answer."""

NARROWEST = 0.25
"""A channel's least range, as a share of its tensor's mean range. One that the samples hardly
excited would otherwise be clipped by the first picture that does."""


class Grid(NamedTuple):
    """A byte b of channel c stands for (b - zero[c]) * step[c]."""

    step: Array
    zero: Array


@dataclass(frozen=True, eq=False)
class QuantisedGraph:
    """A network in 8 bits.

    Attributes
    ----------
    graph
        Its convolutions and dense layers have int8 weights. All else is small, and float.
    grids
        Of each tensor.
    weight_steps
        For the tensor of each int8 layer, what a weight of 1 times a byte of 1 adds to each output
        channel.
    """

    graph: Graph
    grids: list[Grid]
    weight_steps: dict[int, Array]


def quantise(graph: Graph, ranges: Array) -> QuantisedGraph:
    """Round a float network to 8 bits.

    Parameters
    ----------
    graph
        The network.
    ranges
        From `measure_ranges`.

    Raises
    ------
    UnsupportedGraphError
        If it is empty, has values that are not finite, has sums that could overflow 32 bits, or
        pads the picture with a value beyond 0 to 255.
    ValueError
        If the ranges are another network's.
    """
    if ranges.shape != (3, sum(graph.channels)):
        raise ValueError("the ranges were measured on another network")
    if not graph.layers or not np.isfinite(ranges).all():
        raise UnsupportedGraphError("the network is empty, or its values are not finite")
    pads_picture = any(layer.source == PICTURE and layer.padding for layer in graph.layers)
    if pads_picture and np.any(np.clip(graph.mean, 0, TOP) != graph.mean):
        raise UnsupportedGraphError("the picture is padded with a value that no pixel can have")
    lows, means, highs = (np.split(row, np.cumsum(graph.channels)[:-1]) for row in ranges)
    grids = [picture_grid(graph), *map(_grid, lows[1:], highs[1:])]
    layers, weight_steps = [], {}
    for tensor, layer in enumerate(graph.layers, 1):
        if isinstance(layer, Convolution):
            layer, weight_steps[tensor] = _rounded(layer, grids[layer.source], means[layer.source])
        layers.append(layer)
    return QuantisedGraph(graph.with_layers(layers), grids, weight_steps)


def dequantise(quantised: QuantisedGraph) -> Graph:
    """The float network that the bytes stand for, from which training can go on."""
    layers = []
    for tensor, layer in enumerate(quantised.graph.layers, 1):
        if isinstance(layer, Convolution):
            steps = quantised.weight_steps[tensor][:, None] / quantised.grids[layer.source].step
            weights = np.ascontiguousarray(layer.weights * steps[:, :, None, None])
            layer = replace(layer, weights=weights)
        layers.append(layer)
    return quantised.graph.with_layers(layers)


def picture_grid(graph: Graph) -> Grid:
    """Pixels are bytes already."""
    step, zero = (np.full(COLOURS, each, np.float32) for each in (1 / graph.deviation, graph.mean))
    return Grid(step, zero)


def _grid(low: Array, high: Array) -> Grid:
    """Zero lies on the grid, so that padding and ReLU are exact."""
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    span = high - low
    step = np.maximum(span, NARROWEST * span.mean() or 1) / TOP
    share_below_zero = -low / np.where(span > 0, span, 1)
    return Grid(step.astype(np.float32), np.rint(TOP * share_below_zero).astype(np.float32))


def _rounded(layer: Convolution, source: Grid, mean: Array) -> tuple[Convolution, Array]:
    exact = np.multiply(layer.weights.transpose(0, 2, 3, 1), source.step, dtype="f4", order="C")
    outputs, height = exact.shape[:2]
    # Pairs are neighbours in memory: a picture's run on from one pixel into the next.
    reads_picture = layer.source == PICTURE
    runs = exact.reshape(outputs, height, 1, -1) if reads_picture else exact
    pairs = runs[..., :-1:2] + runs[..., 1::2]
    # The sum of a pair is whole once rounded, so it may first pass its bound by less than 1.
    rounding, error = (_diffused, 1.0) if reads_picture else (np.rint, 0.5)
    largest, largest_pair = LARGEST_WEIGHT + 0.5 - error, LARGEST_PAIR + 0.5 - 2 * error
    steps = np.maximum(_peak(exact) / largest, _peak(pairs) / largest_pair)
    steps = np.where(steps > 0, steps, 1).astype(np.float32)
    exact /= steps[:, None, None, None]
    whole = rounding(exact)
    if not TOP * np.abs(whole).sum(axis=(1, 2, 3)).max() < 2**31:
        raise UnsupportedGraphError("a layer's sums could overflow 32 bits")
    # Rounding errors shift the mean of each output; Nagel et al. (2019) call this bias correction.
    shift = steps * ((exact - whole).sum(axis=(1, 2)) @ (mean / source.step))
    weights = whole.astype(np.int8).transpose(0, 3, 1, 2)
    return replace(layer, weights=weights, bias=(layer.bias + shift).astype(np.float32)), steps


def _diffused(weights: Array) -> Array:
    """Round each weight with the error of the one before, colour by colour.

    Neighbouring pixels are alike, so errors that cancel do no harm, however dark the picture is.
    """
    by_colour = weights.transpose(0, 3, 1, 2)
    totals = np.rint(by_colour.reshape(len(weights), -1).cumsum(axis=1, dtype=np.float64))
    return np.diff(totals, prepend=0).reshape(by_colour.shape).transpose(0, 2, 3, 1)


def _peak(weights: Array) -> Array:
    return np.abs(weights).max(axis=(1, 2, 3), initial=0)
