"""A close look at the vote's peaks: bringing each into register, and judging it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, islice

import numpy as np

from fusiform.arrays import Floats, Points
from fusiform.hierarchy import frames as geometry
from fusiform.hierarchy.hog import hog_rows
from fusiform.hierarchy.linear import Judge, Linear
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.windows import Window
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
"""Each reads off how far a frame is from the face in it. They run from coarse to fine."""


def glance(pyramid: Pyramid, frames: Points, window: Window = GLANCE) -> Floats:
    """Layer 1 of each frame, resampled upright at the window's size. A row per frame."""
    crops = pyramid.crops(frames, window.grid, window.pixels_per_face)
    return hog_rows(crops, window.pixels_per_cell)


def refine(pyramid: Pyramid, frames: Points, steps: Steps, window: Window = GLANCE) -> Points:
    for step in steps:
        frames = geometry.moved(frames, step(glance(pyramid, frames, window)))
    return frames


def examine(
    pyramid: Pyramid, steps: Steps, judge: Judge, groups: Sequence[Points]
) -> list[tuple[Points, Floats]]:
    """For each group, its hopeful peaks' refined frames and the log-odds that they are faces."""
    chunked = [
        np.array_split(peaks[peaks[:, 0].imag.argsort()], max(-(-len(peaks) // CHUNK), 1))
        for peaks in groups
    ]
    followed = iter(shared_map(partial(_follow, pyramid, steps, judge), list(chain(*chunked))))
    by_group = (zip(*islice(followed, len(chunks)), strict=True) for chunks in chunked)
    return [(np.concatenate(frames), np.concatenate(logits)) for frames, logits in by_group]


def _follow(pyramid: Pyramid, steps: Steps, judge: Judge, peaks: Points) -> tuple[Points, Floats]:
    if not len(peaks):
        return peaks, np.empty(0)
    coarse, middle, fine = steps
    frames = refine(pyramid, peaks, (coarse,))
    features = glance(pyramid, frames)
    early = judge(features)
    hopeful = early > LEAST_EARLY_LOGIT
    if not hopeful.any():
        return frames[:0], np.empty(0)
    frames = geometry.moved(frames, middle(features))
    frames = _converged(pyramid, _distinct(frames[hopeful], early[hopeful]), middle)
    # A face's mirror image is a face, so it gives a second opinion with errors of its own.
    crops = pyramid.crops(frames, GLANCE.grid, GLANCE.pixels_per_face)
    features = hog_rows(np.concatenate([crops, crops[..., ::-1]]), GLANCE.pixels_per_cell)
    moves, mirrored_moves = fine(features).reshape(2, len(frames), -1)
    frames = geometry.moved(frames, (moves + mirrored_moves * [-1, 1, 1, -1]) / 2)
    return frames, judge(features).reshape(2, -1).mean(axis=0)


def _converged(pyramid: Pyramid, frames: Points, step: Linear) -> Points:
    """An unusual face, or a peak at the wrong scale, takes more than one step."""
    moving = np.arange(len(frames))
    for _ in range(MOST_STEPS):
        moves = step(glance(pyramid, frames[moving]))
        frames[moving] = geometry.moved(frames[moving], moves)
        moving = moving[abs(moves).max(axis=1) > SETTLED_MOVE]
        if not len(moving):
            break
    return frames


def _distinct(frames: Points, strengths: Floats) -> Points:
    """Several peaks lead to one face. Only the strongest is worth following."""
    gaps = abs(frames[:, None] - frames).sum(axis=2) / abs(frames[:, 1])
    return frames[~((gaps < SAME_PLACE) & (strengths[:, None] > strengths)).any(axis=0)]
