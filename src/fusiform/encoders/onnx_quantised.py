"""An ONNX face network in 8 bits, run by the engine.

Quantising needs the range of every channel on real faces: with ranges from synthetic pictures,
SFace's cosine with itself in float falls below 0.9. So they are measured once, and kept in a file.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from fusiform import nn
from fusiform.arrays import Bytes, Floats, unit
from fusiform.encoders.onnx_float import FloatNetwork
from fusiform.nn.cache import cached
from fusiform.nn.storage import deserialise, serialise

FEWEST_FACES = 48
CHECKED_EVERY = 7
"""Every so many faces, one is kept to check the result."""
CLIPPED = 4e-6
LARGEST_ERROR = 0.01
"""As a share of the variance between signatures. For well-spread ones, it is a cosine of 0.995."""


@dataclass(frozen=True)
class ActivationRanges:
    """All that is needed, beside a network's file, to quantise it."""

    checksum: str
    """The file's SHA-256."""
    fingerprint: str
    mean: float
    deviation: float
    """As in `FloatNetwork`."""
    ranges: Floats
    """From `nn.measure_ranges`."""


def measure(content: bytes, checksum: str, faces: Bytes) -> ActivationRanges:
    """Measure a network's ranges, and check that it keeps its signatures when quantised by them.

    Parameters
    ----------
    content, checksum
        The ONNX file and its SHA-256.
    faces
        uint8 RGB crops, (count, height, width, 3).

    Raises
    ------
    nn.UnsupportedGraphError
        If the engine cannot take the network, or cannot be shown to run it accurately.
    """
    if len(faces) < FEWEST_FACES:
        raise nn.UnsupportedGraphError(f"measuring its ranges takes {FEWEST_FACES} faces")
    exact = FloatNetwork(content)
    graph = nn.from_onnx(content, faces.shape[1:3], mean=exact.mean, deviation=exact.deviation)
    faces = np.array([_varied(face, index) for index, face in enumerate(faces)])
    checked = np.arange(len(faces)) % CHECKED_EVERY == 0
    ranges = nn.measure_ranges(graph, faces[~checked], clipped=CLIPPED)

    expected = unit(exact(faces[checked]))
    outputs = nn.Network(nn.quantise(graph, ranges))(faces[checked])
    errors = unit(outputs.reshape(expected.shape)) - expected
    if not np.mean(errors**2) <= LARGEST_ERROR * expected.var(axis=0).mean():
        raise nn.UnsupportedGraphError("8 bits would change its signatures too much")
    return ActivationRanges(checksum, exact.fingerprint, exact.mean, exact.deviation, ranges)


def quantised_network(
    read: Callable[[], bytes], size: tuple[int, int], measured: ActivationRanges, digest: str
) -> nn.Network:
    """Return the network from the cache, or else `read` its file and quantise it.

    `size` is that of a crop, and `digest` identifies `measured`.

    Raises
    ------
    nn.UnsupportedGraphError
        If the engine cannot take the network with these ranges.
    """

    def quantise() -> bytes:
        graph = nn.from_onnx(read(), size, mean=measured.mean, deviation=measured.deviation)
        if measured.ranges.shape[1] != sum(graph.channels):
            raise nn.UnsupportedGraphError("its ranges were measured on other layers")
        return serialise({"encoder": nn.quantise(graph, measured.ranges)})

    return nn.Network(deserialise(cached("encoder", digest, quantise))["encoder"])


def _varied(face: Bytes, index: int) -> Bytes:
    """Half the faces are made dark, grey, blurred or harsh, as some photos to come will be."""
    match index % 8:
        case 1:
            return face // 4
        case 3:
            return face.mean(axis=2, keepdims=True).astype(np.uint8).repeat(3, axis=2)
        case 5:
            return np.asarray(cv2.GaussianBlur(face, (0, 0), 2.5), np.uint8)
        case 7:
            return (128 + 1.5 * (face - face.mean())).clip(0, 255).astype(np.uint8)
    return face
