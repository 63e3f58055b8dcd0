"""The second stage: a close look at each proposal, for a verdict, landmarks and a quality."""

from collections.abc import Callable, Sequence

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points, logistic
from fusiform.geometry import arcface
from fusiform.geometry.crops import warped
from fusiform.geometry.detections import Detections
from fusiform.geometry.octaves import nearest_octave
from fusiform.geometry.scene import Scene
from fusiform.parallel import shared_rows

SIDE = 64
ALIGNMENT = np.array([32 + 32j, 36])
"""Where a face should lie in the network's crop."""
OUTPUTS = 12
"""A logit, a quality, and the offsets of five landmarks."""
LANDMARK_UNIT = 0.1
"""Face widths to one unit of the network's offsets."""
HOPELESS_LOGIT = -4.0
SETTLED = 0.08
"""A look that moves its face by less than this, in face widths or radians, was well aimed."""
MOST_LOOKS = 3
EVEN_LOGIT = 2.2
"""The logit that gets a score of one half. It was chosen on photos that were not trained on."""


def verify(
    network: Callable[[Bytes], Floats], scenes: Sequence[Scene], proposals: Points
) -> Detections:
    """Look at each proposal, and again at wherever its landmarks say that the face is.

    Parameters
    ----------
    network
        Gives twelve numbers for a crop: a logit, a quality, and the five landmarks' offsets from
        the template, first across and then down.
    scenes
        The one that each proposal is in.
    proposals
        Rough alignments at any tilt.

    Returns
    -------
    Detections
        A row for each proposal. Those with a score over one half are faces.
    """

    def look_at(rows: Ints) -> Floats:
        return network(_crops([scenes[row] for row in rows], alignments[rows]))

    alignments = proposals.astype(complex)
    landmarks = arcface.placed(arcface.TEMPLATE, alignments)
    logits, qualities = np.zeros((2, len(alignments)))
    waiting = np.arange(len(alignments))
    for look in range(MOST_LOOKS):
        if not len(waiting):
            break
        aims = alignments[waiting]
        outputs = shared_rows(look_at, waiting, least=4)
        logits[waiting], qualities[waiting] = outputs[:, :2].T
        offsets = LANDMARK_UNIT * (outputs[:, 2:7] + 1j * outputs[:, 7:])
        landmarks[waiting] = arcface.placed(arcface.TEMPLATE + offsets, aims)
        alignments[waiting] = arcface.align(landmarks[waiting])
        moves = abs((alignments[waiting] - aims) / aims[:, 1:]).max(axis=1)
        waiting = waiting[(logits[waiting] > HOPELESS_LOGIT) & ((moves > SETTLED) | (look == 0))]
    return Detections(alignments, logistic(logits - EVEN_LOGIT), landmarks, qualities.clip(0, 1))


def _crops(scenes: list[Scene], alignments: Points) -> Bytes:
    shrinks = abs(alignments[:, 1] / ALIGNMENT[1]).tolist()
    levels = list(map(nearest_octave, shrinks, (len(scene.octaves) for scene in scenes)))
    pictures = [scene.octaves[level] for scene, level in zip(scenes, levels, strict=True)]
    return warped(pictures, alignments / np.exp2(levels)[:, None], SIDE, ALIGNMENT)
