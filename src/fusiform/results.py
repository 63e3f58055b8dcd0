"""What the public verbs return. Each result draws itself in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fusiform import drawing
from fusiform.errors import PhotoError
from fusiform.photos import Source, name_of

Verdict = Literal["same", "different", "unsure"]


@dataclass(frozen=True)
class Face:
    box: tuple[int, int, int, int]
    """x, y, width and height, in pixels of the photo as displayed and cut to its edges."""
    score: float
    """From 0.5 to 1: how sure the finder is that this is a face."""
    tilt: float
    """Degrees clockwise."""
    signature: NDArray[np.float32] | None = field(default=None, repr=False, compare=False)
    """None if the face was only found."""

    @property
    def caption(self) -> str:
        return f"{self.score:.2f}"


@dataclass(frozen=True)
class Faces(Sequence[Face]):
    """The faces of one photo, main face first."""

    source: Source = field(repr=False, compare=False)
    faces: tuple[Face, ...]

    @property
    def photo(self) -> str:
        return name_of(self.source)

    def __len__(self) -> int:
        return len(self.faces)

    @overload
    def __getitem__(self, index: int) -> Face: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Face]: ...
    def __getitem__(self, index: int | slice) -> Face | Sequence[Face]:
        return self.faces[index]

    def draw(self) -> Image.Image:
        """A copy of the photo with its faces marked."""
        return drawing.marked(self.source, [(face.box, face.caption) for face in self.faces])

    def _repr_png_(self) -> bytes:
        return drawing.notebook_png(self.draw())


@dataclass(frozen=True)
class Verification:
    verdict: Verdict
    probability: float
    """That the two show one person, if that was as likely as not beforehand."""
    similarity: float
    """The dot product of the signatures."""
    compared: tuple[Faces, Faces] = field(repr=False)

    def draw(self) -> Image.Image:
        title = f"{self.verdict} (probability {self.probability:.3f})"
        return drawing.side_by_side([faces.draw() for faces in self.compared], title)

    def _repr_png_(self) -> bytes:
        return drawing.notebook_png(self.draw())


@dataclass(frozen=True, eq=False)
class Encoding:
    """A row per face."""

    photos: NDArray[np.str_]
    boxes: NDArray[np.int32]
    signatures: NDArray[np.float32]
    """Unit length; compare them by dot product."""
    errors: tuple[PhotoError, ...]
    """The photos that could not be read."""

    def _repr_png_(self) -> bytes:
        first = self.signatures[:256]
        return drawing.notebook_png(drawing.heat_map(first @ first.T))
