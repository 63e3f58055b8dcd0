"""Prior-weighted logistic regression, which turns scores into log likelihood ratios."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from fusiform.arrays import Bools, Floats
from fusiform.scoring.calibration import USUAL_RELIABILITY

PRIOR = 0.05
"""Of a match. It is low so that the line fits best among the rare scores that earn a name."""
STRATA = np.array([-0.3, -0.15, -0.03, 0.03, 0.12])
"""Of e. Matches and strangers weigh alike within each, as quality alone is no evidence."""
SHRINKAGE = np.array([0.02, 0, 0.02, 0.02])
"""The precision of each term's prior, in people. It keeps a fit on a handful of them modest."""


class Trials(NamedTuple):
    """Pairs of templates: their z and e, and whether they are labelled as the `same` person."""

    scores: Floats
    extras: Floats
    same: Bools
    weights: Floats
    repeats: Floats
    """The chance that a pair labelled as strangers is one person, before its score is seen."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Return the trials of all `parts`."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def fit_line(trials: Trials, people: int) -> tuple[float, float, float, float]:
    """Return the slope, threshold, gain and bias for `trials` whose matches show these `people`."""
    weights = _balanced(trials)
    centre = float(np.average(trials.scores, weights=weights))
    spread = float(np.average((trials.scores - centre) ** 2, weights=weights)) ** 0.5 + 1e-12
    z, e = (trials.scores - centre) / spread, trials.extras
    features = np.stack([z, np.ones_like(z), e * z, e], axis=1)
    repeats = np.average(trials.repeats, weights=weights * ~trials.same)
    weights = weights * np.where(trials.same, PRIOR, 1 - PRIOR) / PRIOR
    signs, shrinkage = np.where(trials.same, -1, 1), SHRINKAGE / people

    def loss(terms: Floats) -> tuple[float, Floats]:
        ratios = features @ terms
        # With repeats among the strangers, the labels show the ratio LR / (1 + repeats LR).
        hidden = np.logaddexp(0, ratios + np.log(repeats + 1e-300))
        errors = signs * (ratios - hidden + np.log(PRIOR / (1 - PRIOR)))
        losses = np.logaddexp(0, errors)
        slopes = weights * signs * np.exp(errors - losses - hidden)
        return weights @ losses + shrinkage @ terms**2 / 2, slopes @ features + shrinkage * terms

    fitted = minimize(loss, np.array([1.0, 0, 0, 0]), jac=True).x
    slope, intercept, gain, bias = map(float, fitted)
    # A better score must mean more at every reliability.
    slope = max(slope, 1e-3)
    gain = min(max(gain, -slope), 0.9 * slope / USUAL_RELIABILITY)
    even = -intercept / slope
    return slope / spread, centre + even * spread, gain / spread, bias + gain * even


def _balanced(trials: Trials) -> Floats:
    """Weights that sum to 1 for each label, and to the matches' share in each stratum."""
    strata = np.digitize(trials.extras, STRATA)
    matches, strangers = (
        np.bincount(strata, trials.weights * own, len(STRATA) + 1)
        for own in (trials.same, ~trials.same)
    )
    scales = np.where(trials.same, 1, (matches / np.maximum(strangers, 1e-300))[strata])
    return trials.weights * scales / matches.sum()
