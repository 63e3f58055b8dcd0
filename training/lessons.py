"""What the encoder learns from: faces that are drawn afresh, with the teacher's answers.

None is shown twice. The pupil's last layer would learn them by heart, which teaches it nothing.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch
from torch import Tensor

from fusiform.geometry import arcface
from training.composites import CompositeMaker, Composites
from training.degradation import degrade
from training.occlusion import occlude
from training.teacher import Teacher
from training.transforms import Dice, pixel_grid

HINT_WIDTHS = (96, 256)
"""How many principal components of the teacher's feature maps are kept."""
SAMPLES = 512
SPOILT = 1 / 3
"""The share of faces that the pupil may see covered or degraded. The teacher sees all clean."""


class Lesson(NamedTuple):
    pictures: Tensor
    signatures: Tensor
    hints: list[Tensor]


class Hint:
    """The main principal components of a feature map's standardised channels."""

    def __init__(self, maps: Tensor, width: int) -> None:
        cells = maps.float().permute(0, 2, 3, 1)
        self._mean = cells.mean(0).to(maps.dtype)
        rows = (cells - self._mean).flatten(0, 2)
        deviation = rows.std(0) + 0.1 * rows.std(0).mean()
        variances, axes = torch.linalg.eigh((rows / deviation).T.cov())
        scale = deviation[:, None] * variances[-width:].mean().sqrt()
        self._axes = (axes[:, -width:] / scale).to(maps.dtype)

    def __call__(self, maps: Tensor) -> Tensor:
        return (maps.permute(0, 2, 3, 1) - self._mean) @ self._axes


class Lessons:
    """An endless iterator of batches. Another thread makes each while the last is learned."""

    def __init__(self, maker: CompositeMaker, batch: int) -> None:
        self._maker, self._batch = maker, batch
        samples = torch.cat([maker.make(batch).pictures for _ in range(0, SAMPLES, batch)])
        self.teacher = Teacher(samples[: SAMPLES // 4])
        maps = self.teacher(samples)[1]
        self._hints = [Hint(own, width) for own, width in zip(maps, HINT_WIDTHS, strict=True)]
        self._thread = ThreadPoolExecutor(1, "lessons", torch.set_default_device, (samples.device,))
        self._next = self._thread.submit(self._make)

    def __next__(self) -> Lesson:
        lesson, self._next = self._next.result(), self._thread.submit(self._make)
        return lesson

    @torch.no_grad()
    def _make(self) -> Lesson:
        pictures, landmarks = self._maker.make(self._batch)
        signatures, maps = self.teacher(pictures)
        count = round(SPOILT * self._batch)
        pictures[:count] = self._spoilt(Composites(pictures[:count], landmarks[:count]))
        hints = [hint(own) for hint, own in zip(self._hints, maps, strict=True)]
        return Lesson(pictures, signatures, hints)

    def _spoilt(self, faces: Composites) -> Tensor:
        count, landmarks = len(faces.pictures), torch.view_as_real(faces.landmarks)
        to_face, dice = self._maker.from_crop.repeat(count, 1, 1), torch.rand(count, Dice.COUNT)
        covered = occlude(faces.pictures, to_face, *pixel_grid(arcface.SIDE), landmarks, dice)
        return degrade(covered, arcface.ALIGNMENT[1].real.item())
