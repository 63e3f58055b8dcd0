"""A pretrained ONNX face network as the encoder: SFace, or any other with its input."""

import hashlib
import runpy
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats, Points, unit
from fusiform.errors import ModelError
from fusiform.geometry import crops
from fusiform.geometry.landmarks import alignment_of
from fusiform.geometry.scene import Scene
from fusiform.io import model_files
from fusiform.numerics.replicas import Replicas
from fusiform.scoring.calibration import Calibration, NetworkCalibration

SIDE = 112
_LANDMARKS = np.array([38.3 + 51.7j, 73.5 + 51.5j, 56 + 71.7j, 41.5 + 92.4j, 70.7 + 92.2j])
_ALIGNMENT = alignment_of(_LANDMARKS + (0.5 + 0.5j))


class NetworkEncoder:
    """Takes 112 x 112 RGB from 0 to 255, channels first, and gives one vector."""

    needs_colour = True

    def __init__(self, onnx: bytes, name: str, calibration_path: Path) -> None:
        self.name = name
        self.fingerprint = hashlib.sha256(onnx).hexdigest()
        self.calibration_path = calibration_path
        self._calibration: Calibration | None = None
        try:
            runnable = np.frombuffer(_without_weight_inputs(onnx), np.uint8)
            self._networks = Replicas(lambda: cv2.dnn.readNetFromONNX(runnable))
            self.dimensions = len(self._forward(np.zeros((SIDE, SIDE, 3), np.uint8)))
        except Exception as error:  # Protobuf's and OpenCV's share no narrower base.
            raise ModelError(
                f"{name} is not an ONNX network that takes 1 x 3 x 112 x 112"
            ) from error
        if not 2 <= self.dimensions <= 4096:
            raise ModelError(f"{name} gives {self.dimensions} values, which is no face signature")

    @property
    def calibration(self) -> Calibration:
        if self._calibration is None:
            advice = f"run `fusiform calibrate DIR --encoder {self.name}` on one folder per person"
            if not self.calibration_path.is_file():
                raise ModelError(f"{self.name} is not calibrated; {advice}")
            stored, _ = model_files.load(self.calibration_path, NetworkCalibration)
            if stored.fingerprint != self.fingerprint:
                raise ModelError(f"{self.name} has changed since it was calibrated; {advice}")
            self._calibration = stored.calibration
        return self._calibration

    @calibration.setter
    def calibration(self, calibration: Calibration) -> None:
        self._calibration = calibration

    def signatures(self, scene: Scene, alignments: Points) -> Floats:
        return unit(self.outputs(scene, alignments))

    def outputs(self, scene: Scene, alignments: Points) -> Floats:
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
    model = _model_proto().FromString(content)
    made = {output for node in model.graph.node for output in node.output}
    made |= {weight.name for weight in model.graph.initializer}
    # An input that nothing reads would still have to be fed.
    needed = {name for node in model.graph.node for name in node.input} - made
    for extra in [entry for entry in model.graph.input if entry.name not in needed]:
        model.graph.input.remove(extra)
    return model.SerializeToString()


def _model_proto() -> Any:
    """ONNX's schema without the rest of its package, whose import would double a command's time."""
    if "onnx" in sys.modules:
        return import_module("onnx").ModelProto
    package = find_spec("onnx")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))["ModelProto"]
