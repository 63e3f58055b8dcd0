"""The two stages as a `FaceFinder`."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from fusiform import nn
from fusiform.arrays import Bools, Floats, Ints, Points
from fusiform.encoders.interface import Encoder
from fusiform.finders.builtin.proposer import propose
from fusiform.finders.builtin.verifier import verify
from fusiform.finders.interface import FaceFinder
from fusiform.geometry.alignments import coincidences
from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import MOST_OVERLAP, listed, prominence
from fusiform.geometry.scene import Scene
from fusiform.geometry.suppression import overlapping, separate

WEIGHTS = Path(__file__).parents[2] / "models" / "finder.safetensors"
MOST_GAIN = 1.5
"""Verifying seldom makes a face more than this much more prominent than its proposal."""
DOUBTFUL_QUALITY = 0.6
"""A face that shows less may turn out to be a body, so it does not end the search."""
_NOBODY = Detections.estimated(np.empty((0, 2), complex), np.empty(0))


class BuiltinFinder(FaceFinder):
    """Finds faces at any tilt. It works alike for every encoder.

    A `least_score` under one half lets in fainter faces, and more that are false.
    """

    name = "builtin"
    needs_colour = True

    def __init__(self, _: Encoder | None = None, least_score: float = 0.5) -> None:
        self._least_score = least_score
        self._proposer, self._verifier = networks()["proposer"], networks()["verifier"]

    def find(self, scene: Scene, main_face: bool) -> Detections:
        """See `FaceFinder.find`."""
        return self.find_all([scene], main_face)[0]

    def find_all(self, scenes: Sequence[Scene], main_face: bool) -> list[Detections]:
        """See `FaceFinder.find_all`. The proposals of all the scenes are worked on together."""
        proposals, photos = propose(self._proposer, scenes)
        limits = [(*scene.photo.pixels.shape[1::-1], scene.min_face) for scene in scenes]
        widths, heights, min_faces = np.array(limits)[photos].T
        hopes = MOST_GAIN * prominence(proposals, np.ones(len(proposals)), widths, heights)
        is_open = np.ones(len(proposals), bool)
        faces, origins = _NOBODY, np.empty(0, np.intp)  # Each face, and its proposal.
        for turn in _turns(proposals, photos, hopes):
            if not len(turn := turn[is_open[turn]]):
                continue
            seen = verify(self._verifier, [scenes[own] for own in photos[turn]], proposals[turn])
            is_new = seen.scores > self._least_score
            if faces and is_new.any():
                is_new &= _are_apart(seen.alignments, photos[turn], faces, photos[origins])
            if not is_new.any():
                continue
            faces, origins = (
                Detections.concatenate([faces, seen[is_new]]),
                np.r_[origins, turn[is_new]],
            )
            rows = listed(
                faces, widths[origins], heights[origins], min_faces[origins], photos[origins]
            )
            faces, origins = faces[rows], origins[rows]
            is_open[is_open] = _are_apart(
                proposals[is_open], photos[is_open], faces, photos[origins]
            )
            if main_face:
                best = np.zeros(len(scenes))
                ranks = prominence(
                    faces.alignments, faces.scores, widths[origins], heights[origins]
                )
                np.maximum.at(best, photos[origins], ranks)
                best[photos[origins][faces.qualities < DOUBTFUL_QUALITY]] = 0
                is_open &= hopes > best[photos]
        is_face = ~_are_bodies(faces, photos[origins])
        faces, origins = faces[is_face], origins[is_face]
        bounds = pairwise(photos[origins].searchsorted(np.arange(len(scenes) + 1)))
        return [faces[start : min(end, start + 1) if main_face else end] for start, end in bounds]


def _turns(proposals: Points, photos: Ints, hopes: Floats) -> list[Ints]:
    """The order of verifying. A face has several proposals, and the likeliest often settles it.

    Each photo's most hopeful goes first, so that its main face is the same whether or not the rest
    follow.
    """
    order = np.arange(len(proposals))
    leaders = separate(proposals, -order.astype(float), MOST_OVERLAP, photos=photos)
    leaders = leaders[np.argsort(-hopes[leaders])]
    firsts = np.unique(photos[leaders], return_index=True)[1]
    return [leaders[firsts], np.delete(leaders, firsts), np.delete(order, leaders)]


def _are_apart(alignments: Points, photos: Ints, faces: Detections, faces_photos: Ints) -> Bools:
    """Whether each of `alignments` is none of the `faces` in its photo."""
    both, count = np.concatenate([alignments, faces.alignments]), len(alignments)
    lower, higher = overlapping(both, MOST_OVERLAP, coincidences, np.r_[photos, faces_photos])
    return np.bincount(lower[higher >= count], minlength=count)[:count] == 0


def _are_bodies(faces: Detections, photos: Ints) -> Bools:
    """Upside down, a head and a plain shirt pass for a masked face, with the true one inside it."""
    are_bodies = np.zeros(len(faces), bool)
    for row in np.flatnonzero(faces.qualities < DOUBTFUL_QUALITY):
        others = faces[slice(*photos.searchsorted([photos[row], photos[row] + 1]))]
        centre, axis = faces.alignments[row]
        offsets, turns = ((others.alignments - [centre, 0]) / axis).T
        are_bodies[row] = np.any(
            (abs(offsets) < 0.6)
            & (abs(turns) < 0.6)
            & (turns.real < 0)
            & (others.qualities > DOUBTFUL_QUALITY)
        )
    return are_bodies


@cache
def networks() -> dict[str, nn.Network]:
    """Return the bundled "proposer" and "verifier"."""
    return {name: nn.Network(graph) for name, graph in nn.load(WEIGHTS).items()}
