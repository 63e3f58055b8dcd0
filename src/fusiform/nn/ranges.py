"""The values that each channel of each tensor takes, measured on sample pictures."""

from collections.abc import Iterable

import numpy as np

from fusiform.nn.evaluation import evaluate
from fusiform.nn.graph import Array, Graph


def measure_ranges(graph: Graph, pictures: Iterable[Array], *, clipped: float = 0) -> Array:
    """Summarise a network's activations, which is all that quantising needs of the pictures.

    Parameters
    ----------
    graph
        The network.
    pictures
        RGB from 0 to 255, each (height, width, 3). A few hundred, as varied as those to come:
        values beyond their range will be clipped.
    clipped
        Roughly the share of values to leave beyond each end of a channel's range. A few in a
        million buy finer steps in large feature maps, whose extremes lie far out.

    Returns
    -------
    ndarray
        (3, sum(graph.channels)): the least, mean and greatest value of every channel, tensor after
        tensor.

    Raises
    ------
    ValueError
        If there are no pictures, or the network cannot take one of them.
    """
    summaries = [np.hstack([*map(_summary, evaluate(graph, picture))]) for picture in pictures]
    if not summaries:
        raise ValueError("measuring ranges needs at least one picture")
    lows, means, highs, counts = np.stack(summaries, axis=1)
    # So few values are clipped that each is taken to be the extreme of a picture of its own.
    passed = np.minimum(clipped * counts.sum(axis=0), len(summaries) // 2).astype(np.intp)
    channels = np.arange(len(passed))
    low = np.sort(lows, axis=0)[passed, channels]
    high = np.sort(highs, axis=0)[-1 - passed, channels]
    return np.stack([low, means.mean(axis=0), high])


def _summary(tensor: Array) -> Array:
    pixels = tensor.reshape(-1, tensor.shape[-1])
    count = np.full_like(pixels[0], len(pixels))
    return np.stack([pixels.min(axis=0), pixels.mean(axis=0), pixels.max(axis=0), count])
