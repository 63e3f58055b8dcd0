"""What was learned from photos: everyone's colours, and how the sculpted shapes really vary.

`training/heads` makes the file. It holds means and principal components over thousands of faces.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from fusiform.arrays import Floats, Ints
from fusiform.face3d.models import parts, sculpt
from fusiform.face3d.models.anatomy import Anatomy
from fusiform.face3d.models.fields import folded, smoothstep
from fusiform.face3d.models.morphable import COMPONENTS, PARTS
from fusiform.io import model_files

FILE = Path(__file__).parents[2] / "models" / "heads.safetensors"
TEETH, GUMS, THROAT = (0.82, 0.74, 0.66), (0.42, 0.2, 0.2), (0.13, 0.06, 0.06)
NEIGHBOURS = 3
_GUIDES = np.r_[8, 27:60]
"""The landmarks that every model puts at the same place. Brows and jaws differ."""


@dataclass(frozen=True)
class Learned:
    """Colours are symmetric, and given for the right half of the sculpted head."""

    sites: Ints
    """The vertices that photos show well."""
    coverage: Floats
    """From 0 to 1: how well."""
    colours: Floats
    """Shape (sites, 3, columns): the mean, the outline's components, each inner part's components
    (which are disjoint, and share their columns), and what each expression adds."""
    shape_mean: Floats
    """Shape (parts, components), in the sculpted head's latents."""
    shape_axes: Floats
    """Shape (parts, components, components): the sculpted latents that each latent stands for."""


@cache
def bundled() -> Learned:
    """Return the bundled aggregates. Raises ModelError if their file is damaged."""
    return model_files.load(FILE, Learned)[0]


def colouring(learned: Learned, head: Anatomy) -> parts.Modes:
    """Return the `learned` colours on any `head`.

    Photos do not show the back of a head, so it takes after the hair and skin that they do.
    """
    sculpted = sculpt.centred_head()
    colours, sites = learned.colours.astype(np.float32), sculpted.vertices[learned.sites]
    # Eyes take after eyes, and skin after skin, however near the other lies.
    points, sites = (
        np.column_stack([folded(own) * (1, 1, 0.5), 20 * is_eye])
        for own, is_eye in (
            (_laid_on(sculpted, head), head.eyeballs),
            (sites, sculpted.eyeballs[learned.sites]),
        )
    )
    distances, nearest = KDTree(sites).query(points, NEIGHBOURS)
    shares = (distances + 0.01) ** -2
    shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    seen = np.einsum("vk,vkcm->vcm", shares, colours[nearest])
    trust = np.vecdot(shares, learned.coverage[nearest]) * smoothstep(distances[:, 0], 12, 5)
    trust *= head.face() ** 3

    crown, cheek = sculpted.scalp(12), sculpted.spot(54, (22, 24), (12, 14))
    hair, skin = (
        np.tensordot(own[learned.sites] / own[learned.sites].sum(), colours, 1)
        for own in (crown, cheek)
    )
    scalp = head.scalp(2)[:, None, None]
    unseen = scalp * hair + (1 - scalp) * 0.85 * skin
    unseen[..., 1 + COMPONENTS :] = 0
    whole = (unseen + trust[:, None, None] * (seen - unseen)).astype(np.float32)
    whole[head.inside_mouth] = 0
    whole[head.inside_mouth, :, 0] = mouth_colours(head)[head.inside_mouth]
    mean, outline, inner, expressions = np.split(whole, [1, 1 + COMPONENTS, 1 + 2 * COMPONENTS], 2)
    return parts.Modes(mean[..., 0], (outline, *[inner] * (len(PARTS) - 1)), expressions)


def mouth_colours(head: Anatomy) -> Floats:
    """Return colours for the inside of the mouth, which darkens with depth for want of shadows."""
    depth = head.vertices[head.teeth, 2].max() - head.vertices[:, 2]
    near = np.where(head.teeth[:, None], TEETH, GUMS)
    return THROAT + smoothstep(depth, np.where(head.teeth, 34, 12), 0)[:, None] * (near - THROAT)


def _laid_on(sculpted: Anatomy, head: Anatomy) -> Floats:
    """The vertices of `head`, bent smoothly so that its features lie on the sculpted head's."""
    marks, shifts = head.marks[_GUIDES], sculpted.marks[_GUIDES] - head.marks[_GUIDES]
    bend = RBFInterpolator(marks, shifts, kernel="linear", degree=0, smoothing=0.5)
    return head.vertices + bend(head.vertices)
