"""The linear algebra that training shares."""

import numpy as np
from scipy import linalg

from fusiform.arrays import Floats
from fusiform.numerics.linear import Linear


def principal_axes(rows: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return up to `count` leading axes of uncentred `rows`, as columns, and their variances.

    This is randomised subspace iteration. scikit-learn's spends most of its time in LU and QR
    factorisations; orthogonalising through the small Gram matrix leaves only matrix products.
    """
    width = min(count + 40, *rows.shape)
    axes: Floats = rows.T @ rng.standard_normal((len(rows), width), np.float32)
    axes = _orthonormal(rows.T @ (rows @ _orthonormal(axes)))
    projected = rows @ axes
    variances, rotation = linalg.eigh(projected.T @ projected / len(rows))
    kept = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:count]
    return axes @ rotation[:, kept], variances[kept]


def _orthonormal(columns: Floats) -> Floats:
    precise = columns.astype(np.float64)
    energies, rotation = linalg.eigh(precise.T @ precise)
    kept = energies > 1e-11 * energies[-1]
    return (precise @ (rotation[:, kept] / np.sqrt(energies[kept]))).astype(np.float32)


def whitening(rows: Floats, count: int, power: float, rng: np.random.Generator) -> Linear:
    """Return the map that centres `rows` and projects them on `count` principal axes.

    Each axis is divided by its deviation to the `power`.
    """
    mean = rows.mean(axis=0)
    axes, variances = principal_axes(rows - mean, count, rng)
    axes /= variances ** (power / 2)
    return Linear(axes, -mean @ axes)


def ridge(features: Floats, targets: Floats, penalty: float) -> Linear:
    """Regress `targets` on `features`, with a ridge `penalty` per sample, and return the map.

    `features` are centred in place.
    """
    mean, offsets = features.mean(axis=0), targets.mean(axis=0)
    features -= mean
    # With fewer samples than features, the dual form is the smaller system.
    is_dual = len(features) < features.shape[1]
    scatter = features @ features.T if is_dual else features.T @ features
    scatter[np.diag_indices_from(scatter)] += penalty * len(features)
    factor = linalg.cho_factor(scatter, check_finite=False)
    if is_dual:
        weights = features.T @ linalg.cho_solve(factor, targets - offsets)
    else:
        weights = linalg.cho_solve(factor, features.T @ targets)
    return Linear(weights, offsets - mean @ weights)
