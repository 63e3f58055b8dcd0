"""Array types and small vector helpers that every layer shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Points = NDArray[np.complexfloating[Any, Any]]
"""Positions as x + iy, with y growing downwards."""


def unit(vectors: Floats) -> Floats:
    """Return `vectors` with the last axis scaled to length one. Zero vectors stay zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, 1e-12)


def cosines(first: Floats, second: Floats) -> Floats:
    """Return the cosines between the unit vectors `first` and `second`, row by row.

    Taken from their difference, it keeps apart those that nearly coincide.
    """
    difference = np.subtract(first, second, dtype=np.float64)
    return 1 - np.vecdot(difference, difference) / 2


def best_cut(higher: Floats, lower: Floats) -> float:
    """Return the threshold that best parts `higher` from `lower` scores, counting both equally."""
    order = np.sort(np.concatenate([higher, lower]))
    cuts = (order[:-1] + order[1:]) / 2
    high, low = (np.sort(own).searchsorted(cuts) / len(own) for own in (higher, lower))
    return float(cuts[np.argmax(low - high)])


def logistic(logits: Floats) -> Floats:
    """Return SciPy's `expit` of `logits`, without the import that would slow every command."""
    return 0.5 + 0.5 * np.tanh(logits / 2)
