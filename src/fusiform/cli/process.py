"""Settings of the whole process: the command line owns its process, and the library does not."""

import atexit
import gc
import inspect
import sys
import traceback
import warnings

from PIL import Image

from fusiform.io.limits import MAX_PIXELS


def configure() -> None:
    """Suit the interpreter, the allocator and Pillow to running one command."""
    # File names need not be valid in the terminal's encoding.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Pillow's own limit would refuse the 200 megapixels of some phones.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    # Pillow warns of oversized photos and odd metadata; `photos.read` deals with both.
    warnings.filterwarnings("ignore", module="PIL")
    # Importing and exiting each walk millions of objects that are never garbage: a sixth of a
    # short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # glibc keeps freed memory only up to twice the largest block that it has unmapped. Left low,
    # that has each large photo fault its buffers in afresh, which is a third of its time.
    bytes(30 * 2**20)
    if _NoBlasProbe not in sys.meta_path:
        sys.meta_path.insert(0, _NoBlasProbe)


class _NoBlasProbe:
    """Numba imports SciPy's linear algebra just to learn that it is there: a sixth of a `verify`.

    Only its `np.convolve` depends on the answer, and no kernel of ours uses that. So that one
    import is refused, and every other goes ahead.
    """

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        if name == "scipy.linalg" and any(
            frame.f_globals.get("__name__") == "numba.np.arraymath"
            for frame, _ in traceback.walk_stack(inspect.currentframe())
        ):
            raise ImportError(name)
