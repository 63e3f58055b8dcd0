"""The finder's training scenes: real photos at any angle, with a face or a decoy pasted on.

Decoys are pasted, tinted and masked just as faces are, so that a seam says nothing.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from training.atlas import Atlas
from training.corpus import Kind
from training.landmarks import TEMPLATE, alignments_of, moved
from training.patches import Patch, outline, paste
from training.transforms import (
    Dice,
    apply,
    chance,
    inverse,
    log_uniform,
    pixel_grid,
    similarity,
    stretch,
    uniform,
)

SIDE = 80
NARROWEST, WIDEST = 10, 28
"""The faces that the proposer answers for, in canvas pixels: an octave and some overlap."""
BACKDROPS = {
    Kind.TIGHT: 0.08,
    Kind.PORTRAIT: 0.12,
    Kind.RENDER: 0.01,
    Kind.SCENE: 0.54,
    Kind.EMPTY: 0.25,
}
PASTED = {
    Kind.TIGHT: 0.5,
    Kind.PORTRAIT: 0.16,
    Kind.RENDER: 0.03,
    Kind.SCENE: 0.19,
    Kind.EMPTY: 0.12,
}


class Collages(NamedTuple):
    patches: list[Patch]
    """From the lowest up."""
    landmarks: Tensor
    """(collages, faces, 5), on the canvas. The next three say which are faces."""
    present: Tensor
    sure: Tensor
    centres: Tensor
    axes: Tensor


class CollageMaker:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._template = torch.tensor(TEMPLATE)
        self._faceless = (~atlas.present.any(1)).nonzero()[:, 0]
        self._backdrops, self._pasted = (self._cumulative(shares) for shares in (BACKDROPS, PASTED))

    def make(self, count: int) -> Collages:
        backdrop, landmarks, present, sure = self._backdrop(count)
        patch, own, is_face = self._patch(count)
        *_, reach, _, _, opacity = patch.outline[:, None].unbind(-1)
        is_covered = (opacity > 0) & (
            apply(patch.from_canvas, landmarks.mean(-1)).abs() < reach + 0.35
        )
        landmarks = torch.cat([landmarks, own[:, None]], 1)
        present = torch.cat([present, is_face[:, None]], 1)
        sure = torch.cat([sure & ~is_covered, is_face[:, None]], 1)
        patches = [self._wallpaper(count), backdrop, patch]
        return Collages(patches, landmarks, present, sure, *alignments_of(landmarks))

    def render(self, patches: list[Patch], view: Tensor, side: int) -> Tensor:
        """Square pictures, whose pixels `view` takes to the canvas."""
        pictures = torch.zeros(len(view), 3, side, side)
        for patch in patches:
            pictures = paste(pictures, self._atlas, patch, view, *pixel_grid(side))
        return pictures

    def _cumulative(self, shares: dict[Kind, float]) -> Tensor:
        kinds = self._atlas.kinds
        weights = torch.tensor([shares[kind] for kind in Kind]) / kinds.bincount(
            minlength=len(Kind)
        )
        return weights[kinds].double().cumsum(0) / weights[kinds].double().sum()

    def _choose(self, cumulative: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Photos, a face of each, and whether it has one."""
        photos = torch.searchsorted(cumulative, torch.rand(count).double() * cumulative[-1])
        sure = self._atlas.sure[photos]
        return photos, (sure * uniform(1, 2, *sure.shape)).argmax(1), sure.any(1)

    def _anywhere(self, photos: Tensor) -> Tensor:
        size = self._atlas.sizes[photos, 0] * uniform(0.1, 0.9, len(photos), 2)
        return torch.view_as_complex(size)

    def _wallpaper(self, count: int) -> Patch:
        """What shows round the backdrop, unless that is left black as the search leaves it."""
        photos = self._faceless[torch.randint(len(self._faceless), (count,))]
        size = self._atlas.sizes[photos, 0].float()
        step = size.amin(1) / SIDE * uniform(0.4, 1, count)
        to_photo = similarity(torch.view_as_complex(size / 2), step * _turn(count, 0.1))
        from_canvas = similarity(torch.full((count,), -SIDE * (0.5 + 0.5j)), torch.ones(count))
        return Patch(photos, to_photo, from_canvas, chance(0.7, count, 1).float().repeat(1, 3))

    def _backdrop(self, count: int) -> tuple[Patch, Tensor, Tensor, Tensor]:
        atlas = self._atlas
        photos, faces, has_face = self._choose(self._backdrops, count)
        on_face = has_face & chance(0.6, count)
        face_step = atlas.axes[photos, faces].abs() / log_uniform(NARROWEST, WIDEST, count)
        # The coarsest halving makes a whole photo the size of a face, as a tight crop's is.
        whole_step = atlas.sizes[photos, 0].amax(1) / log_uniform(NARROWEST, 2 * WIDEST, count)
        scene_step = torch.where(chance(0.2, count), whole_step, log_uniform(0.9, 6, count))
        # Enlarging a scene would show the tiny faces that nobody labelled.
        step = torch.where(on_face, face_step.clamp(min=0.9), scene_step)
        centre = torch.where(on_face, atlas.centres[photos, faces], self._anywhere(photos))
        offset = torch.view_as_complex(uniform(12, SIDE - 12, count, 2))
        to_photo = similarity(centre, step * _turn(count, 0.1)) @ _mirror_and_stretch(count)
        patch = Patch(
            photos, to_photo, similarity(-offset, torch.ones(count)), torch.ones(count, 3)
        )
        landmarks = moved(inverse(to_photo @ patch.from_canvas)[:, None], atlas.landmarks[photos])
        return patch, landmarks, atlas.present[photos], atlas.sure[photos]

    def _patch(self, count: int) -> tuple[Patch, Tensor, Tensor]:
        """A face or a decoy, its landmarks on the canvas, and whether it is a face that shows."""
        atlas = self._atlas
        photos, faces, has_face = self._choose(self._pasted, count)
        is_face = has_face & (atlas.kinds[photos] != Kind.SCENE)
        # Some decoys are whole photos, with the straight edges that a tight crop has.
        size, is_whole = atlas.sizes[photos, 0].float(), chance(0.3, count)
        middle = torch.where(is_whole, torch.view_as_complex(size / 2), self._anywhere(photos))
        span = torch.where(
            is_whole, size.amin(1) * uniform(0.55, 0.9, count), log_uniform(30, 150, count)
        )
        centre = torch.where(is_face, atlas.centres[photos, faces], middle)
        axis = torch.where(is_face, atlas.axes[photos, faces], span + 0j)
        # A decoy must not bring a face along.
        gaps = (atlas.centres[photos] - centre[:, None]).abs() - atlas.axes[photos].abs() / 2
        is_clear = ~(atlas.present[photos] & (gaps < 1.3 * axis.abs()[:, None])).any(1)
        to_photo = similarity(centre, axis) @ _mirror_and_stretch(count)
        own = moved(inverse(to_photo), atlas.landmarks[photos, faces])
        where = torch.view_as_complex(uniform(8, SIDE - 8, count, 2))
        to_canvas = similarity(where, log_uniform(NARROWEST, WIDEST, count) * _turn(count, 0.25))
        is_shown = chance(0.65, count) & (is_face | is_clear)
        across = uniform(0.55, 1.15, count)
        shape = outline(
            count,
            across=across,
            down=across * uniform(1, 1.35, count),
            squareness=uniform(-0.3, 1.3, count).clamp(0, 1),
            feather=log_uniform(0.01, 0.4, count),
            opacity=is_shown.float(),
        )
        gain = uniform(0.8, 1.15, count, 1) * torch.where(
            chance(0.06, count, 1), log_uniform(0.25, 0.7, count, 1), 1
        )
        landmarks = torch.where(is_face[:, None], own, self._template)
        occlusion = torch.rand(count, Dice.COUNT)
        patch = Patch(
            photos,
            to_photo,
            inverse(to_canvas),
            gain.repeat(1, 3),
            shape,
            torch.view_as_real(landmarks),
            occlusion,
        )
        return patch, moved(to_canvas, landmarks), is_shown & is_face


def _turn(count: int, lean: float) -> Tensor:
    """Mostly about upright, often by quarters as an untagged photo is, and otherwise anyhow."""
    quarters = torch.randint(4, (count,)) * chance(0.3, count) * (math.pi / 2)
    leaning = lean * torch.randn(count) * chance(0.7, count)
    angle = torch.where(chance(0.25, count), uniform(-math.pi, math.pi, count), quarters + leaning)
    return torch.polar(torch.ones(count), angle)


def _mirror_and_stretch(count: int) -> Tensor:
    wider = log_uniform(0.94, 1.06, count)
    return stretch(torch.where(chance(0.5, count), wider, -wider), 1 / wider)
