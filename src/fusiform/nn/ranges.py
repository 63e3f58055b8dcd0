"""The values that each channel of each tensor takes, measured on sample pictures."""

from collections.abc import Iterable

import numpy as np

from fusiform.nn.evaluation import evaluate
from fusiform.nn.graph import Array, Graph


def measure_ranges(graph: Graph, pictures: Iterable[Array]) -> Array:
    """Summarise a network's activations, which is all that quantising needs of the pictures.

    Args:
        graph: The network.
        pictures: RGB from 0 to 255, each (height, width, 3). A few hundred, as varied as those
            to come: values beyond their range will be clipped.

    Returns:
        (3, sum(graph.channels)): the least, mean and greatest value of every channel, tensor
        after tensor.

    Raises:
        ValueError: There are no pictures, or the network cannot take one of them.
    """
    summaries = [
        np.hstack([_summary(tensor) for tensor in evaluate(graph, picture)]) for picture in pictures
    ]
    if not summaries:
        raise ValueError("measuring ranges needs at least one picture")
    lows, means, highs = np.stack(summaries, axis=1)
    return np.stack([lows.min(axis=0), means.mean(axis=0), highs.max(axis=0)])


def _summary(tensor: Array) -> Array:
    pixels = tensor.reshape(-1, tensor.shape[-1])
    return np.stack([pixels.min(axis=0), pixels.mean(axis=0), pixels.max(axis=0)])
