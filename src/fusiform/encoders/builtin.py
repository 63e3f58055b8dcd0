"""The project's own encoder: a small residual network, which `training/` makes."""

import hashlib
from functools import cached_property
from pathlib import Path

from fusiform import nn
from fusiform.encoders.network import NetworkEncoder
from fusiform.io import model_files
from fusiform.scoring.calibration import Calibration, NetworkCalibration

WEIGHTS = Path(__file__).parents[1] / "models" / "builtin.safetensors"


class BuiltinEncoder(NetworkEncoder):
    """The bundled network as an `Encoder`. Raises ModelError if its file is damaged."""

    name = "builtin"
    calibration_path: Path = WEIGHTS.with_suffix(".calibration")

    def __init__(self) -> None:
        network = nn.load(WEIGHTS)["encoder"]
        self._network, self.dimensions = nn.Network(network), network.graph.channels[-1]
        self.fingerprint = hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()

    @cached_property
    def calibration(self) -> Calibration:  # type: ignore[override]
        """Read on first use, as signatures need none."""
        return model_files.load(self.calibration_path, NetworkCalibration)[0].calibration
