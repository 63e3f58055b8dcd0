"""COCO's annotations of people, in YOLO's text format, as a check on YuNet's labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

VISIBLE = 2


@dataclass(frozen=True, eq=False)
class People:
    boxes: NDArray[np.float64]
    """Each person's centre and size, in pixels."""
    heads: NDArray[np.complex128]
    """The nose, eyes and ears of those who have keypoints; NaN where one cannot be seen."""

    @classmethod
    def of(cls, photo: Path, width: int, height: int) -> Self:
        """The photo lies in `images/`, beside `boxes/` and `keypoints/`."""
        boxes, keypoints = (
            _table(photo.parents[1] / folder / f"{photo.stem}.txt", columns)
            for folder, columns in [("boxes", 5), ("keypoints", 56)]
        )
        x, y, visibility = keypoints[:, 5:20].reshape(-1, 5, 3).transpose(2, 0, 1)
        heads = np.where(visibility == VISIBLE, x * width + 1j * y * height, np.nan)
        return cls(boxes[:, 1:] * [width, height, width, height], heads)

    def faces(self) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
        """The noses of those who show a nose and an eye, and roughly how wide their faces are."""
        shown = self.heads[np.isfinite(self.heads[:, 0]) & np.isfinite(self.heads[:, 1:3]).any(1)]
        reach = np.nan_to_num(abs(shown - shown[:, :1]))
        return shown[:, 0], np.maximum(3 * reach[:, 1:3].max(1), 1.2 * reach[:, 3:].max(1))

    def contain(self, points: NDArray[np.complex64]) -> NDArray[np.bool_]:
        x, y, width, height = self.boxes.T
        offsets = points[:, None] - (x + 1j * y)
        return ((abs(offsets.real) < width / 2) & (abs(offsets.imag) < height / 2)).any(1)


def _table(path: Path, columns: int) -> NDArray[np.float64]:
    return np.array(path.read_text().split() if path.exists() else [], float).reshape(-1, columns)
