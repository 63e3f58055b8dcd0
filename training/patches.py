"""Pieces of photos pasted over one another."""

from typing import NamedTuple

import torch
from torch import Tensor

from training.atlas import Atlas, Lookup, sample
from training.occlusion import occlude, squircle
from training.transforms import apply_to_grid


class Patch(NamedTuple):
    """One piece for each picture of a batch. Its own coordinates are a face's, if it shows one."""

    photos: Tensor
    to_photo: Tensor
    from_canvas: Tensor
    gain: Tensor
    """For red, green and blue."""
    outline: Tensor | None = None
    """From `outline`. With none, the whole photo shows."""
    landmarks: Tensor | None = None
    occlusion: Tensor | None = None
    """With the landmarks, the random numbers that `occlude` takes."""

    def rows(self, index: Tensor) -> "Patch":
        return Patch(*(field if field is None else field[index] for field in self))

    def assign(self, rows: slice, other: "Patch") -> None:
        for field, new in zip(self, other, strict=True):
            if field is not None:
                field[rows] = new


def outline(
    count: int,
    *,
    y: Tensor | float = 0,
    across: Tensor | float = 1e4,
    down: Tensor | float = 1e4,
    squareness: Tensor | float = 0,
    feather: Tensor | float = 1e-3,
    opacity: Tensor | float = 1,
) -> Tensor:
    """A squircle's height and radii. `feather` is a share of those, or of the photo's sides."""
    zeros = torch.zeros(count)
    return torch.stack([zeros + own for own in (y, across, down, squareness, feather, opacity)], -1)


def paste(canvas: Tensor, atlas: Atlas, patch: Patch, view: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """`view` takes the picture's pixels, which lie at `x` and `y`, to the canvas."""
    to_patch = patch.from_canvas @ view
    lookup = atlas.lookup(patch.photos, patch.to_photo @ to_patch)
    # Three kernels, as a processor cannot vectorise the arithmetic of one that also gathers.
    colours, depth = _sampled(atlas.pixels, lookup, x, y, patch.gain)
    if patch.occlusion is not None:
        colours = occlude(colours, to_patch, x, y, patch.landmarks, patch.occlusion)
    return _blended(canvas, colours, depth, to_patch, x, y, patch.outline)


@torch.compile(dynamic=False)
def _sampled(
    pixels: Tensor, lookup: Lookup, x: Tensor, y: Tensor, gain: Tensor
) -> tuple[Tensor, Tensor]:
    colours, depth = sample(pixels, lookup, x, y)
    return (colours * gain[..., None, None]).clamp(max=1), depth


@torch.compile(dynamic=False)
def _blended(
    canvas: Tensor,
    colours: Tensor,
    depth: Tensor,
    to_patch: Tensor,
    x: Tensor,
    y: Tensor,
    shape: Tensor | None,
) -> Tensor:
    if shape is None:
        return torch.where(depth > 0, colours, canvas)
    x, y = apply_to_grid(to_patch, x, y)
    middle, across, down, squareness, feather, opacity = shape[..., None, None].split(1, 1)
    margin = 1 - squircle(x / across, (y - middle) / down, squareness)
    alpha = (torch.minimum(margin, 3 * depth) / feather).clamp(0, 1)
    return canvas + opacity * alpha * (colours - canvas)
