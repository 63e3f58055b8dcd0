"""A morphable model: 400 standard normal latents that give a head its shape and colour."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fusiform.arrays import Bools, Floats, Ints, Points
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.render.renderer import projected
from fusiform.face3d.render.view import View
from fusiform.geometry.landmarks import alignment_of
from fusiform.jit import kernel

PARTS = ("outline", "eyes", "nose", "mouth")
COMPONENTS = 50
SHAPE, COLOUR = 0, 1
LATENT_SHAPE = (2, len(PARTS), COMPONENTS)
"""Latents are indexed by shape or colour, then by part, then by component."""
LATENTS = 2 * len(PARTS) * COMPONENTS
WITHIN_PERSON_VARIANCE = 0.01
"""Of one person's latents from photo to photo (Allen et al., section 2.1)."""

EXPRESSIONS = (
    *("smile", "frown", "jaw_open", "upper_lip_up", "lower_lip_down", "stretch", "pucker", "press"),
    *("mouth_left", "mouth_right", "brows_up", "brows_down", "blink", "squint"),
    *("look_left", "look_right"),
)
"""An expression is a weight for each of these: 0 at rest, and 1 when it is strong."""
NEUTRAL = np.zeros(len(EXPRESSIONS))
NEUTRAL.flags.writeable = False

# Groups of the 68 Multi-PIE landmarks. Left and right are the viewer's.
LEFT_EYE, RIGHT_EYE = slice(36, 42), slice(42, 48)
EYE_CORNERS, NOSE_TIP, MOUTH_CORNERS = [36, 39, 42, 45], 30, [48, 54]
_Number = TypeVar("_Number", bound=np.inexact[Any])


@dataclass(frozen=True, eq=False)
class Part:
    """What a part's latents do to its vertices. Each basis has shape (vertices, 3, components)."""

    vertices: Ints
    shape: Floats
    colour: Floats
    turning: Floats
    """The change in the mean head's unit normals, to first order."""

    def offsets(self, kind: int, latents: Floats) -> Floats:
        """Return each vertex's change of shape or of colour (`kind`), for the part's `latents`.

        Several rows of latents cost little more than one, as reading the basis is the work.
        """
        basis = (self.colour if kind == COLOUR else self.shape).reshape(-1, latents.shape[-1])
        return (latents.astype(np.float32) @ basis.T).reshape(*latents.shape[:-1], -1, 3)


@dataclass(frozen=True, eq=False)
class FaceModel:
    """A linear model of heads in four parts, as `load_face_model` returns it.

    The outline spans the head. The other parts are disjoint, and fade out towards their rims.
    """

    fingerprint: str
    """Latents mean the same only to models with equal fingerprints."""
    mean: Mesh
    parts: tuple[Part, ...]
    expressions: Part
    """It spans the head, with a component for each of the `EXPRESSIONS`."""
    landmarks: Ints
    """The 68 Multi-PIE vertices."""
    facial: Bools
    """The vertices from brows to chin, which hair and clothes seldom hide."""

    def mesh(self, latents: Floats, expression: Floats = NEUTRAL) -> Mesh:
        """Build one head.

        Parameters
        ----------
        latents
            400 values, flat or of shape (2, 4, 50). Zeros give the mean head.
        expression
            A weight for each of the `EXPRESSIONS`.

        Returns
        -------
        Mesh
            The head, unposed and unlit.

        Raises
        ------
        ValueError
            If the latents do not make up whole heads.
        """
        return self.meshes(latents, expression)[0]

    def meshes(self, latents: Floats, expression: Floats = NEUTRAL) -> list[Mesh]:
        """Return a head for each 400 `latents`, faster than `mesh` would one by one."""
        moves, tints = self.offsets(latents, expression)
        moves += self.mean.vertices
        tints += self.mean.colours
        return [
            Mesh(own, self.mean.triangles, tint) for own, tint in zip(moves, tints, strict=True)
        ]

    def offsets(self, latents: Floats, expression: Floats) -> Iterator[Floats]:
        """Yield how far the vertices, and then the colours, of those `meshes` are from the mean."""
        latents = np.reshape(latents, (-1, *LATENT_SHAPE))
        for kind in SHAPE, COLOUR:
            values = self.parts[0].offsets(kind, latents[:, kind, 0])
            values += self.expressions.offsets(kind, expression)
            for index, part in enumerate(self.parts[1:], 1):
                changes = part.offsets(kind, latents[:, kind, index])
                for own, change in zip(values, changes, strict=True):
                    add_rows(own, part.vertices, change)
            yield values

    def alignment(self, mesh: Mesh, view: View) -> Points:
        """Return where a finder would say that the face of `mesh` is, in this `view`."""
        return alignment_of(five_points(projected(mesh.vertices[self.landmarks], view)))

    @cached_property
    def membership(self) -> tuple[Ints, Ints]:
        """Each vertex's inner part, or 0 if it has none, and its row in that part."""
        owners, rows = np.zeros((2, len(self.mean.vertices)), np.int32)
        for index, part in enumerate(self.parts[1:], 1):
            owners[part.vertices], rows[part.vertices] = index, np.arange(len(part.vertices))
        return owners, rows


@kernel
def add_rows(values: Floats, rows: Ints, offsets: Floats) -> None:
    """Do `values[rows] += offsets`, without NumPy's temporary arrays."""
    for at in range(len(rows)):
        for axis in range(3):
            values[rows[at], axis] += offsets[at, axis]


def five_points(landmarks: NDArray[_Number]) -> NDArray[_Number]:
    """Return the eyes, nose tip and mouth corners, from the 68 `landmarks` on the last axis."""
    eyes = [landmarks[..., eye].mean(axis=-1, keepdims=True) for eye in (LEFT_EYE, RIGHT_EYE)]
    return np.concatenate([*eyes, landmarks[..., [NOSE_TIP, *MOUTH_CORNERS]]], axis=-1)


def random_latents(rng: np.random.Generator) -> Floats:
    """Return the latents of a new person, drawn from the prior."""
    return rng.standard_normal(LATENT_SHAPE)


def random_expression(rng: np.random.Generator) -> Floats:
    """Return an expression such as photos show: mostly slight, and often a smile."""
    weights = rng.exponential(0.25, len(EXPRESSIONS)) * (rng.random(len(EXPRESSIONS)) < 0.3)
    grin = [EXPRESSIONS.index(name) for name in ("smile", "upper_lip_up", "lower_lip_down")]
    weights[grin] += max(rng.uniform(-0.8, 1), 0) * rng.uniform((0.7, 0, 0), 1)
    return weights.clip(max=1)


def within_person_draw(person: Floats, rng: np.random.Generator) -> Floats:
    """Return the latents of one photo of the `person` who has these mean latents."""
    return person + np.sqrt(WITHIN_PERSON_VARIANCE) * random_latents(rng)
