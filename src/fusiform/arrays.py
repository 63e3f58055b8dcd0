"""Array types, the kernel decorator and small vector helpers that every layer shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Points = NDArray[np.complexfloating[Any, Any]]
"""Positions as x + iy, with y growing downwards."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile with Numba: cached on disk, free to vectorise, and run without the GIL."""
    options = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
    return cast(_Function, numba.njit(**options)(function))


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length one. Zero vectors stay zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, 1e-12)


def cosines(first: Floats, second: Floats) -> Floats:
    """Of unit vectors. Taken from their difference, it keeps apart those that nearly coincide."""
    difference = np.subtract(first, second, dtype=np.float64)
    return 1 - np.vecdot(difference, difference) / 2


def logistic(logits: Floats) -> Floats:
    """SciPy's `expit`, without the import that would slow every command's start."""
    return 0.5 + 0.5 * np.tanh(logits / 2)
