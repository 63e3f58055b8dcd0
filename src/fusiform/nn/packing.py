"""Each layer's weights and constants, laid out in the order in which its kernel reads them."""

from dataclasses import dataclass

import numpy as np

from fusiform.nn.graph import COLOURS, PICTURE, Array, Convolution, Depthwise, Graph, Layer, MaxPool
from fusiform.nn.instruction_sets import LANES, InstructionSet
from fusiform.nn.quantisation import Grid, QuantisedGraph
from fusiform.nn.tables import GROUP, ROUNDER, Constant, Kernel

CACHE_LINE = 64


@dataclass(frozen=True, eq=False)
class PackedLayer:
    """`weights` has a row for each block of channels, and `constants` for each vector."""

    kernel: Kernel
    weights: Array
    constants: Array


@dataclass(frozen=True, eq=False)
class PackedGraph:
    """All of a network that does not depend on the size of the picture.

    Attributes
    ----------
    graph
        The layers.
    block
        Channels in a tile.
    layers
        For each of the graph's.
    blanks
        For each tensor, a pixel that stands for zero, as it is stored: in bytes or floats, and in
        whole blocks.
    """

    graph: Graph
    block: int
    layers: list[PackedLayer]
    blanks: list[Array]


def pack(network: QuantisedGraph, instructions: InstructionSet) -> PackedGraph:
    """Lay a network out for the kernels of one instruction set."""
    graph, block = network.graph, instructions.block
    grids, blanks = [], []
    for tensor, grid in enumerate(network.grids):
        floats = stays_float(graph, tensor)
        grids.append(Grid(np.ones_like(grid.step), np.zeros_like(grid.zero)) if floats else grid)
        # A picture's mean may lie between two levels. Its padding is then half a level out.
        blank = np.rint(grids[-1].zero).clip(0, 255).astype(np.float32 if floats else np.uint8)
        blanks.append(blank if tensor == PICTURE else _filled(blank, block, axis=0))
    layers = []
    for tensor, layer in enumerate(graph.layers, 1):
        source = grids[layer.source]
        if isinstance(layer, Convolution):
            operation = _convolution(layer, network.weight_steps[tensor], source, instructions)
        else:
            operation = _filter(layer, source, stays_float(graph, layer.source), block)
        residual = None if layer.residual is None else grids[layer.residual]
        constants = _constants(operation, layer, residual, grids[tensor], block)
        layers.append(PackedLayer(operation.kernel, aligned(operation.weights), aligned(constants)))
    return PackedGraph(graph, block, layers, blanks)


def stays_float(graph: Graph, tensor: int) -> bool:
    """Depthwise layers work in floats, so what only they read is not rounded. Nor is the output."""
    readers = (layer for layer in graph.layers if tensor in layer.inputs)
    return all(isinstance(layer, Depthwise) and layer.residual != tensor for layer in readers)


def aligned(array: Array) -> Array:
    """A contiguous copy that starts on a cache line."""
    copy = aligned_bytes(array.nbytes).view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def aligned_bytes(count: int) -> Array:
    """Zeros that start on a cache line."""
    memory = np.zeros(count + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:count]


def round_up(number: int, multiple: int) -> int:
    return number + -number % multiple


@dataclass(frozen=True, eq=False)
class _Operation:
    """Each channel's result is gain * (start + the kernel's sum) + bias."""

    kernel: Kernel
    weights: Array
    gain: Array | float
    bias: Array
    start: Array | int = 0


def _convolution(
    layer: Convolution, steps: Array, source: Grid, instructions: InstructionSet
) -> _Operation:
    block = instructions.block
    weights = np.ascontiguousarray(layer.weights.transpose(0, 2, 3, 1), np.int8)
    outputs, height = weights.shape[:2]
    bias = layer.bias.astype(np.float64)
    if source.zero.any():
        totals = weights.sum(axis=(1, 2), dtype=np.int32)
        bias -= steps * np.einsum("oi,i->o", totals, source.zero.astype(np.float64))
    start = instructions.offset and instructions.offset * weights.sum((1, 2, 3), np.int32)

    stored = _filled(weights, COLOURS if layer.source == PICTURE else block, axis=3)
    rows = _filled(stored.reshape(outputs, height, -1), GROUP, axis=2)
    groups = _filled(rows, block, axis=0).view(np.int32)
    blocks = groups.reshape(len(groups) // block, block, -1).transpose(0, 2, 1)
    return _Operation(Kernel.CONVOLVE, blocks, steps, bias, start)


def _filter(layer: Layer, source: Grid, reads_floats: bool, block: int) -> _Operation:
    """An average is a depthwise layer with equal weights, and a sum is an average of one pixel."""
    channels, taps = len(source.step), layer.window[0] * layer.window[1]
    if isinstance(layer, Depthwise):
        weights, bias = layer.weights.reshape(channels, taps), layer.bias
    else:
        weights, bias = np.full((channels, taps), 1 / taps), np.zeros(channels)
    weights = weights.astype(np.float32)
    blocks = _filled(weights, block, axis=0).reshape(-1, block, taps).transpose(0, 2, 1)
    if isinstance(layer, MaxPool):
        return _Operation(Kernel.MAXIMISE, blocks, source.step, -source.step * source.zero)
    kernel = Kernel.FILTER_FLOATS if reads_floats else Kernel.FILTER_BYTES
    bias = bias - source.step * source.zero * weights.sum(axis=1)
    return _Operation(kernel, blocks, source.step, bias)


def _constants(
    operation: _Operation, layer: Layer, residual: Grid | None, target: Grid, block: int
) -> Array:
    """A PReLU commutes with positive factors, so the target's step is divided out before it."""
    constants = np.zeros((len(Constant), len(target.step)), np.float32)
    bias = operation.bias
    if residual:
        constants[Constant.RESIDUAL_GAIN] = residual.step / target.step
        bias = bias - residual.step * residual.zero
    constants.view(np.int32)[Constant.START] = operation.start
    constants[Constant.GAIN] = operation.gain / target.step
    constants[Constant.BIAS] = bias / target.step
    constants[Constant.SLOPE] = layer.slopes
    constants[Constant.ROUNDED_ZERO] = ROUNDER + target.zero
    return _filled(constants, block, axis=1).reshape(len(Constant), -1, LANES).transpose(1, 0, 2)


def _filled(array: Array, multiple: int, axis: int) -> Array:
    """With zeros added, to make that axis a multiple."""
    shape = list(array.shape)
    shape[axis] = -shape[axis] % multiple
    return np.concatenate([array, np.zeros(shape, array.dtype)], axis) if shape[axis] else array
