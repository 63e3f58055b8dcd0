"""Smooth functions over a head, from which shapes and colours are built.

A stack of modes has shape (vertices, 3, modes), and each mode has a standard normal coefficient.
"""

import numpy as np

from fusiform.arrays import Floats, Ints

MIRROR = np.array([-1.0, 1.0, 1.0])
Triple = tuple[float, float, float]


def smoothstep(values: Floats, start: float | Floats, end: float | Floats) -> Floats:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the smaller."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def folded(points: Floats) -> Floats:
    """Return `points` with both sides of the head laid on its right."""
    return np.column_stack([abs(points[:, 0]), points[:, 1:]])


def bump(points: Floats, centre: Floats | tuple[float, ...], radii: tuple[float, ...]) -> Floats:
    """Return a Gaussian bump at `centre` on each side, over as many axes as there are `radii`."""
    axes = len(radii)
    return np.exp(-(((folded(points)[:, :axes] - centre[:axes]) / radii) ** 2).sum(axis=1))


def spaced(points: Floats, gap: float) -> Ints:
    """Return the indices of some of the `points`, one to each cube of side `gap`."""
    return np.unique(np.floor(points / gap + 0.37).astype(int), axis=0, return_index=True)[1]


def gaussian_process_modes(points: Floats, among: Floats, reach: float) -> tuple[Floats, Floats]:
    """Even and odd modes, each (points, modes), of a Gaussian process of unit variance.

    Its kernel is exp(-d²/reach²), and it fades away from the points `among`.
    """
    from scipy.spatial.distance import cdist

    centres = folded(among)[spaced(folded(among), reach)]
    own, other = (
        np.exp(-2 * cdist(points, centres * side, "sqeuclidean") / reach**2) for side in (1, MIRROR)
    )
    length = np.maximum(np.linalg.norm(own + other, axis=1, keepdims=True), 0.7)
    return (own + other) / length, (own - other) / length


def along(weights: Floats, direction: Triple | Floats) -> Floats:
    """Return modes that push the vertices in a `direction`, one for each column of `weights`."""
    columns = weights.reshape(len(weights), 1, -1)
    return (columns * np.asarray(direction)[..., None]).astype(np.float32)
