"""Settings of the whole process: the command line owns its process, and the library does not."""

import atexit
import gc
import sys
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
