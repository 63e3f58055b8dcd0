"""A close look at the vote's peaks: bringing each into register, and judging it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, islice

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.geometry import alignments as geometry
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.judge import Judge
from fusiform.hierarchy.features.hog import hog_rows
from fusiform.hierarchy.features.windows import Window
from fusiform.numerics.linear import Linear
from fusiform.parallel import shared_map

GLANCE = Window(rows=12, columns=10, pixels_per_cell=4, pixels_per_face=38)
LEAST_EARLY_LOGIT = -5.0
"""Peaks judged below this after one step are not worth a second."""
SAME_PLACE = 0.12
"""In face widths, summed over the centre and the axis."""
MOST_STEPS = 4
SETTLED_MOVE = 0.03
CHUNK = 40
"""Peaks followed together. It does not depend on the cores, so neither does the result."""

Steps = tuple[Linear, ...]
"""Each reads off how far an alignment is from the face in it. They run from coarse to fine."""


def glance(pyramid: Pyramid, alignments: Points, window: Window = GLANCE) -> Floats:
    """Return a row of layer 1 for each of the `alignments`, resampled upright to `window`."""
    crops = pyramid.crops(alignments, window.grid, window.pixels_per_face)
    return hog_rows(crops, window.pixels_per_cell)


def refine(pyramid: Pyramid, alignments: Points, steps: Steps, window: Window = GLANCE) -> Points:
    """Return `alignments` moved by each of the `steps`, which read `pyramid` through `window`."""
    for step in steps:
        alignments = geometry.moved(alignments, step(glance(pyramid, alignments, window)))
    return alignments


def examine(
    pyramid: Pyramid, steps: Steps, judge: Judge, groups: Sequence[Points]
) -> list[tuple[Points, Floats]]:
    """Refine each of the `groups` of peaks by `steps`, and put the hopeful ones to the `judge`.

    Returns, for each group, their alignments in `pyramid` and their log-odds of being faces.
    """
    chunked = [
        np.array_split(peaks[peaks[:, 0].imag.argsort()], max(-(-len(peaks) // CHUNK), 1))
        for peaks in groups
    ]
    followed = iter(shared_map(partial(_follow, pyramid, steps, judge), list(chain(*chunked))))
    by_group = (zip(*islice(followed, len(chunks)), strict=True) for chunks in chunked)
    return [(np.concatenate(alignments), np.concatenate(logits)) for alignments, logits in by_group]


def _follow(pyramid: Pyramid, steps: Steps, judge: Judge, peaks: Points) -> tuple[Points, Floats]:
    if not len(peaks):
        return peaks, np.empty(0)
    coarse, middle, fine = steps
    alignments = refine(pyramid, peaks, (coarse,))
    features = glance(pyramid, alignments)
    early = judge(features)
    hopeful = early > LEAST_EARLY_LOGIT
    if not hopeful.any():
        return alignments[:0], np.empty(0)
    alignments = geometry.moved(alignments, middle(features))
    alignments = _converged(pyramid, _distinct(alignments[hopeful], early[hopeful]), middle)
    # A face's mirror image is a face, so it gives a second opinion with errors of its own.
    crops = pyramid.crops(alignments, GLANCE.grid, GLANCE.pixels_per_face)
    features = hog_rows(np.concatenate([crops, crops[..., ::-1]]), GLANCE.pixels_per_cell)
    moves, mirrored_moves = fine(features).reshape(2, len(alignments), -1)
    alignments = geometry.moved(alignments, (moves + mirrored_moves * [-1, 1, 1, -1]) / 2)
    return alignments, judge(features).reshape(2, -1).mean(axis=0)


def _converged(pyramid: Pyramid, alignments: Points, step: Linear) -> Points:
    """An unusual face, or a peak at the wrong scale, takes more than one step."""
    moving = np.arange(len(alignments))
    for _ in range(MOST_STEPS):
        moves = step(glance(pyramid, alignments[moving]))
        alignments[moving] = geometry.moved(alignments[moving], moves)
        moving = moving[abs(moves).max(axis=1) > SETTLED_MOVE]
        if not len(moving):
            break
    return alignments


def _distinct(alignments: Points, strengths: Floats) -> Points:
    """Several peaks lead to one face. Only the strongest is worth following."""
    gaps = abs(alignments[:, None] - alignments).sum(axis=2) / abs(alignments[:, 1])
    return alignments[~((gaps < SAME_PLACE) & (strengths[:, None] > strengths)).any(axis=0)]
