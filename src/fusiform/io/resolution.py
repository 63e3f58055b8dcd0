"""How small a face to look for, and so how many of a photo's pixels to decode."""

import math
from typing import NamedTuple

SMALLEST_MIN_FACE = 20
ENCODING_PIXELS = 48
"""A face is encoded from at least this many pixels across, if the photo has them."""


class Resolution(NamedTuple):
    """A finder's reach. By default it looks for faces as wide as the greatest of three limits."""

    pixels: int
    """The first limit. The narrowest face must also keep this many pixels when decoded."""
    share_of_longer_side: float = 0
    share_of_mean_side: float = 0
    """Of the square root of the area, which a panorama's length hardly raises."""

    def min_face(self, width: int, height: int) -> float:
        """Return the narrowest face to look for by default in a photo of this size."""
        return max(
            self.pixels,
            self.share_of_longer_side * max(width, height),
            self.share_of_mean_side * math.sqrt(width * height),
        )


FINE = Resolution(SMALLEST_MIN_FACE, share_of_mean_side=0.015)
COARSE = Resolution(ENCODING_PIXELS, share_of_longer_side=0.025)


def reduction_for(face_width: float, pixels: float) -> int:
    """Return the greatest power of two by which a face can shrink and keep so many pixels."""
    return 2 ** max(int(math.log2(face_width / pixels)), 0)
