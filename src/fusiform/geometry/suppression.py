"""Non-maximum suppression, for the candidates of one photo or of several at once."""

from collections.abc import Callable

import numpy as np

from fusiform.arrays import Floats, Ints, Points
from fusiform.geometry.alignments import overlaps

Measure = Callable[[Points, Points], Floats]


def overlapping(
    alignments: Points, most_overlap: float, measure: Measure, photos: Ints
) -> tuple[Ints, Ints]:
    """Return the pairs of `alignments` in the same of `photos` that `measure` over `most_overlap`.

    They come as two arrays of indices, the lower of each pair in the first. A pair may be repeated.
    """
    # Complex numbers sort by their real part first, so this is a sweep across each photo in turn.
    places, reach = photos + 1j * alignments[:, 0].real, 1j * abs(alignments[:, 1])
    order = places.argsort()
    starts, ends = places[order].searchsorted([places - reach, places + reach])
    one = np.arange(len(places)).repeat(ends - starts)
    other = order[np.arange(len(one)) + (ends - (ends - starts).cumsum())[one]]
    overlap = (one != other) & (measure(alignments[one], alignments[other]) > most_overlap)
    return np.minimum(one, other)[overlap], np.maximum(one, other)[overlap]


def separate(
    alignments: Points,
    strengths: Floats,
    most_overlap: float,
    measure: Measure = overlaps,
    photos: Ints | None = None,
) -> Ints:
    """Suppress non-maxima, greedily.

    Parameters
    ----------
    alignments, strengths
        The candidates, and what ranks them.
    most_overlap
        The most that two survivors may overlap.
    measure
        Of that overlap.
    photos
        Which photo each candidate is in, if there are several.

    Returns
    -------
    ndarray
        The survivors' indices, strongest first.
    """
    order = np.argsort(-strengths, kind="stable")
    photos = np.zeros_like(order) if photos is None else photos[order]
    pairs = overlapping(alignments[order], most_overlap, measure, photos)
    suppressed: set[int] = set()
    for stronger, weaker in sorted(np.transpose(pairs).tolist()):
        if stronger not in suppressed:
            suppressed.add(weaker)
    return np.delete(order, list(suppressed))
