"""The two stages as a `FaceFinder`."""

from functools import cache
from pathlib import Path

import numpy as np

from fusiform import nn
from fusiform.arrays import Bools, Floats, Ints, Points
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
        self._proposer, self._verifier = networks()["proposer"], networks()["verifier"]

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """See `FaceFinder.find`."""
        height, width = scene.photo.pixels.shape[:2]
        proposals = propose(self._proposer, scene.octaves, scene.min_face)
        hopes = MOST_GAIN * prominence(proposals, np.ones(len(proposals)), width, height)
        faces, is_open = _NOBODY, np.ones(len(proposals), bool)
        for turn in _turns(proposals, hopes):
            if not len(turn := turn[is_open[turn]]):
                continue
            seen = verify(self._verifier, scene.octaves, proposals[turn])
            is_new = (seen.scores > 0.5) & _are_apart(seen.alignments, faces)
            if not (found := seen[is_new]):
                continue
            faces = listed(Detections.concatenate([faces, found]), width, height, scene.min_face)
            is_open &= _are_apart(proposals, faces)
            if main_face and faces:
                is_open &= hopes > prominence(faces.alignments, faces.scores, width, height)[0]
        return faces[: 1 if main_face else None]


def _turns(proposals: Points, hopes: Floats) -> list[Ints]:
    """The order of verifying. A face has several proposals, and the likeliest often settles it.

    The most hopeful goes alone, so that the main face is the same whether or not the rest follow.
    """
    order = np.arange(len(proposals))
    leaders = separate(proposals, -order.astype(float), MOST_OVERLAP)
    return [*np.split(leaders[np.argsort(-hopes[leaders])], [1]), np.delete(order, leaders)]


def _are_apart(alignments: Points, faces: Detections) -> Bools:
    is_apart = np.ones(len(alignments), bool)
    for face in faces.alignments:
        is_apart &= coincidences(alignments, face) <= MOST_OVERLAP
    return is_apart


@cache
def networks() -> dict[str, nn.Network]:
    """Return the bundled "proposer" and "verifier"."""
    return {name: nn.Network(graph) for name, graph in nn.load(WEIGHTS).items()}
