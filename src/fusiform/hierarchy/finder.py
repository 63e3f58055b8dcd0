"""From votes to faces: each peak of the consensus is refined, judged and kept separate."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points, logistic
from fusiform.hierarchy import frames as geometry
from fusiform.hierarchy.hog import hog_rows
from fusiform.hierarchy.linear import CompactLinear, Linear
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.vote import Voter, face_widths
from fusiform.hierarchy.windows import Window

GLANCE = Window(rows=12, columns=10, pixels_per_cell=4, pixels_per_face=38)
LEAST_VOTE = 0.36
VOTES_BY_PLACES = ((4, 30), (LEAST_VOTE, 0.42))
"""In a large photo, most of the time would go on the faintest peaks of the smallest faces."""
LEAST_EARLY_LOGIT = -5.0
"""Peaks judged below this after one refinement are not worth a second."""
SURE_LOGIT = 3.0
TIERS = (slice(9, None), slice(3, 9), slice(0, 3))
"""Scales searched together. The last three scales are two thirds of the work."""
MOST_GROWTH = 1.33
"""A peak that refinement widens by more belongs to a coarser scale."""
PORTRAIT_AREA = 8
"""In squared face widths. A smaller face has more places to be faked in, so needs more evidence."""
MOST_OVERLAP = 0.5
SIZE_TOLERANCE = 0.85
"""A width is an estimate, so faces measured this much under the minimum still count."""
CHUNK = 256


def glance(pyramid: Pyramid, frames: Points, window: Window = GLANCE) -> Floats:
    """Layer 1 of each frame, resampled upright at the window's size. A row per frame."""
    crops = pyramid.crops(frames, window.grid, window.pixels_per_face)
    return hog_rows(crops, window.pixels_per_cell)


@dataclass(frozen=True)
class Judge:
    """Rectified responses to learned templates, summed into the log-odds of a face."""

    templates: CompactLinear
    readout: Linear

    def __call__(self, features: Floats) -> Floats:
        return self.readout(np.maximum(self.templates(features), 0))[:, 0]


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
            peaks, votes = self.voter.peaks(pyramid, widths[tier], LEAST_VOTE)
            peaks = peaks[votes > np.interp(_places(pyramid, peaks), *VOTES_BY_PLACES)]
            if not len(peaks):
                continue
            refined, evidence = self._examine(pyramid, peaks)
            faces = (evidence > least) & (abs(refined[:, 1]) >= SIZE_TOLERANCE * min_face)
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
        peaks, votes = self.voter.peaks(pyramid, face_widths(pyramid, min_face), -np.inf)
        if len(peaks):
            return peaks[votes.argmax()]
        return geometry.from_box((0, 0, pyramid.width, pyramid.height))

    def settle(self, pyramid: Pyramid, frames: Points) -> Points:
        """Bring frames that are nearly right into register."""
        return refine(pyramid, frames, self.steps[1:])

    def _examine(self, pyramid: Pyramid, peaks: Points) -> tuple[Points, Floats]:
        """The refined frames of the hopeful peaks, and the log-odds that each is a face."""
        if len(peaks) > CHUNK:
            halves = [self._examine(pyramid, half) for half in np.array_split(peaks, 2)]
            return np.vstack([half[0] for half in halves]), np.hstack([half[1] for half in halves])
        frames = refine(pyramid, peaks, self.steps[:1])
        features = glance(pyramid, frames)
        hopeful = self.judge(features) > LEAST_EARLY_LOGIT
        if not hopeful.any():
            return frames[:0], np.empty(0)
        frames = geometry.moved(frames[hopeful], self.steps[1](features[hopeful]))
        frames = self.settle(pyramid, frames)
        frames = frames[abs(frames[:, 1]) <= MOST_GROWTH * abs(peaks[hopeful, 1])]
        doubt = 0.5 * np.log(np.maximum(_places(pyramid, frames), 1))
        return frames, self.judge(glance(pyramid, frames)) - doubt


def _places(pyramid: Pyramid, frames: Points) -> Floats:
    """How many portraits of faces this size the photo could hold."""
    return pyramid.width * pyramid.height / abs(frames[:, 1]) ** 2 / PORTRAIT_AREA
