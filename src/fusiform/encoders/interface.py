"""What the rest of the product needs from an encoder."""

from typing import Protocol

from fusiform.arrays import Floats, Points
from fusiform.geometry.scene import Scene
from fusiform.scoring.calibration import Calibration


class Encoder(Protocol):
    name: str
    """What `load_encoder` takes to load it again."""
    fingerprint: str
    """Signatures can be compared only if their encoders' fingerprints are equal."""
    needs_colour: bool
    dimensions: int

    @property
    def calibration(self) -> Calibration: ...

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """A unit-length float32 row per alignment."""
