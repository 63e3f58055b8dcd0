"""How many other people in a collection look like each face.

An encoder tells apart least well the people that it saw least of in training. They resemble each
other, so among them a good match is weaker evidence than it is for someone who stands alone.
"""

import numpy as np

from fusiform.arrays import Floats
from fusiform.scoring.calibration import Likeness

LOOKALIKES = slice(4, 20)
"""The nearest groups, less the first few, which may be the face's own person."""
WEIGHT = 2.0
USUAL_CREDIT, MOST_CREDIT = 0.7, 1.2
"""With the crowded faces held back, the others can afford a lower bar, by these log-odds."""
BLOCK = 2048


def doubts(signatures: Floats, cohort: Floats, likeness: Likeness) -> Floats:
    """Return the log-odds against the matches of each of `signatures`.

    `cohort` holds some groups' average faces, and `likeness` is the encoder's.
    """
    if len(cohort) < LOOKALIKES.stop:
        return np.zeros(len(signatures))
    crowding = np.concatenate(
        [
            np.sort(block @ cohort.T)[:, ::-1][:, LOOKALIKES].mean(axis=1)
            for block in np.split(signatures, range(BLOCK, len(signatures), BLOCK))
        ]
    )
    excess = WEIGHT * (crowding - np.median(crowding)) / likeness.tail
    return np.maximum(excess - USUAL_CREDIT, -MOST_CREDIT)
