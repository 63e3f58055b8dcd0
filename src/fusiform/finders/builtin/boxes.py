"""Faces whose places someone else has given."""

from functools import partial

import numpy as np

from fusiform.arrays import Points
from fusiform.finders.builtin.finder import networks
from fusiform.finders.builtin.verifier import verify
from fusiform.geometry.alignments import coincidences
from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import MOST_OVERLAP
from fusiform.geometry.scene import Scene

LEAST_SCORE = 0.05
"""Someone has said that a face is there, so a faint sign of one is enough."""


def seen_from_all_sides(scene: Scene, places: Points) -> Detections:
    """Return the verifier's best look at each of `places`, of four that are a quarter turn apart.

    A look that strays to another face has a score of zero.
    """
    turns = np.stack([np.ones(4), 1j ** np.arange(4)], axis=1)
    aims = (places[:, None] * turns).reshape(-1, 2)
    look_at = partial(verify, networks()["verifier"], [scene] * len(aims))
    # A rough box is further off than a proposal, so the looks need longer to settle.
    looks = look_at(look_at(aims).alignments)
    scores = looks.scores * (coincidences(looks.alignments, aims) > MOST_OVERLAP)
    best = 4 * np.arange(len(places)) + scores.reshape(-1, 4).argmax(axis=1)
    return Detections(looks.alignments, scores, looks.landmarks, looks.qualities)[best]


def faces_at(scene: Scene, places: Points) -> Detections:
    """Return a face for each of `places`: as the verifier sees it, or else as it was given."""
    seen = seen_from_all_sides(scene, places)
    given = Detections.estimated(places, seen.scores)
    rows = np.arange(len(places)) + len(places) * (seen.scores < LEAST_SCORE)
    return Detections.concatenate([seen, given])[rows]
