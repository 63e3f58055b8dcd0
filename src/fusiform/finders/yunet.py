"""An outside detector in front of either encoder, as Liao et al. propose."""

from collections.abc import Callable

import cv2
import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry.alignments import separate
from fusiform.geometry.landmarks import alignment_of
from fusiform.geometry.pyramid import Pyramid
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.consensus.finder import MOST_OVERLAP, SIZE_TOLERANCE, prominence
from fusiform.numerics.replicas import Replicas

LEAST_SCORE = 0.8
SMALLEST_PIXELS = 24
"""The photo is shrunk until the narrowest wanted face is this wide, but not under `LEAST_SIDE`."""
LEAST_SIDE = 256
MOST_SIDE = 2560


class YuNetFinder:
    needs_colour = True

    def __init__(self, onnx: bytes, settle: Callable[[Pyramid, Points], Points] | None) -> None:
        """`settle` moves YuNet's alignments into a hierarchy's own register."""
        weights, nothing = np.frombuffer(onnx, np.uint8), np.empty(0, np.uint8)
        self._detectors = Replicas(
            lambda: cv2.FaceDetectorYN.create("onnx", weights, nothing, (32, 32), LEAST_SCORE)
        )
        self._settle = settle

    def find(self, scene: Scene, main_face: bool) -> tuple[Points, Floats]:
        pixels = scene.photo.pixels
        height, width = pixels.shape[:2]
        longer = max(width, height)
        side = np.clip(
            longer * SMALLEST_PIXELS / scene.min_face, min(LEAST_SIDE, longer), MOST_SIDE
        )
        # YuNet loses faces of more than some hundred pixels, so close-ups get a second look.
        sides = [side, LEAST_SIDE] if side > 1.25 * LEAST_SIDE else [side]
        alignments, scores = map(
            np.concatenate, zip(*(self._detect(scene, s / longer) for s in sides), strict=True)
        )
        wide = np.flatnonzero(abs(alignments[:, 1]) >= SIZE_TOLERANCE * scene.min_face)
        kept = wide[separate(alignments[wide], scores[wide], MOST_OVERLAP)]
        ranks = prominence(alignments[kept], scores[kept], width, height)
        kept = kept[np.argsort(-ranks)][: 1 if main_face else None]
        alignments = (
            self._settle(scene.pyramid, alignments[kept]) if self._settle else alignments[kept]
        )
        return alignments, scores[kept]

    def _detect(self, scene: Scene, scale: float) -> tuple[Points, Floats]:
        pixels = scene.photo.pixels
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
        return alignment_of(landmarks / scale), rows[:, 14]
