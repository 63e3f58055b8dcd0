"""A picture and its halvings."""

import math

import cv2
import numpy as np

from fusiform.arrays import Bytes


def octaves(pixels: Bytes, shortest: int) -> list[Bytes]:
    """Return `pixels` and each halving of it whose sides are at least `shortest`.

    An odd last row or column is dropped, so that coordinates halve exactly.
    """
    levels = [pixels]
    while min(levels[-1].shape[:2]) >= 2 * shortest:
        height, width = (side // 2 for side in levels[-1].shape[:2])
        even = levels[-1][: 2 * height, : 2 * width]
        halved = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        levels.append(np.asarray(halved, np.uint8))
    return levels


def nearest_octave(shrink: float, count: int) -> int:
    """Return which of `count` octaves is nearest to being `shrink` times smaller than the first."""
    return min(max(int(math.log2(shrink) + 0.5), 0), count - 1)
