"""An outside detector in front of any encoder, as Liao et al. propose."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from fusiform.arrays import Bytes
from fusiform.encoders.interface import Encoder
from fusiform.finders.builtin.boxes import seen_from_all_sides
from fusiform.finders.interface import FaceFinder
from fusiform.geometry import arcface
from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import listed
from fusiform.geometry.scene import Scene
from fusiform.io import downloads
from fusiform.numerics.replicas import Replicas

LEAST_SCORE = 0.8
SMALLEST_PIXELS = 24
"""The photo is shrunk until the narrowest wanted face is this wide, but not under `LEAST_SIDE`."""
LEAST_SIDE = 256
MOST_SIDE = 2560
MOST_TILT_ERROR = 0.2
"""In radians."""


class YuNetFinder(FaceFinder):
    """YuNet as a `FaceFinder`. Our verifier corrects its faces' tilt, and gives their quality.

    Raises ModelError if the network cannot be read or downloaded.
    """

    name = "yunet"
    needs_colour = True

    def __init__(self, _: Encoder) -> None:
        self._detectors = _detectors()

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """See `FaceFinder.find`."""
        pixels = scene.photo.pixels
        height, width = pixels.shape[:2]
        longer = max(width, height)
        side = np.clip(
            longer * SMALLEST_PIXELS / scene.min_face, min(LEAST_SIDE, longer), MOST_SIDE
        )
        # YuNet loses faces of more than some hundred pixels, so close-ups get a second pass.
        sides = [side, LEAST_SIDE] if side > 1.25 * LEAST_SIDE else [side]
        candidates = Detections.concatenate(self._detect(pixels, own / longer) for own in sides)
        rows = listed(candidates, width, height, scene.min_face)
        return _righted(candidates[rows[: 1 if main_face else None]], scene)

    def _detect(self, pixels: Bytes, scale: float) -> Detections:
        size = tuple(max(round(length * scale), 1) for length in pixels.shape[1::-1])
        small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        # Its coarsest features need some room.
        padded = np.pad(
            small[..., ::-1], [(0, max(64 - size[1], 0)), (0, max(64 - size[0], 0)), (0, 0)]
        )
        with self._detectors.borrowed() as detector:
            detector.setInputSize(padded.shape[1::-1])
            found = detector.detect(padded)[1]
        rows = np.empty((0, 15)) if found is None else found.astype(np.float64)
        landmarks = rows[:, 4:14:2] + 1j * rows[:, 5:14:2] + (0.5 + 0.5j)
        faces = Detections.estimated(arcface.align(landmarks), rows[:, 14])
        return replace(faces, landmarks=landmarks).scaled(1 / scale)


def _righted(faces: Detections, scene: Scene) -> Detections:
    """YuNet draws upright landmarks on a tilted face, so our verifier checks from all sides."""
    best = seen_from_all_sides(scene, faces.alignments)
    tilts = abs(np.angle(best.alignments[:, 1] / faces.alignments[:, 1]))
    is_wrong = ((best.scores > 0.5) & (tilts > MOST_TILT_ERROR))[:, None]
    return Detections(
        np.where(is_wrong, best.alignments, faces.alignments),
        faces.scores,
        np.where(is_wrong, best.landmarks, faces.landmarks),
        best.qualities,
    )


@cache
def _detectors() -> Replicas[cv2.FaceDetectorYN]:
    weights, no_config = np.frombuffer(downloads.YUNET.read(), np.uint8), np.empty(0, np.uint8)
    return Replicas(
        lambda: cv2.FaceDetectorYN.create("onnx", weights, no_config, (32, 32), LEAST_SCORE)
    )
