"""A pretrained ONNX face network as the encoder: SFace, or any other with its input."""

import hashlib
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import onnx

from fusiform.arrays import Bytes, Floats, Points, unit
from fusiform.encoders.interface import Encoder
from fusiform.errors import ModelError
from fusiform.geometry import crops
from fusiform.geometry.landmarks import alignment_of
from fusiform.geometry.scene import Scene
from fusiform.io import downloads, model_files
from fusiform.numerics.replicas import Replicas
from fusiform.scoring.calibration import Calibration, NetworkCalibration

SIDE = 112
LARGEST_FILE = 2**31
SFACE_CALIBRATION = Path(__file__).parents[1] / "models" / "sface.calibration"
SFACE_EVEN_LENGTH = 7.0
"""SFace's raw output is about 4 long for clutter, 9 for a profile and 13 for a clear face."""
_LANDMARKS = np.array([38.3 + 51.7j, 73.5 + 51.5j, 56 + 71.7j, 41.5 + 92.4j, 70.7 + 92.2j])
_ALIGNMENT = alignment_of(_LANDMARKS + (0.5 + 0.5j))


class OnnxEncoder(Encoder):
    """A network that takes 112 x 112 RGB from 0 to 255, channels first, and gives one vector.

    Parameters
    ----------
    content
        The ONNX file.
    name, calibration_path
        As in `Encoder`.

    Raises
    ------
    ModelError
        If `content` is no such network.
    """

    calibration_path: Path
    needs_colour = True

    def __init__(self, content: bytes, name: str, calibration_path: Path) -> None:
        self.name = name
        self.fingerprint = hashlib.sha256(content).hexdigest()
        self.calibration_path = calibration_path
        if self.fingerprint == downloads.SFACE.sha256:
            self.face_log_odds = self._sface_log_odds
        try:
            runnable = np.frombuffer(_without_weight_inputs(content), np.uint8)
            self._networks = Replicas(lambda: cv2.dnn.readNetFromONNX(runnable))
            self.dimensions = len(self._forward(np.zeros((SIDE, SIDE, 3), np.uint8)))
        except Exception as error:  # Protobuf's and OpenCV's share no narrower base.
            raise ModelError(
                f"{name} is not an ONNX network that takes 1 x 3 x 112 x 112"
            ) from error
        if not 2 <= self.dimensions <= 4096:
            raise ModelError(f"{name} gives {self.dimensions} values, which is no face signature")

    @cached_property
    def calibration(self) -> Calibration:  # type: ignore[override]
        """Read on first use, as signatures need none. Raises ModelError if missing or stale."""
        advice = f"run `fusiform calibrate DIR --encoder {self.name}` on one folder per person"
        if not self.calibration_path.is_file():
            raise ModelError(f"{self.name} is not calibrated; {advice}")
        stored, _ = model_files.load(self.calibration_path, NetworkCalibration)
        if stored.fingerprint != self.fingerprint:
            raise ModelError(f"{self.name} has changed since it was calibrated; {advice}")
        return stored.calibration

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        """See `Encoder.signatures`."""
        return unit(self._outputs(scene, alignments))

    def _sface_log_odds(self, scene: Scene, alignments: Points) -> Floats:
        return np.linalg.norm(self._outputs(scene, alignments), axis=1) - SFACE_EVEN_LENGTH

    def _outputs(self, scene: Scene, alignments: Points) -> Floats:
        rows = [
            self._forward(crops.crop(scene.photo.pixels, alignment, SIDE, _ALIGNMENT))
            for alignment in alignments
        ]
        return np.array(rows, np.float32).reshape(-1, self.dimensions)

    def _forward(self, face: Bytes) -> Floats:
        with self._networks.borrowed() as network:
            network.setInput(np.ascontiguousarray(face.transpose(2, 0, 1)[None], np.float32))
            return np.array(network.forward(), np.float32).ravel()


def _without_weight_inputs(content: bytes) -> bytes:
    """Some exporters also list the weights as inputs, which OpenCV refuses to run."""
    model = onnx.ModelProto.FromString(content)
    made = {output for node in model.graph.node for output in node.output}
    made |= {weight.name for weight in model.graph.initializer}
    # An input that nothing reads would still have to be fed.
    needed = {name for node in model.graph.node for name in node.input} - made
    for extra in [entry for entry in model.graph.input if entry.name not in needed]:
        model.graph.input.remove(extra)
    return model.SerializeToString()


def load_file(path: Path) -> OnnxEncoder:
    """Return the network at `path`, whose calibration lies beside it, or raise ModelError."""
    if path.stat().st_size >= LARGEST_FILE:
        raise ModelError(f"{path} is over ONNX's limit of 2 GB")
    return OnnxEncoder(path.read_bytes(), str(path), Path(f"{path}.calibration"))


def load_sface() -> OnnxEncoder:
    """Return SFace, which is downloaded on first use, or raise ModelError."""
    return OnnxEncoder(downloads.SFACE.read(), "sface", SFACE_CALIBRATION)
