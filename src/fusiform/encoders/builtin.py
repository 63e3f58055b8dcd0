"""The project's own encoder: a small residual network, which `training/` makes."""

import hashlib
from functools import cached_property
from pathlib import Path

from fusiform import nn
from fusiform.arrays import Floats, Points, unit
from fusiform.encoders.interface import Encoder
from fusiform.geometry import arcface
from fusiform.geometry.scene import Scene
from fusiform.io import model_files
from fusiform.scoring.calibration import Calibration, NetworkCalibration

WEIGHTS = Path(__file__).parents[1] / "models" / "encoder.safetensors"
CALIBRATION = WEIGHTS.with_suffix(".calibration")


class BuiltinEncoder(Encoder):
    """The bundled network as an `Encoder`. Raises ModelError if its file is damaged."""

    name = "builtin"
    needs_colour = True

    def __init__(self) -> None:
        network = nn.load(WEIGHTS)["encoder"]
        self._network, self.dimensions = nn.Network(network), network.graph.channels[-1]
        self.fingerprint = hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()

    @cached_property
    def calibration(self) -> Calibration:  # type: ignore[override]
        """Read on first use, as signatures need none."""
        return model_files.load(CALIBRATION, NetworkCalibration)[0].calibration

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """See `Encoder.signatures`."""
        return unit(arcface.outputs(self._network, scene.photo.pixels, alignments))
