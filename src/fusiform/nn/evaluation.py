"""A float graph run in plain NumPy: slow, and the definition of what each layer means."""

from functools import reduce

import numpy as np

from fusiform.nn.graph import Array, Convolution, Depthwise, Graph, Layer, MaxPool, Size


def evaluate(graph: Graph, picture: Array) -> list[Array]:
    """Every tensor of a graph, as float32 (height, width, channels). The last is the output.

    Parameters
    ----------
    graph
        The network.
    picture
        RGB from 0 to 255, (height, width, 3).

    Raises
    ------
    ValueError
        If the network cannot take a picture of that size.
    """
    sizes = graph.sizes(picture.shape[:2])
    tensors = [((picture.astype(np.float32) - graph.mean) / graph.deviation).astype(np.float32)]
    for layer, size in zip(graph.layers, sizes[1:], strict=True):
        values = _operate(layer, _taps(layer, tensors[layer.source], size))
        if layer.residual is not None:
            values = values + tensors[layer.residual]
        values = np.maximum(values, 0) + np.minimum(values, 0) * layer.slopes
        tensors.append(values.astype(np.float32, copy=False))
    return tensors


def _taps(layer: Layer, source: Array, size: Size) -> list[Array]:
    """For each place in the window, what every output pixel sees there."""
    padded = np.pad(source, [(layer.padding,) * 2] * 2 + [(0, 0)])
    return [
        padded[y :: layer.stride, x :: layer.stride][: size[0], : size[1]]
        for y, x in np.ndindex(layer.window)
    ]


def _operate(layer: Layer, taps: list[Array]) -> Array:
    if isinstance(layer, Convolution):
        patches = np.stack(taps, axis=-1)
        weights = layer.weights.reshape(len(layer.weights), -1)
        sums = patches.reshape(-1, weights.shape[1]) @ weights.T
        return sums.reshape(*patches.shape[:2], -1) + layer.bias
    if isinstance(layer, Depthwise):
        filters = np.ascontiguousarray(layer.weights.reshape(len(layer.weights), -1).T)
        return reduce(np.add, map(np.multiply, taps, filters)) + layer.bias
    if isinstance(layer, MaxPool):
        return reduce(np.maximum, taps)
    return reduce(np.add, taps) / len(taps)
