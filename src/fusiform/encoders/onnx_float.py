"""An ONNX face network as its publisher made it, run by OpenCV."""

import hashlib
from typing import Any

import cv2
import numpy as np

from fusiform.arrays import Bytes, Floats
from fusiform.nn import onnx_model
from fusiform.numerics.replicas import Replicas

ARCFACE_CENTRE = 127.5


class FloatNetwork:
    """Call it on uint8 RGB crops, (count, height, width, 3), from any number of threads.

    A network that begins by shifting or scaling its input, as SFace does, is fed pixels from 0 to
    255. Any other is fed from -1 to 1, which is insightface's convention for ArcFace.

    Attributes
    ----------
    mean, deviation
        The network is fed (pixel - mean) / deviation.
    fingerprint
        Of the file and of how it is fed, since both shape the signatures.
    """

    def __init__(self, content: bytes) -> None:
        model = onnx_model.parse(content)
        (picture,) = onnx_model.fed_inputs(model)
        digest = hashlib.sha256(content)
        self.mean, self.deviation = 0.0, 1.0
        if not _normalises(model, picture.name):
            self.mean = self.deviation = ARCFACE_CENTRE
            digest.update(b"fed from -1 to 1")
        self.fingerprint = digest.hexdigest()
        # Some exporters also list the weights as inputs, which OpenCV refuses to run.
        for extra in [entry for entry in model.graph.input if entry.name != picture.name]:
            model.graph.input.remove(extra)
        runnable = np.frombuffer(model.SerializeToString(), np.uint8)
        self._replicas = Replicas(lambda: cv2.dnn.readNetFromONNX(runnable))

    def __call__(self, faces: Bytes) -> Floats:
        return np.array([self._forward(face) for face in faces], np.float32)

    def _forward(self, face: Bytes) -> Floats:
        planes = np.ascontiguousarray(face.transpose(2, 0, 1)[None], np.float32)
        with self._replicas.borrowed() as network:
            network.setInput((planes - self.mean) / self.deviation)
            return np.array(network.forward(), np.float32).ravel()


def _normalises(model: Any, picture: str) -> bool:
    """Whether arithmetic is done on the pixels before anything but moving them about."""
    moves = ("Cast", "Concat", "Gather", "Identity", "Slice", "Split", "Transpose", "Unsqueeze")
    pixels = {picture}
    for node in model.graph.node:
        if pixels.isdisjoint(node.input):
            continue
        if node.op_type in ("Add", "Sub", "Mul", "Div"):
            return True
        if node.op_type in moves:
            pixels.update(node.output)
    return False
