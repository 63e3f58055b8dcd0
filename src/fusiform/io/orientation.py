"""Between a photo as stored and as displayed, by its EXIF orientation."""

import cv2
import numpy as np
from numpy.typing import NDArray

Area = tuple[float, float, float, float]
"""A box's centre, width and height, as shares of the picture."""

# To display a stored picture: whether to swap its axes, and then to reverse x and y.
_STEPS = {
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def _steps(orientation: int) -> tuple[bool, bool, bool]:
    return _STEPS.get(orientation, (False, False, False))


def swaps_axes(orientation: int) -> bool:
    """Return whether `orientation` exchanges width and height."""
    return _steps(orientation)[0]


def mirrored(orientation: int, *, across: bool) -> int:
    """Return `orientation` followed by a flip: of left and right if `across`, else up and down."""
    swap, flip_x, flip_y = _steps(orientation)
    wanted = swap, flip_x != across, flip_y == across
    return next(own for own in range(1, 9) if _steps(own) == wanted)


def upright(pixels: NDArray[np.uint8], orientation: int) -> NDArray[np.uint8]:
    """Return stored `pixels` as they are displayed under `orientation`."""
    swap, flip_x, flip_y = _steps(orientation)
    turned = cv2.transpose(pixels) if swap else pixels
    if flip_x or flip_y:
        turned = cv2.flip(turned, -1 if flip_x and flip_y else int(flip_x))
    return np.asarray(turned, np.uint8)


def as_displayed(area: Area, orientation: int) -> Area:
    """Return where a stored `area` is displayed under `orientation`."""
    swap, flip_x, flip_y = _steps(orientation)
    x, y, width, height = (area[1], area[0], area[3], area[2]) if swap else area
    return 1 - x if flip_x else x, 1 - y if flip_y else y, width, height


def as_stored(area: Area, orientation: int) -> Area:
    """Return where an `area` displayed under `orientation` is stored."""
    # Only the two quarter turns are not their own inverses.
    return as_displayed(area, {6: 8, 8: 6}.get(orientation, orientation))


def area_of(box: tuple[int, int, int, int], width: int, height: int) -> Area:
    """Return a `box` of left, top, width and height, in a picture of `width` and `height`."""
    x, y, across, down = box
    return (x + across / 2) / width, (y + down / 2) / height, across / width, down / height


def overlap(first: Area, second: Area) -> float:
    """Return the intersection over union of the areas `first` and `second`."""
    common = 1.0
    for axis in (0, 1):
        sides = first[axis + 2], second[axis + 2]
        common *= max(min(*sides, sum(sides) / 2 - abs(first[axis] - second[axis])), 0)
    return common / max(first[2] * first[3] + second[2] * second[3] - common, 1e-12)
