"""What the rest of the product needs from an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry.scene import Scene
from fusiform.io.photos import PathLike
from fusiform.scoring.calibration import Calibration

if TYPE_CHECKING:
    from fusiform.hierarchy.consensus.finder import Finder


class Encoder(ABC):
    """Turns located faces into signatures. Any number of threads may share one."""

    name: str
    """What `load_encoder` takes to load it again."""
    fingerprint: str
    """Signatures can be compared only if their encoders' fingerprints are equal."""
    needs_colour: bool
    """Whether photos must be decoded in colour. If not, a scene may be grey."""
    dimensions: int
    """The length of a signature."""
    calibration: Calibration
    """From two signatures to a probability. Reading it raises ModelError if there is none yet."""

    calibration_path: Path | None = None
    """The file that holds the calibration, if that is not part of the model."""
    consensus: "Finder | None" = None
    """The consensus that it was trained behind, if it expects faces in that one's register."""
    face_log_odds: Callable[[Scene, Points], Floats] | None = None
    """Its own evidence that each alignment holds a face, if it can tell."""

    @abstractmethod
    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """Return a unit-length float32 row for each of the `alignments` in `scene`."""

    def all_signatures(self, faces: Sequence[tuple[Scene, Points]]) -> Floats:
        """Return the `signatures` of one or more scenes' `faces`, perhaps more quickly."""
        return np.concatenate([self.signatures(*own) for own in faces])

    def tune(self, faces: Iterable[tuple[Scene, Points]]) -> None:  # noqa: B027
        """Learn from sample faces how to run more quickly, if it can. Its fingerprint stays."""


EncoderLike = PathLike | Encoder
"""An encoder, its name, or the path of its file."""
