"""The photos that the heads learn from: clear, unmasked faces in ordinary colour."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fusiform.face3d.inference.found_face import FoundFace
from fusiform.perception import Perception
from training.sources import TRAINING_FOLDS, Sources, lfw_people

LFW_SHARE = 0.36
"""FairFace has every age and skin tone, but only LFW shows the hair, and people twice."""
LEAST_QUALITY = 0.86
MOST_TURN = 0.4
"""How far the nose may be from between the eyes, in their distance."""
WARMTH = (0.12, 0.95)
"""The log of red over blue in the middle of a face. Grey photos and stage lights lie outside."""
DIMMEST = 0.5
"""Even a dark face has something this bright near it, if the photo is well exposed."""


class Sitter(NamedTuple):
    face: FoundFace
    person: int
    """Two photos of one person show how much of a fitted shape is the photo's doing."""


def sitters(photos: Path, count: int) -> list[Sitter]:
    """About `count` faces. The people are shuffled, and each one's photos are together."""
    couples = (
        list(islice(_clear_faces(own), 2))
        for own in lfw_people(TRAINING_FOLDS).values()
        if len(own) > 1
    )
    people = list(islice((own for own in couples if len(own) == 2), round(LFW_SHARE * count / 2)))
    everyday = _clear_faces(Sources(photos).fairface().training)
    people += [[face] for face in islice(everyday, count - 2 * len(people))]
    order = np.random.default_rng(0).permutation(len(people)).tolist()
    return [Sitter(face, person) for person in order for face in people[person]]


def _clear_faces(photos: Sequence[Path]) -> Iterator[FoundFace]:
    for seen in Perception.load().sightings(photos, signatures=False, main_face=True):
        found = seen.detections
        if not found or found.qualities[0] < LEAST_QUALITY:
            continue
        face = FoundFace.of(seen.scene.photo.pixels, found[0])
        left, right, nose = found.landmarks[0, :3]
        picture = face.resampled()[0]
        red, _, blue = picture[56:84, 44:84].mean(axis=(0, 1)) + 0.01
        if (
            abs(((nose - left) / (right - left)).real - 0.5) < MOST_TURN
            and WARMTH[0] < np.log(red / blue) < WARMTH[1]
            and np.quantile(picture[32:108, 32:96, 0], 0.98) > DIMMEST
        ):
            yield face
