"""Every training photo in the device's memory, at every halving, ready to be sampled anywhere."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from training.corpus import Example, read_shard
from training.landmarks import alignments_of
from training.transforms import apply_to_grid, stretch

LEVELS = 5
MOST_FACES = 32
NARROWEST = 14
"""A face of fewer pixels is a smudge that only its surroundings make a face."""


class Lookup(NamedTuple):
    """Where a batch of pictures comes from: one level of one photo each."""

    start: Tensor
    size: Tensor
    to_level: Tensor


class Atlas:
    def __init__(self, shards: Iterable[Path]) -> None:
        examples: list[Example] = []
        blocks, sizes = [], []
        with ThreadPoolExecutor() as pool:
            for shard in shards:
                own = [one for one in read_shard(shard) if len(one.sure) <= MOST_FACES]
                pyramids = list(pool.map(_pyramid, own))
                examples += own
                sizes += [[level.shape[1::-1] for level in levels] for levels in pyramids]
                flat = np.concatenate([level.ravel() for levels in pyramids for level in levels])
                blocks.append(torch.as_tensor(flat.view(np.int32)))
        self.pixels = _joined(blocks)
        """Red, green and blue in the three low bytes."""
        self.sizes = torch.tensor(np.array(sizes))
        areas = self.sizes.prod(-1)
        self.starts = areas.flatten().cumsum(0).view_as(areas) - areas
        self.kinds = torch.tensor([int(example.kind) for example in examples])

        landmarks = np.zeros((len(examples), MOST_FACES, 5), np.complex64)
        present, sure = np.zeros((2, len(examples), MOST_FACES), bool)
        for row, example in enumerate(examples):
            faces = row, slice(len(example.sure))
            landmarks[faces], present[faces], sure[faces] = example.landmarks, True, example.sure
        self.landmarks, self.present, self.sure = map(torch.as_tensor, (landmarks, present, sure))
        self.centres, self.axes = alignments_of(self.landmarks)
        self.sure &= self.axes.abs() >= NARROWEST

    def lookup(self, photos: Tensor, to_photo: Tensor) -> Lookup:
        """`to_photo` takes a picture's pixels to its photo's. Steps stay under 1.5 pixels."""
        step = to_photo[:, :2, 0].norm(dim=-1)
        level = (step / 0.75).log2().floor().clamp(0, LEVELS - 1).long()
        size = self.sizes[photos, level]
        shrink = stretch(*(size / self.sizes[photos, 0]).unbind(-1))
        return Lookup(self.starts[photos, level], size, shrink @ to_photo)


def sample(pixels: Tensor, lookup: Lookup, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Bilinear colours from 0 to 1, and how far inside its photo each point is, in its sides."""
    x, y = apply_to_grid(lookup.to_level, x, y)
    start = lookup.start.view(-1, 1, 1, 1)
    width, height = lookup.size.view(-1, 2, 1, 1, 1).unbind(1)
    depth = torch.minimum(
        torch.minimum(x, width - x) / width, torch.minimum(y, height - y) / height
    )
    left, top = (x - 0.5).floor(), (y - 0.5).floor()
    shifts = 8 * torch.arange(3, dtype=torch.int32, device=x.device).view(1, 3, 1, 1)

    def at(right: int, down: int) -> Tensor:
        column = torch.minimum((left.long() + right).clamp(min=0), width - 1)
        row = torch.minimum((top.long() + down).clamp(min=0), height - 1)
        return ((pixels[start + row * width + column] >> shifts) & 255).float()

    upper, lower = (at(0, down).lerp(at(1, down), x - 0.5 - left) for down in (0, 1))
    return upper.lerp(lower, y - 0.5 - top) / 255, depth


def _joined(blocks: list[Tensor]) -> Tensor:
    """`torch.cat`, but letting go of each block once it is copied: there are gigabytes."""
    whole = torch.empty(sum(map(len, blocks)), dtype=torch.int32)
    for part in whole.split([len(block) for block in blocks]):
        part.copy_(blocks.pop(0))
    return whole


def _pyramid(example: Example) -> list[NDArray[np.uint8]]:
    bgr = cv2.imdecode(np.frombuffer(example.webp, np.uint8), cv2.IMREAD_COLOR)
    levels = [cv2.cvtColor(bgr, cv2.COLOR_BGR2RGBA)]
    while len(levels) < LEVELS:
        half = [max(side // 2, 1) for side in levels[-1].shape[1::-1]]
        levels.append(cv2.resize(levels[-1], half, interpolation=cv2.INTER_AREA))
    return levels
