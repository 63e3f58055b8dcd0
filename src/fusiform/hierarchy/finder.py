"""From votes to faces: each peak of the consensus is refined, judged and kept separate."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fusiform.arrays import Floats, Points, logistic
from fusiform.hierarchy import frames as geometry
from fusiform.hierarchy.hog import hog_rows
from fusiform.hierarchy.linear import Judge, Linear
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.vote import Voter, face_widths
from fusiform.hierarchy.windows import Window
from fusiform.parallel import shared_map

GLANCE = Window(rows=12, columns=10, pixels_per_cell=4, pixels_per_face=38)
SIEVE_BY_DOUBT = ((-1, 0, 2), (-9.0, -5.0, -2.0))
"""The log-odds that a peak needs. A large photo has many faint peaks at its finest scales."""
LEAST_EARLY_LOGIT = -5.0
"""Peaks judged below this after one refinement are not worth a second."""
SAME_PLACE = 0.12
"""In face widths, summed over the centre and the axis."""
MOST_STEPS, SETTLED_MOVE = 4, 0.03
SURE_LOGIT = 3.0
TIERS = (slice(7, None), slice(2, 7), slice(0, 2))
"""Scales searched together. The last two scales are two thirds of the work."""
MOST_GROWTH = 1.33
"""A face this much wider than a tier's coarsest scale belongs to the tier before."""
PORTRAIT_AREA = 8
"""In squared face widths. A smaller face has more places to be faked in, so needs more evidence."""
MOST_OVERLAP = 0.5
SIZE_TOLERANCE = 0.85
"""A width is an estimate, so faces measured this much under the minimum still count."""
CHUNK = 40
"""Peaks followed together. It does not depend on the cores, so neither does the result."""


def glance(pyramid: Pyramid, frames: Points, window: Window = GLANCE) -> Floats:
    """Layer 1 of each frame, resampled upright at the window's size. A row per frame."""
    crops = pyramid.crops(frames, window.grid, window.pixels_per_face)
    return hog_rows(crops, window.pixels_per_cell)


def refine(
    pyramid: Pyramid, frames: Points, steps: tuple[Linear, ...], window: Window = GLANCE
) -> Points:
    """Each step reads off how far a frame is from the face in it, and moves it there."""
    for step in steps:
        frames = geometry.moved(frames, step(glance(pyramid, frames, window)))
    return frames


def prominence(
    frames: Points, scores: Floats, width: float | Floats, height: float | Floats
) -> Floats:
    """The one rule for listing faces: score x width x a bell curve round the photo's centre."""
    spread = (frames[:, 0].real / width - 0.5) ** 2 + (frames[:, 0].imag / height - 0.5) ** 2
    return scores * abs(frames[:, 1]) * np.exp(-8 * spread)


@dataclass(frozen=True)
class Finder:
    voter: Voter
    steps: tuple[Linear, ...]
    judge: Judge

    def find(
        self, pyramid: Pyramid, min_face: float, *, main_face: bool = False, least: float = 0
    ) -> tuple[Points, Floats]:
        """The frames and scores of the faces whose log-odds pass `least`, main face first.

        The search runs from coarse to fine. Once no finer face could outrank a sure one, that
        face is settled as the main face, and `main_face` stops there.
        """
        widths = face_widths(pyramid, min_face)
        frames: Points = np.empty((0, 2), np.complex128)
        logits: Floats = np.empty(0)
        is_settled = False
        for tier in TIERS:
            peaks, scores = self.voter.peaks(pyramid, widths[tier])
            peaks = peaks[scores > np.interp(_doubt(pyramid, peaks), *SIEVE_BY_DOUBT)]
            if not len(peaks):
                continue
            refined, evidence = self._examine(pyramid, peaks)
            sizes, widest = abs(refined[:, 1]), MOST_GROWTH * widths[tier][-1]
            faces = (evidence > least) & (sizes >= SIZE_TOLERANCE * min_face) & (sizes <= widest)
            frames, logits = np.vstack([frames, refined[faces]]), np.append(logits, evidence[faces])
            strengths = logits.copy()
            strengths[: int(is_settled)] = np.inf
            apart = geometry.separate(frames, strengths, MOST_OVERLAP)
            ranks = prominence(
                frames[apart], logistic(logits[apart]), pyramid.width, pyramid.height
            )
            order = apart[np.argsort(-ranks, kind="stable")]
            frames, logits = frames[order], logits[order]
            widest_to_come = MOST_GROWTH * max(widths[: tier.start], default=0)
            is_settled = bool(
                len(order) and logits[0] > SURE_LOGIT and ranks.max() > widest_to_come
            )
            if main_face and is_settled:
                break
        kept = slice(1 if main_face else None)
        return frames[kept], logistic(logits[kept])

    def strongest(self, pyramid: Pyramid, min_face: float) -> Points:
        """The most face-like frame of any picture, however little it looks like a face."""
        faces, _ = self.find(pyramid, min_face, main_face=True)
        if len(faces):
            return faces[0]
        anything = replace(self.voter, least=-np.inf)
        peaks, scores = anything.peaks(pyramid, face_widths(pyramid, min_face))
        if len(peaks):
            return peaks[scores.argmax()]
        return geometry.from_box((0, 0, pyramid.width, pyramid.height))

    def settle(self, pyramid: Pyramid, frames: Points) -> Points:
        """Bring frames that are nearly right into register."""
        return refine(pyramid, frames, self.steps[1:])

    def _examine(self, pyramid: Pyramid, peaks: Points) -> tuple[Points, Floats]:
        """The refined frames of the hopeful peaks, and the log-odds that each is a face."""
        chunks = np.array_split(peaks[peaks[:, 0].imag.argsort()], -(-len(peaks) // CHUNK))
        frames, logits = zip(*shared_map(partial(self._follow, pyramid), chunks), strict=True)
        return np.concatenate(frames), np.concatenate(logits)

    def _follow(self, pyramid: Pyramid, peaks: Points) -> tuple[Points, Floats]:
        coarse, middle, fine = self.steps
        frames = refine(pyramid, peaks, (coarse,))
        features = glance(pyramid, frames)
        early = self.judge(features)
        frames = geometry.moved(frames, middle(features))
        hopeful = early > LEAST_EARLY_LOGIT
        if not hopeful.any():
            return frames[:0], np.empty(0)
        frames = _converged(pyramid, _distinct(frames[hopeful], early[hopeful]), middle)
        # A face's mirror image is a face, so it gives a second opinion with errors of its own.
        crops = pyramid.crops(frames, GLANCE.grid, GLANCE.pixels_per_face)
        features = hog_rows(np.concatenate([crops, crops[..., ::-1]]), GLANCE.pixels_per_cell)
        moves, mirrored_moves = np.split(fine(features), 2)
        frames = geometry.moved(frames, (moves + mirrored_moves * [-1, 1, 1, -1]) / 2)
        return frames, self.judge(features).reshape(2, -1).mean(axis=0) - _doubt(
            pyramid, frames
        ).clip(0)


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


def _doubt(pyramid: Pyramid, frames: Points) -> Floats:
    """Log-odds against a face, by how many portraits of its size the photo could hold."""
    places = pyramid.width * pyramid.height / abs(frames[:, 1]) ** 2 / PORTRAIT_AREA
    return 0.5 * np.log(places)
