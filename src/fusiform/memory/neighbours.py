"""Each template's nearest few, found in space that grows with the templates, not their pairs."""

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.jit import kernel

NEIGHBOURS = 10
TILE = 2048
MOST_PAIRS = 5e9
"""Up to this many, every pair is tried."""
FACES_PER_CELL, CELLS_PER_FACE, NEIGHBOURS_IN_CELL = 500, 3, 3


def nearest_pairs(directions: Floats, floors: Floats, changed: Ints, others: Ints) -> Ints:
    """Pair rows of `directions` with their nearest, where at least one of the two has changed.

    Parameters
    ----------
    directions, floors
        Unit vectors, and for each the lowest cosine of interest.
    changed, others
        The rows to search among.

    Returns
    -------
    ndarray
        Of shape (pairs, 2). Beyond `MOST_PAIRS`, only rows that share a cell of an inverted file
        are compared, so some neighbours are missed.
    """
    rows = np.concatenate([changed, others])
    if len(changed) * (len(changed) / 2 + len(others)) <= MOST_PAIRS:
        return _exhaustive(directions, floors, rows, len(changed), NEIGHBOURS)
    return np.vstack(
        [
            _exhaustive(
                directions, floors, rows[cell], int(np.sum(cell < len(changed))), NEIGHBOURS_IN_CELL
            )
            for cell in _cells(directions, rows)
        ]
    )


def _cells(directions: Floats, rows: Ints) -> list[Ints]:
    """Ascending places in `rows`. Each is in the cells of the nearest few of a sample of them."""
    centres = directions[rows[::FACES_PER_CELL]]
    chosen = np.empty((len(rows), CELLS_PER_FACE), np.intp)
    for top in range(0, len(rows), TILE):
        cosines = directions[rows[top : top + TILE]] @ centres.T
        for slot in range(CELLS_PER_FACE):
            chosen[top : top + TILE, slot] = best = cosines.argmax(axis=1)
            cosines[np.arange(len(best)), best] = -np.inf
    places = np.argsort(chosen.ravel(), kind="stable") // CELLS_PER_FACE
    return np.split(places, np.bincount(chosen.ravel()).cumsum()[:-1])


def _exhaustive(directions: Floats, floors: Floats, rows: Ints, changed: int, count: int) -> Ints:
    """The first `changed` of `rows` are compared with all of them."""
    vectors, worst = (
        directions[rows].astype(np.float32, copy=False),
        floors[rows].astype(np.float32),
    )
    cosines, nearest = np.repeat(worst[:, None], count, axis=1), np.full((len(rows), count), -1)
    for top in range(0, changed, TILE):
        block = vectors[top : min(top + TILE, changed)]
        for left in range(top, len(rows), TILE):
            _keep_nearest(block @ vectors[left : left + TILE].T, top, left, cosines, nearest, worst)
    own, slots = np.nonzero(nearest >= 0)
    return rows[np.stack([own, nearest[own, slots]], axis=1)]


@kernel
def _keep_nearest(
    tile: Floats, top: int, left: int, cosines: Floats, nearest: Ints, floors: Floats
) -> None:
    """Offer each pair above the diagonal to both members' lists. `floors` is each list's worst."""
    for row in range(len(tile)):
        first, values, their_floors = top + row, tile[row], floors[left:]
        floor = floors[first]
        for column in range(len(values)):
            if values[column] <= min(floor, their_floors[column]) or left + column <= first:
                continue
            for own, other in ((first, left + column), (left + column, first)):
                if values[column] > floors[own]:
                    slot = cosines[own].argmin()
                    cosines[own, slot], nearest[own, slot] = values[column], other
                    floors[own] = cosines[own].min()
            floor = floors[first]
