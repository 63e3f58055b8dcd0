"""The landmarks of training photos: YuNet's for the finder, and the finder's for the encoder."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from fusiform.finders.builtin.finder import BuiltinFinder
from fusiform.geometry.scene import Scene
from fusiform.io.photos import read

Labels = tuple[NDArray[np.complex64], NDArray[np.float32]]
"""Each face's five landmarks, and its score."""
Labeller = Callable[[NDArray[np.uint8], Sequence[float]], Labels]
"""Takes a BGR photo, and the scales at which its faces are best seen."""

MIRRORED = [1, 0, 2, 4, 3]
"""Where each of the five landmarks goes in a mirror image."""
FAINTEST = 0.3
MARGIN = 16
"""Pixels of black round a photo, without which YuNet misses faces that fill it."""


def own_labels(bgr: NDArray[np.uint8], _: Sequence[float]) -> Labels:
    """The bundled finder's, so that the encoder learns from the crops that it will be given."""
    faces = BuiltinFinder().find(Scene(read(bgr[..., ::-1], colour=True)), main_face=False)
    return faces.landmarks.astype(np.complex64), faces.scores.astype(np.float32)


class YuNetLabeller:
    """For upright photos. Landmarks are averaged over sizes and mirror images."""

    def __init__(self, yunet: bytes) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        weights, nothing = np.frombuffer(yunet, np.uint8), np.empty(0, np.uint8)
        self._yunet = cv2.FaceDetectorYN.create("onnx", weights, nothing, (32, 32), FAINTEST)

    def __call__(self, bgr: NDArray[np.uint8], scales: Sequence[float]) -> Labels:
        """Each face's landmarks, and its score at the scale that suits both mirror images best."""
        views = [(scale, mirror) for scale in scales for mirror in (False, True)]
        found = [self._detect(bgr, *view) for view in views]
        view_of = np.repeat(np.arange(len(views)), [len(scores) for *_, scores in found])
        landmarks, widths, scores = map(np.concatenate, zip(*found, strict=True))
        centres, waiting = landmarks.mean(axis=1), np.argsort(-scores)
        faces, strengths = [], []
        while len(waiting):
            best = waiting[0]
            is_same = abs(centres[waiting] - centres[best]) < 0.3 * widths[best]
            is_same &= abs(np.log(widths[waiting] / widths[best])) < 0.6
            same, waiting = waiting[is_same], waiting[~is_same]
            by_view = np.zeros(len(views))
            np.maximum.at(by_view, view_of[same], scores[same])
            faces.append(np.average(landmarks[same], axis=0, weights=scores[same] ** 4))
            strengths.append(by_view.reshape(-1, 2).mean(axis=1).max())
        return np.array(faces, np.complex64).reshape(-1, 5), np.array(strengths, np.float32)

    def _detect(
        self, bgr: NDArray[np.uint8], scale: float, mirror: bool
    ) -> tuple[NDArray[np.complex128], NDArray[np.float64], NDArray[np.float64]]:
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        view = cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=method)
        view = cv2.copyMakeBorder(view[:, ::-1] if mirror else view, *[MARGIN] * 4, 0)
        self._yunet.setInputSize(view.shape[1::-1])
        found = self._yunet.detect(view)[1]
        rows = np.empty((0, 15)) if found is None else found.astype(np.float64)
        rows = rows[np.isfinite(rows).all(axis=1) & (rows[:, 2] > 1)]
        landmarks = (rows[:, 4:14:2] + 1j * rows[:, 5:14:2] + (0.5 - MARGIN) * (1 + 1j)) / scale
        if mirror:
            landmarks = bgr.shape[1] - landmarks.conj()[:, MIRRORED]
        return landmarks, rows[:, 2] / scale, rows[:, 14]
