"""The encoder's training faces: real ones, and new people made by warping and blending them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fusiform.geometry import arcface
from training.atlas import Atlas, sample
from training.corpus import Kind
from training.degradation import retouch
from training.landmarks import from_crop, moved
from training.patches import Patch, outline, paste
from training.transforms import (
    chance,
    inverse,
    jitter,
    log_uniform,
    pixel_grid,
    similarity,
    stretch,
    uniform,
)

NARROWEST = 44
WEIGHTS = {Kind.TIGHT: 1.0, Kind.PORTRAIT: 2.2, Kind.RENDER: 0.6}
"""How often a face of each kind is drawn."""
BLENDED = (0.7, 0.3)
"""How often a face is blended with a first partner, and with a second."""
SIMILAR_POSE = 0.03
"""A face is blended with one that is within this share of all faces, in the order of their yaw."""


class Composites(NamedTuple):
    pictures: Tensor
    landmarks: Tensor
    """In the face's coordinates."""


class CompositeMaker:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.from_crop = from_crop(arcface.ALIGNMENT)
        # Only each photo's subject: someone behind them might be one of the test people.
        is_usable = (atlas.sure & (atlas.axes.abs() >= NARROWEST))[:, :1]
        photos, faces = is_usable.nonzero().repeat(2, 1).T
        mirror = torch.tensor([1.0, -1.0]).repeat_interleave(len(photos) // 2)
        to_photo = similarity(atlas.centres[photos, faces], atlas.axes[photos, faces])
        to_photo = to_photo @ stretch(mirror, mirror.abs())
        landmarks = moved(inverse(to_photo), atlas.landmarks[photos, faces])
        order = landmarks[:, 2].real.argsort()
        self._photos, self._to_photo, self._landmarks = (
            photos[order],
            to_photo[order],
            landmarks[order],
        )
        kinds = atlas.kinds[self._photos]
        self._weights = torch.tensor([WEIGHTS.get(kind, 0) for kind in Kind])[kinds]
        self._whole_heads = (kinds == Kind.PORTRAIT).nonzero()[:, 0]
        middle = similarity(torch.tensor(-0.25 - 0.1j), torch.tensor(0.5 / 8))
        lookup = atlas.lookup(self._photos, self._to_photo @ middle)
        self._skin = sample(atlas.pixels, lookup, *pixel_grid(8))[0].mean((2, 3)) + 0.02

    def plain(self, every: int) -> Tensor:
        """One in so many of the faces and their mirror images, as they are."""
        pictures = []
        for faces in torch.arange(0, len(self._photos), every).split(512):
            lookup = self._atlas.lookup(self._photos[faces], self._to_photo[faces] @ self.from_crop)
            colours, depth = sample(self._atlas.pixels, lookup, *pixel_grid(arcface.SIDE))
            pictures.append(colours * (depth > 0))
        return torch.cat(pictures)

    def make(self, count: int) -> Composites:
        faces = self._weights.multinomial(count, replacement=True)
        nearby = (faces + uniform(-1, 1, 3, count) * SIMILAR_POSE * len(self._photos)).long()
        *partners, near = nearby.clamp(0, len(self._photos) - 1)
        heads = torch.searchsorted(self._whole_heads, near).clamp(max=len(self._whole_heads) - 1)
        # A tight crop ends at the forehead, so someone else lends the hair and the backdrop.
        is_framed = chance(0.8, count)
        is_cut = ~is_framed & chance(0.5, count)
        cut = torch.where(is_cut, uniform(0.45, 0.7, count), 1e4)
        feather = torch.where(is_framed, uniform(0.05, 0.3, count), 1e-3)
        layers = [
            (self._whole_heads[heads], outline(count, opacity=is_framed.float())),
            (faces, outline(count, across=cut, down=1.25 * cut, squareness=1, feather=feather)),
            *zip(partners, (_blend_outline(count, share) for share in BLENDED), strict=True),
        ]
        spread = uniform(0.005, 0.035, count)
        wider = (0.04 * torch.randn(count) * chance(0.5, count)).exp()
        view = jitter(spread, 1.3 * spread) @ stretch(wider, 1 / wider) @ self.from_crop
        x, y = _warped_grid(count)
        tone = (
            self._skin[faces] * (0.15 * torch.randn(count, 1) + 0.04 * torch.randn(count, 3)).exp()
        )
        pictures, same = (
            torch.zeros(count, 3, arcface.SIDE, arcface.SIDE),
            torch.eye(3).repeat(count, 1, 1),
        )
        for own, shape in layers:
            gain = (tone / self._skin[own]).clamp(0.4, 2)
            patch = Patch(self._photos[own], self._to_photo[own], same, gain, shape)
            pictures = paste(pictures, self._atlas, patch, view, x, y)
        return Composites(retouch(pictures), self._landmarks[faces])


def _blend_outline(count: int, share: float) -> Tensor:
    """The partner's whole face at part strength, or its upper, lower or inner part."""
    is_whole = chance(0.45, count)
    part = outline(
        count,
        y=torch.randint(-1, 2, (count,)) * uniform(0.35, 0.6, count),
        across=uniform(0.45, 0.7, count),
        down=uniform(0.4, 0.65, count),
        squareness=0.3,
        feather=uniform(0.25, 0.5, count),
        opacity=uniform(0.6, 1.3, count).clamp(max=1),
    )
    whole = outline(
        count,
        across=0.62,
        down=0.9,
        squareness=0.3,
        feather=0.3,
        opacity=uniform(0.25, 0.65, count),
    )
    shapes = torch.where(is_whole[:, None], whole, part)
    shapes[:, -1] *= chance(share, count)
    return shapes


def _warped_grid(count: int) -> tuple[Tensor, Tensor]:
    """Smooth displacements, nearly symmetric, so that they give a face other proportions."""
    noise = torch.randn(count, 2, 6, 6)
    reflected = torch.stack([-noise[:, 0], noise[:, 1]], 1).flip(-1)
    pixels = log_uniform(0.5, 2.2, count, 1, 1, 1) * chance(0.75, count, 1, 1, 1)
    field = functional.interpolate(pixels * (noise + 0.7 * reflected), arcface.SIDE, mode="bicubic")
    x, y = pixel_grid(arcface.SIDE)
    return x + field[:, :1], y + field[:, 1:]
