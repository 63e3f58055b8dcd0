"""What the encoder learns from: faces that are drawn afresh, with the teacher's answers.

None is shown twice. The pupil's last layer would learn them by heart, which teaches it nothing.
"""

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
    """An endless iterator of batches.

    The teacher sees the second half of each batch in a mirror. The pupil cannot tell which half a
    face is in, so it learns the mean of the two answers, which is better than either. Hints are
    for the first half only. The pupil may see the middle half covered or degraded.
    """

    @torch.no_grad()
    def __init__(self, maker: CompositeMaker, teacher: Teacher, batch: int) -> None:
        self._maker, self._teacher, self._batch = maker, teacher, batch
        samples = torch.cat([maker.make(batch).pictures for _ in range(0, SAMPLES, batch)])
        maps = teacher(samples)[1]
        self._hints = [Hint(own, width) for own, width in zip(maps, HINT_WIDTHS, strict=True)]

    @torch.no_grad()
    def __next__(self) -> Lesson:
        pictures, landmarks = self._maker.make(self._batch)
        signatures, hints = self._answers(pictures)
        middle = slice(self._batch // 4, 3 * self._batch // 4)
        pictures[middle] = self._spoilt(Composites(pictures[middle], landmarks[middle]))
        return Lesson(pictures, signatures, hints)

    @torch.compile(dynamic=False)
    def _answers(self, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:
        plain, mirrored = pictures.chunk(2)
        signatures, maps = self._teacher(torch.cat([plain, mirrored.flip(-1)]))
        hints = [hint(own[: len(plain)]) for hint, own in zip(self._hints, maps, strict=True)]
        return signatures, hints

    def _spoilt(self, faces: Composites) -> Tensor:
        count, landmarks = len(faces.pictures), torch.view_as_real(faces.landmarks)
        to_face, dice = self._maker.from_crop.repeat(count, 1, 1), torch.rand(count, Dice.COUNT)
        covered = occlude(faces.pictures, to_face, *pixel_grid(arcface.SIDE), landmarks, dice)
        return degrade(covered, arcface.ALIGNMENT[1].real.item())
