"""Shortening the start of commands that take only a second or two."""

import sys
from importlib import import_module

_BLAS = "scipy.linalg.cython_blas"


def load_numba_without_blas() -> None:
    """Numba imports SciPy's linear algebra just to learn that it is there, in a fifth of a second.

    Only its `np.convolve` depends on the answer, and no kernel of ours uses that.
    """
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
