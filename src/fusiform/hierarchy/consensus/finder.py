"""From votes to faces: which peaks to examine, which to keep, and in what order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from fusiform.arrays import Floats, Points, logistic
from fusiform.geometry import alignments as geometry
from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import MOST_OVERLAP, SIZE_TOLERANCE, prominence
from fusiform.geometry.pyramid import Pyramid
from fusiform.geometry.suppression import separate
from fusiform.hierarchy.consensus.judge import Judge
from fusiform.hierarchy.consensus.refinement import Steps, examine, refine
from fusiform.hierarchy.consensus.vote import Voter, face_widths

SIEVE_BY_DOUBT = ((-1, 0, 2), (-9.0, -5.0, -2.0))
"""The log-odds that a peak needs. A large photo has many faint peaks at its finest scales."""
SURE_LOGIT = 3.0
CLOSE_CALL = 2.5
"""Log-odds nearer than this to even are worth a second opinion."""
TIERS = (slice(7, None), slice(2, 7), slice(0, 2))
"""Scales searched together. The last two scales are two thirds of the work."""
MOST_GROWTH = 1.33
"""Refining seldom makes a face more than this much wider than the scale that found it."""
PORTRAIT_AREA = 8
"""In squared face widths. A smaller face has more places to be faked in, so needs more evidence."""


@dataclass(frozen=True)
class Finder:
    """The consensus: a `voter` proposes, `steps` bring into register, and a `judge` decides."""

    voter: Voter
    steps: Steps
    judge: Judge

    def find(
        self,
        pyramid: Pyramid,
        min_face: float,
        *,
        main_face: bool = False,
        second_opinion: Callable[[Points], Floats] | None = None,
    ) -> Detections:
        """Find the faces in a photo.

        The search runs from coarse to fine. Once no finer face is likely to outrank a sure one,
        that face is settled as the main face.

        Parameters
        ----------
        pyramid
            The photo.
        min_face
            The narrowest face to look for, in its pixels.
        main_face
            Whether to stop at the main face.
        second_opinion
            Gives log-odds to add to those of the close calls.

        Returns
        -------
        Detections
            Main face first.
        """
        least = -CLOSE_CALL if second_opinion else 0
        alignments, logits, is_settled = self._candidates(pyramid, min_face, least, main_face)
        if second_opinion and (close := logits < CLOSE_CALL).any():
            logits[close] += second_opinion(alignments[close])
            alignments, logits = _listed(
                pyramid, alignments[logits > 0], logits[logits > 0], is_settled
            )
        return Detections.estimated(alignments, logistic(logits))[: 1 if main_face else None]

    def strongest(self, pyramid: Pyramid, min_face: float) -> Points:
        """Return the most face-like alignment from `min_face` up, even if `pyramid` has no face."""
        if faces := self.find(pyramid, min_face, main_face=True):
            return faces.alignments[0]
        anything = replace(self.voter, least=-np.inf)
        peaks, scores = anything.peaks(pyramid, face_widths(pyramid, min_face))
        if len(peaks):
            return peaks[scores.argmax()]
        return geometry.from_box((0, 0, pyramid.width, pyramid.height))

    def settle(self, pyramid: Pyramid, alignments: Points) -> Points:
        """Return `alignments` in `pyramid` that are nearly right, brought into register."""
        return refine(pyramid, alignments, self.steps[1:])

    def _candidates(
        self, pyramid: Pyramid, min_face: float, least: float, main_face: bool
    ) -> tuple[Points, Floats, bool]:
        """Alignments with log-odds over `least`, in order, and whether the first is settled."""
        widths = face_widths(pyramid, min_face)
        alignments: Points = np.empty((0, 2), np.complex128)
        logits: Floats = np.empty(0)
        is_settled = False
        # A search that will not stop early takes all tiers at once, which keeps more cores busy.
        passes = [[tier] for tier in TIERS] if main_face else [list(TIERS)]
        searches = chain.from_iterable(self._search(pyramid, widths, tiers) for tiers in passes)
        for tier, (refined, evidence) in zip(TIERS, searches, strict=True):
            if not len(refined):
                continue
            evidence = evidence - _doubt(pyramid, refined).clip(0)
            faces = (evidence > least) & (abs(refined[:, 1]) >= SIZE_TOLERANCE * min_face)
            alignments, logits = (
                np.vstack([alignments, refined[faces]]),
                np.append(logits, evidence[faces]),
            )
            alignments, logits = _listed(pyramid, alignments, logits, is_settled)
            if not is_settled and len(alignments) and logits[0] > SURE_LOGIT:
                rank = prominence(
                    alignments[:1], logistic(logits[:1]), pyramid.width, pyramid.height
                )
                is_settled = rank[0] > MOST_GROWTH * max(widths[: tier.start], default=0)
            if main_face and is_settled:
                return alignments[:1], logits[:1], True
        return alignments, logits, is_settled

    def _search(
        self, pyramid: Pyramid, widths: list[float], tiers: list[slice]
    ) -> list[tuple[Points, Floats]]:
        """For each of some neighbouring tiers, its refined peaks and their log-odds."""
        peaks, scores = self.voter.peaks(pyramid, widths[tiers[-1].start : tiers[0].stop])
        peaks = peaks[scores > np.interp(_doubt(pyramid, peaks), *SIEVE_BY_DOUBT)]
        levels = np.searchsorted(widths, 0.99 * abs(peaks[:, 1]))
        groups = [
            peaks[(levels >= tier.start) & (levels < (tier.stop or np.inf))] for tier in tiers
        ]
        return examine(pyramid, self.steps, self.judge, groups)


def _listed(
    pyramid: Pyramid, alignments: Points, logits: Floats, first_stays: bool
) -> tuple[Points, Floats]:
    """One alignment for each face, the most prominent first."""
    strengths = logits.copy()
    ranks = prominence(alignments, logistic(logits), pyramid.width, pyramid.height)
    if first_stays:
        strengths[0] = ranks[0] = np.inf
    apart = separate(alignments, strengths, MOST_OVERLAP)
    order = apart[np.argsort(-ranks[apart], kind="stable")]
    return alignments[order], logits[order]


def _doubt(pyramid: Pyramid, alignments: Points) -> Floats:
    """Log-odds against a face, by how many portraits of its size the photo could hold."""
    places = pyramid.width * pyramid.height / abs(alignments[:, 1]) ** 2 / PORTRAIT_AREA
    return 0.5 * np.log(places)
