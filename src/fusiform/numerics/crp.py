"""Sequential clustering under a Chinese restaurant process (Allen et al., section 2.3)."""

import numpy as np

from fusiform.arrays import Floats, Ints


def local_map(
    log_likelihoods: Floats, sizes: Ints | Floats, new_log_likelihood: float, alpha: float = 1.0
) -> int | None:
    """Assign one observation to its most probable cluster.

    Parameters
    ----------
    log_likelihoods, sizes
        For each cluster, the observation's likelihood (of a signature, or of pixels) and the number
        of members, to which the prior is proportional.
    new_log_likelihood, alpha
        The same for a new cluster.

    Returns
    -------
    int or None
        The cluster's index, or None for a new one.
    """
    if not len(sizes):
        return None
    log_posteriors = log_likelihoods + np.log(sizes)
    best = int(log_posteriors.argmax())
    return best if log_posteriors[best] > new_log_likelihood + np.log(alpha) else None
