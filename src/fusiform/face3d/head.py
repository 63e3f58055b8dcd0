"""`Head`: one head of a face model, to be changed and drawn."""

import json
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from fusiform import drawing
from fusiform.arrays import Floats
from fusiform.errors import DataError, ModelError
from fusiform.face3d import pictures
from fusiform.face3d.loading import FaceModelLike, load_face_model
from fusiform.face3d.mesh import Mesh
from fusiform.face3d.models.morphable import EXPRESSIONS, LATENT_SHAPE, NEUTRAL, FaceModel
from fusiform.face3d.render.view import Light, Pose
from fusiform.face3d.texture import subdivided
from fusiform.io.photos import PathLike

FIT, TRUTH, TEXTURE = "fit.json", "truth.json", "texture.npy"
"""The files that a saved head is in."""
SIZES = range(32, 2049)
STRONGEST_EXPRESSION = 2


@dataclass(frozen=True, eq=False)
class Head:
    """A person's head with an expression. Methods that change it return a new one.

    Parameters
    ----------
    model
        As `load_face_model` returns it.
    latents
        Who it is, in shape (2, 4, 50). Zeros give the mean head.
    expression
        A weight for each expression, in the order of `weights`.
    texture
        What a photo adds to the model's colour at each vertex, on a mesh four times as fine.
    """

    model: FaceModel = field(repr=False)
    latents: Floats = field(repr=False)
    expression: Floats = field(default_factory=NEUTRAL.copy, repr=False)
    texture: Floats | None = field(default=None, repr=False)

    @classmethod
    def load(cls, path: PathLike, face_model: FaceModelLike | None = None) -> Self:
        """Read a head that `fit` or `render` saved.

        Parameters
        ----------
        path
            Its folder, or the `fit.json` or `truth.json` there.
        face_model
            The one that it was made with. It is needed only for a model that was given by path.

        Raises
        ------
        DataError
            If there is no head at `path`.
        ModelError
            If it was made with another model, or another version of this one.
        """
        files = [Path(path) / name for name in (FIT, TRUTH)]
        file = next(filter(Path.is_file, files), Path(path))
        try:
            record = json.loads(file.read_bytes())
            made_with, latents = str(record["face_model"]), np.array(record["latents"], float)
            model = load_face_model(face_model or ("ict" if "ict" in made_with else "builtin"))
            if model.fingerprint != made_with:
                raise ModelError(
                    f"{file} was made with the face model {made_with}, not {model.fingerprint}; "
                    "name that model, or fit the photo again"
                )
            texture = np.load(file.with_name(TEXTURE)) if record.get("textured") else None
            head = cls(model, latents.reshape(LATENT_SHAPE), texture=texture)
            if not np.isfinite(head.mesh.vertices).all():
                raise ValueError("its latents are not numbers")
            return head.with_expression(**record.get("expression", {}))
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise DataError(f"{os.fspath(path)} is not a saved head: {error}") from error

    @cached_property
    def mesh(self) -> Mesh:
        """The head with its expression and its texture, unposed and unlit."""
        mesh = self.model.mesh(self.latents, self.expression)
        if self.texture is None:
            return mesh
        fine = subdivided(self.model, mesh)
        return replace(fine, colours=(fine.colours + self.texture).clip(0, 1))

    @property
    def weights(self) -> dict[str, float]:
        """The expression by name: 0 is at rest, and 1 is strong."""
        return dict(zip(EXPRESSIONS, self.expression.round(4).tolist(), strict=True))

    def record(self) -> dict[str, Any]:
        """Return what `load` reads, but for the texture itself."""
        return {
            "face_model": self.model.fingerprint,
            "latents": self.latents.round(5).tolist(),
            "expression": self.weights,
            "textured": self.texture is not None,
        }

    def with_expression(self, **weights: float) -> Self:
        """Return this person with other `weights`, such as `smile=1`. Those not named are at rest.

        Raises ValueError for an unknown name, or a weight that is not from 0 to 2.
        """
        if unknown := sorted(weights.keys() - set(EXPRESSIONS)):
            raise ValueError(f"no expression {unknown[0]!r}; choose from {', '.join(EXPRESSIONS)}")
        if not all(0 <= weight <= STRONGEST_EXPRESSION for weight in weights.values()):
            raise ValueError(f"an expression's weight must be from 0 to {STRONGEST_EXPRESSION}")
        return replace(self, expression=np.array([weights.get(name, 0.0) for name in EXPRESSIONS]))

    def morph(self, other: "Head", share: float = 0.5) -> Self:
        """Return the head that lies a `share` of the way from this one to the `other`.

        Raises ValueError if they are of different models, or the share is not a number.
        """
        if other.model.fingerprint != self.model.fingerprint:
            raise ValueError("only heads of one face model can be morphed")
        if not np.isfinite(share):
            raise ValueError("a morph's share and a caricature's strength must be numbers")
        sides = (self, 1 - share), (other, share)
        textures = [own * head.texture for head, own in sides if head.texture is not None]
        return replace(
            self,
            latents=self.latents + share * (other.latents - self.latents),
            expression=self.expression + share * (other.expression - self.expression),
            texture=np.sum(textures, axis=0) if textures else None,
        )

    def caricature(self, strength: float = 1.5) -> Self:
        """Return the head that is `strength` times as far from the mean head as this one is.

        One changes nothing, zero gives the mean head, and a negative strength the "anti-face".
        """
        return self.morph(Head(self.model, 0 * self.latents, self.expression), 1 - strength)

    def draw(
        self,
        *,
        yaw: float = 0,
        pitch: float = 0,
        roll: float = 0,
        azimuth: float = 20,
        elevation: float = 20,
        size: int = pictures.SIDE,
    ) -> Image.Image:
        """Draw the head on a pale ground.

        Parameters
        ----------
        yaw, pitch, roll
            In degrees. The face turns to the picture's right, looks up, and tilts clockwise.
        azimuth, elevation
            The lamp's direction, in degrees from the camera towards the right and the top.
        size
            The picture's side, from 32 to 2048 pixels.

        Raises
        ------
        ValueError
            If the size is out of range, or an angle is not a number.
        """
        if size not in SIZES or not np.isfinite([yaw, pitch, roll, azimuth, elevation]).all():
            raise ValueError("give a size of 32 to 2048, and angles in degrees")
        return pictures.portrait(self.mesh, Pose(yaw, pitch, roll), Light(azimuth, elevation), size)

    def _repr_png_(self) -> bytes:
        return drawing.notebook_png(self.draw())
