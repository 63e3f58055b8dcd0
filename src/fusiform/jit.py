"""The decorator of every Numba kernel. Importing it imports Numba, which is slow to start."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Return `function` compiled: cached on disk, free to vectorise, and run without the GIL."""
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    # With a read-only install and no home folder, as in many containers, there is nowhere to cache.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(_Function, compiled)
