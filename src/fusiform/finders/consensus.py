"""A hierarchy's consensus as the finder."""

from functools import partial

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.encoders.interface import Encoder
from fusiform.encoders.onnx import NetworkEncoder
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.consensus.finder import Finder
from fusiform.io import downloads

EVEN_LENGTH = 7.0
"""SFace's raw output is about 4 long for clutter, 9 for a profile and 13 for a clear face."""


class ConsensusFinder:
    """In front of SFace, it asks that network about its close calls."""

    def __init__(self, finder: Finder, encoder: Encoder) -> None:
        self._finder = finder
        self._sface: NetworkEncoder | None = None
        if isinstance(encoder, NetworkEncoder) and encoder.fingerprint == downloads.SFACE.sha256:
            self._sface = encoder
        self.needs_colour = self._sface is not None

    def find(self, scene: Scene, main_face: bool) -> tuple[Points, Floats]:
        opinion = partial(_log_odds, self._sface, scene) if self._sface else None
        return self._finder.find(
            scene.pyramid, scene.min_face, main_face=main_face, second_opinion=opinion
        )


def _log_odds(sface: NetworkEncoder, scene: Scene, alignments: Points) -> Floats:
    return np.linalg.norm(sface.outputs(scene, alignments), axis=1) - EVEN_LENGTH
