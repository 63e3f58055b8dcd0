"""`Fit`: a face explained in 3D, and its files."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from fusiform import drawing
from fusiform.arrays import Floats, Points
from fusiform.errors import DataError
from fusiform.face3d import pictures
from fusiform.face3d.head import FIT, TEXTURE, Head
from fusiform.face3d.inference.explanation import Explanation
from fusiform.face3d.mesh import FORMATS, Mesh, aligned
from fusiform.face3d.models.morphable import FaceModel
from fusiform.face3d.render.renderer import projected
from fusiform.face3d.render.view import View
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike, Photo
from fusiform.parallel import ordered_map
from fusiform.results import Face

_PICTURES = ("overlay.png", "views.png", "spread.png", "trace.png")


@dataclass(frozen=True, eq=False)
class Fit:
    """A face explained as a 3D head, as `fit` returns it."""

    face: Face
    """A `RecognisedFace` if a memory was used."""
    photos: int
    """How many photos the head rests on, with this one."""
    head: Head = field(repr=False)
    """With the photo's expression, and its texture if that was asked for."""
    explanation: Explanation = field(repr=False)
    _photo: Photo = field(repr=False)
    _alignment: Points = field(repr=False)

    @property
    def model(self) -> FaceModel:
        """The morphable model."""
        return self.head.model

    @property
    def expression(self) -> Floats:
        """The photo's expression, which is no part of the `latents`. `head.weights` names it."""
        return self.head.expression

    @property
    def latents(self) -> Floats:
        """Shape (2, 4, 50): shape or colour; outline, eyes, nose or mouth; component."""
        return self.explanation.latents

    @property
    def start(self) -> str:
        """The name or group whose head inference started from, or "bottom-up"."""
        return self.explanation.start

    @property
    def mesh(self) -> Mesh:
        """The mesh of `head`, unposed and unlit."""
        return self.head.mesh

    @property
    def view(self) -> View:
        """Pose, camera and light, in pixels of the photo as displayed."""
        return self.explanation.view.enlarged(self._photo.reduction)

    @property
    def landmarks(self) -> Floats:
        """The 68 Multi-PIE vertices as rows of x and y in the photo, hidden ones included."""
        points = projected(self.mesh.vertices[self.model.landmarks], self.view)
        return np.column_stack([points.real, points.imag])

    @property
    def spread(self) -> Floats:
        """Each latent's posterior deviation. At 1, the photo says nothing about it."""
        return self.explanation.spread

    @property
    def samples(self) -> Floats:
        """The sampler's latents after each sweep."""
        return self.explanation.samples

    @cached_property
    def draws(self) -> list[Mesh]:
        """Other heads that explain the photo as well, drawn from the posterior."""
        return self.model.meshes(self.explanation.draws, self.expression)

    @cached_property
    def _plain_mesh(self) -> Mesh:
        return self.model.mesh(self.latents, self.expression)

    @cached_property
    def vertex_spread(self) -> Floats:
        """Each vertex's root mean square uncertainty in millimetres, after rigid alignment."""
        own = self._plain_mesh.vertices
        errors = np.array([aligned(draw.vertices, own) - own for draw in self.draws])
        return np.sqrt(np.einsum("dvk,dvk->v", errors, errors) / len(errors))

    def draw(self) -> Image.Image:
        """Return a picture of the face, the head over it, its landmarks and the trusted pixels."""
        found = self.explanation
        marks = projected(self.mesh.vertices[self.model.landmarks], found.view)
        weights = found.observation.weights
        return pictures.overlay(
            self._photo.pixels, self._alignment, self.mesh, found.view, marks, weights
        )

    def draw_views(self) -> Image.Image:
        """Return a picture of the head in new poses and lights."""
        return pictures.views(self.mesh)

    def draw_spread(self) -> Image.Image:
        """Return a picture of where the shape is uncertain, with two of the `draws`."""
        return pictures.spread(self._plain_mesh, self.vertex_spread, self.draws[:2])

    def draw_trace(self) -> Image.Image:
        """Return a chart of the log-likelihood through the optimiser and the sampler."""
        return pictures.trace(self.explanation.steps, self.explanation.sweeps)

    def summary(self) -> dict[str, Any]:
        """Return what `fusiform fit --json` prints: who, where, the view and the landmarks."""
        return {
            "photo": self._photo.name,
            "box": self.face.box,
            "person": getattr(self.face, "person", None),
            "photos": self.photos,
            "start": self.start,
            "face_model": self.model.fingerprint,
            **asdict(self.view),
            "expression": self.head.weights,
            "spread_mm": round(float(np.median(self.vertex_spread[self.model.facial])), 2),
            "landmarks": self.landmarks.round(2).tolist(),
        }

    def save(self, folder: PathLike, mesh_format: str = "ply") -> None:
        """Write the mesh, four pictures, fit.json and any texture.

        Parameters
        ----------
        folder
            It is made if it is missing. An earlier fit in it is replaced.
        mesh_format
            "ply", "obj" or "glb".

        Raises
        ------
        DataError
            If a picture would overwrite a photo, or a file cannot be written.
        """
        if mesh_format not in FORMATS:
            raise DataError(f"a mesh is saved as {', '.join(FORMATS)}, not as {mesh_format!r}")
        folder = Path(folder)
        is_earlier_fit = (folder / FIT).is_file()
        for name in _PICTURES:
            path = folder / name
            is_input = os.path.realpath(path) == os.path.realpath(self._photo.name)
            if path.exists() and (is_input or not is_earlier_fit):
                raise DataError(f"{path} is a photo, and will not be overwritten")
        record = (
            self.summary()
            | self.head.record()
            | {
                "spread": self.spread.round(4).tolist(),
                "trace": {"steps": self.explanation.steps, "sweeps": self.explanation.sweeps},
            }
        )
        with replacing(folder / FIT) as file:
            file.write(json.dumps(record).encode())
        self.mesh.save(folder / f"mesh.{mesh_format}")
        if self.head.texture is not None:
            with replacing(folder / TEXTURE) as file:
                np.save(file, self.head.texture.astype(np.float16))
        if is_earlier_fit:
            stale = {f"mesh.{other}" for other in FORMATS if other != mesh_format}
            for name in stale | ({TEXTURE} if self.head.texture is None else set()):
                (folder / name).unlink(missing_ok=True)

        def write(job: tuple[str, Callable[[], Image.Image]]) -> None:
            with replacing(folder / job[0], over_photo=True) as file:
                job[1]().save(file, "PNG", compress_level=1)

        painters = self.draw, self.draw_views, self.draw_spread, self.draw_trace
        list(ordered_map(write, zip(_PICTURES, painters, strict=True)))

    def _repr_png_(self) -> bytes:
        return drawing.notebook_png(self.draw())
