"""The two stages as a `FaceFinder`."""

from functools import cache
from pathlib import Path

import numpy as np

from fusiform import nn
from fusiform.arrays import Floats, Ints, Points
from fusiform.encoders.interface import Encoder
from fusiform.finders.builtin.proposer import propose
from fusiform.finders.builtin.verifier import verify
from fusiform.geometry.alignments import coincidences, separate
from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import MOST_OVERLAP, listed, prominence
from fusiform.geometry.scene import Scene

WEIGHTS = Path(__file__).parents[2] / "models" / "finder.safetensors"
MOST_GAIN = 1.5
"""Verifying seldom makes a face more than this much more prominent than its proposal."""
_NOBODY = Detections.estimated(np.empty((0, 2), complex), np.empty(0))


class BuiltinFinder:
    """Finds faces at any tilt. It works alike for every encoder."""

    name = "builtin"
    needs_colour = True

    def __init__(self, _: Encoder) -> None:
        self._proposer, self._verifier = network("proposer"), network("verifier")

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """See `FaceFinder.find`."""
        height, width = scene.photo.pixels.shape[:2]
        proposals = propose(self._proposer, scene.octaves, scene.min_face)
        hopes = MOST_GAIN * prominence(proposals, np.ones(len(proposals)), width, height)
        faces, is_open = _NOBODY, np.ones(len(proposals), bool)
        for turn in _turns(proposals, hopes, main_face):
            if not len(turn := turn[is_open[turn]]):
                continue
            seen = verify(self._verifier, scene.octaves, proposals[turn])
            if not (found := seen[seen.scores > 0.5]):
                continue
            faces = listed(Detections.concatenate([faces, found]), width, height, scene.min_face)
            for face in faces.alignments:
                is_open &= coincidences(proposals, face) <= MOST_OVERLAP
            if main_face and faces:
                is_open &= hopes > prominence(faces.alignments, faces.scores, width, height)[0]
        return faces[: 1 if main_face else None]


def _turns(proposals: Points, hopes: Floats, main_face: bool) -> list[Ints]:
    """The order of verifying. A face has several proposals, and the likeliest often settles it."""
    order = np.arange(len(proposals))
    leaders = separate(proposals, -order.astype(float), MOST_OVERLAP)
    others = np.delete(order, leaders)
    if main_face:
        return [*np.split(leaders[np.argsort(-hopes[leaders])], [1]), others]
    return [leaders, others]


@cache
def network(name: str) -> nn.Network:
    """Return the bundled "proposer" or "verifier"."""
    return nn.Network(nn.load(WEIGHTS)[name])
