"""From votes to faces: each peak of the consensus is refined, judged and kept separate."""

from dataclasses import dataclass

import numpy as np

from fusiform.arrays import Floats, Points, logistic
from fusiform.hierarchy import frames as geometry
from fusiform.hierarchy.hog import hog_rows
from fusiform.hierarchy.linear import Linear
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.vote import Voter
from fusiform.hierarchy.windows import Window

GLANCE = Window(rows=12, columns=10, pixels_per_cell=4, pixels_per_face=38)
LEAST_VOTE = 0.3
LEAST_EARLY_LOGIT = -5.0
"""Peaks judged below this after one refinement are not worth a second."""
LEAST_LOGIT = 0.0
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

    templates: Linear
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


def prominence(frames: Points, scores: Floats, width: int, height: int) -> Floats:
    """The one rule for listing faces: score x width x a bell curve round the photo's centre."""
    offsets = frames[:, 0] - complex(width, height) / 2
    spread = (offsets.real / width) ** 2 + (offsets.imag / height) ** 2
    return scores * abs(frames[:, 1]) * np.exp(-8 * spread)


@dataclass(frozen=True)
class Finder:
    voter: Voter
    steps: tuple[Linear, ...]
    judge: Judge

    def find(self, pyramid: Pyramid, min_face: float) -> tuple[Points, Floats]:
        """The frames and scores (0 to 1) of all faces, main face first."""
        peaks, _ = self.voter.peaks(pyramid, min_face, LEAST_VOTE)
        frames, logits = self._examine(pyramid, peaks)
        places = pyramid.width * pyramid.height / abs(frames[:, 1]) ** 2 / PORTRAIT_AREA
        logits = logits - 0.5 * np.log(np.maximum(places, 1))
        faces = (logits > LEAST_LOGIT) & (abs(frames[:, 1]) >= SIZE_TOLERANCE * min_face)
        frames, logits = frames[faces], logits[faces]
        apart = geometry.separate(frames, logits, MOST_OVERLAP)
        frames, scores = frames[apart], logistic(logits[apart])
        order = np.argsort(-prominence(frames, scores, pyramid.width, pyramid.height))
        return frames[order], scores[order]

    def strongest(self, pyramid: Pyramid, min_face: float) -> Points:
        """The most face-like frame of any picture, however little it looks like a face."""
        faces, _ = self.find(pyramid, min_face)
        if len(faces):
            return faces[0]
        peaks, votes = self.voter.peaks(pyramid, min_face, -np.inf)
        if len(peaks):
            return peaks[votes.argmax()]
        return geometry.from_box((0, 0, pyramid.width, pyramid.height))

    def _examine(self, pyramid: Pyramid, peaks: Points) -> tuple[Points, Floats]:
        if len(peaks) > CHUNK:
            halves = [self._examine(pyramid, half) for half in np.array_split(peaks, 2)]
            return np.vstack([half[0] for half in halves]), np.hstack([half[1] for half in halves])
        frames = refine(pyramid, peaks, self.steps[:1])
        features = glance(pyramid, frames)
        hopeful = self.judge(features) > LEAST_EARLY_LOGIT
        frames = geometry.moved(frames[hopeful], self.steps[1](features[hopeful]))
        frames = refine(pyramid, frames, self.steps[2:])
        return frames, self.judge(glance(pyramid, frames))
