"""Sequential clustering under a Chinese restaurant process (Allen et al., section 2.3)."""

import numpy as np

from fusiform.arrays import Floats, Ints


def local_map(
    log_likelihoods: Floats, sizes: Ints | Floats, new_log_likelihood: float, alpha: float = 1.0
) -> int | None:
    """The most probable cluster for one observation, or None if that is a new cluster.

    The prior of a cluster is proportional to its size, and that of a new one to `alpha`. The
    likelihoods are the caller's: of a signature, or of pixels.
    """
    if not len(sizes):
        return None
    log_posteriors = log_likelihoods + np.log(sizes)
    best = int(log_posteriors.argmax())
    return best if log_posteriors[best] > new_log_likelihood + np.log(alpha) else None
