"""What the encoder learns from: faces with the teacher's answers, each kept for a few showings.

Drawing a face and asking the teacher costs more than learning from it does.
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
from training.transforms import Dice, chance, inverse, jitter, pixel_grid, uniform, warp

SHOWINGS = 3
"""How often a lesson is drawn, on average, before it is replaced."""
KEPT = 1400
"""Batches of lessons, so that the showings of one lie far apart."""
HINT_WIDTHS = (96, 256)
"""How many principal components of the teacher's feature maps are kept."""
SAMPLES = 512
UNSPOILT = 0.3


class Lessons(NamedTuple):
    clean: Tensor
    """Bytes, channels last: what the teacher saw."""
    harder: Tensor
    """The same face, shaken and usually covered or degraded."""
    signature: Tensor
    early_hint: Tensor
    late_hint: Tensor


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


class LessonPool:
    """Recent lessons, of which `draw` gives `count` at random."""

    def __init__(self, maker: CompositeMaker, count: int) -> None:
        self._maker, self._count, self._fresh = maker, count, -(-count // SHOWINGS)
        rounds = range(-(-SAMPLES // self._fresh))
        samples = torch.cat([maker.make(self._fresh).pictures for _ in rounds])
        self.teacher = Teacher(samples[: SAMPLES // 4])
        maps = self.teacher(samples)[1]
        self._hints = [Hint(own, width) for own, width in zip(maps, HINT_WIDTHS, strict=True)]
        self._batches = [self._make() for _ in rounds]
        self._thread = ThreadPoolExecutor(1, "lessons", torch.set_default_device, (samples.device,))
        self._next = self._thread.submit(self._make)

    def renew(self) -> None:
        """Replace the oldest lessons with those that another thread has made meanwhile."""
        self._batches = [*self._batches[1 - KEPT :], self._next.result()]
        self._next = self._thread.submit(self._make)

    def draw(self) -> Lessons:
        batches = torch.randint(len(self._batches), (self._count,)).tolist()
        rows = torch.randint(self._fresh, (self._count,)).tolist()
        chosen = [(self._batches[batch], row) for batch, row in zip(batches, rows, strict=True)]
        fields = zip(*([field[row] for field in batch] for batch, row in chosen), strict=True)
        return Lessons(*map(torch.stack, fields))

    @torch.no_grad()
    def _make(self) -> Lessons:
        faces = self._maker.make(self._fresh)
        signatures, maps = self.teacher(faces.pictures)
        hints = (hint(own) for hint, own in zip(self._hints, maps, strict=True))
        return Lessons(_bytes(faces.pictures), _bytes(self._harder(faces)), signatures, *hints)

    def _harder(self, faces: Composites) -> Tensor:
        count, from_crop = len(faces.pictures), self._maker.from_crop
        spread = uniform(0, 0.025, count)
        to_face = jitter(spread, 1.3 * spread) @ from_crop
        shaken = warp(faces.pictures, inverse(from_crop) @ to_face, arcface.SIDE)
        landmarks, dice = torch.view_as_real(faces.landmarks), torch.rand(count, Dice.COUNT)
        covered = occlude(shaken, to_face, *pixel_grid(arcface.SIDE), landmarks, dice)
        degraded = degrade(covered, arcface.ALIGNMENT[1].real.item())
        return torch.where(chance(UNSPOILT, count, 1, 1, 1), shaken, degraded)


def _bytes(pictures: Tensor) -> Tensor:
    return (255 * pictures).round().byte().permute(0, 2, 3, 1).contiguous()
