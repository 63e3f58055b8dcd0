"""From likelihood ratios to a decision: the prior over candidates, and the odds that are enough.

The prior is a Chinese restaurant process. A face is candidate k with weight w_k, and someone new
with weight a = sum(w) + 10, so that it is new at least half the time. Then

    P(k | face) = w_k LR_k / (a + sum_j w_j LR_j)

A match needs odds of 9 to 1. For one candidate that is a ratio of 99, where `verify` says "same".
The ratio needed grows with the candidates, so the share of strangers who match anyone does not.
"""

import math

import numpy as np

from fusiform.arrays import Floats

ODDS = 9.0
SURE_ODDS = 999.0
"""Beyond doubt."""
UNMET = 10.0
CROWD = 100
"""However large a group is, it needs the ratio that one of this many candidates does."""
SAME_PHOTO = 0.01
"""The weight left to a candidate who is in the photo already: mirrors and collages are rare."""


def new_weight(candidates: float) -> float:
    """Return a, for `candidates` of this total weight."""
    return candidates + UNMET


def least_log_ratio(candidates: float, odds: float = ODDS) -> float:
    """Return the log LR that gives one of these `candidates` these `odds` against someone new."""
    return math.log(odds * new_weight(candidates))


def group_log_odds(log_ratios: Floats, supports: Floats, met: float) -> Floats:
    """Return the log odds against someone new of groups with these `log_ratios` and `supports`.

    `met` is the support of all groups. A group weighs its support: at least 1, and never so much
    that it is easier to join than one of a `CROWD`. Look-alikes would otherwise snowball.
    """
    heaviest = max(new_weight(met) / new_weight(CROWD), 1)
    return log_ratios + np.log(np.clip(supports, 1, heaviest) / new_weight(met))
