"""The project's own encoder: a small residual network, which `training/` makes."""

import hashlib
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from fusiform import nn
from fusiform.arrays import Bytes, Floats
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
        self._network = partial(_with_mirror_images, nn.Network(network))
        self.dimensions = network.graph.channels[-1]
        self.fingerprint = hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()

    @cached_property
    def calibration(self) -> Calibration:  # type: ignore[override]
        """Read on first use, as signatures need none."""
        return model_files.load(self.calibration_path, NetworkCalibration)[0].calibration


def _with_mirror_images(network: nn.Network, crops: Bytes) -> Floats:
    """The network's errors on a face and on its mirror image partly cancel."""
    mirrored = np.array([cv2.flip(crop, 1) for crop in crops], np.uint8).reshape(crops.shape)
    return network(crops) + network(mirrored)
