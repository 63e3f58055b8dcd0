"""Which of the faces just found in a file are those that the memory has, or has forgotten, there.

In one picture, that is a matter of place. But another search of a video may pick another best view,
so appearances that overlap in time are also paired by their signatures, where those are kept.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fusiform.arrays import Floats
from fusiform.geometry.alignments import coincidences
from fusiform.memory.encoded import EncodedPhoto
from fusiform.memory.moments import is_one_frame, shared_seconds
from fusiform.memory.store import Store
from fusiform.memory.store.faces import Places
from fusiform.scoring import prior
from fusiform.scoring.calibration import Calibration

SAME_FACE_OVERLAP = 0.6
"""Faces in one picture that overlap this much are one face."""


def stored_faces(store: Store, photo: int, encoded: EncodedPhoto) -> list[int | None]:
    """Return, for each `encoded` face of `photo`, the face that `store` has there, if any."""
    faces, places = store.faces.in_photo(photo)

    def merits() -> Floats:
        signatures = store.faces.signatures(faces, encoded.signatures.shape[1])
        return likeness(store.settings.calibration(), signatures, encoded.signatures)

    return [None if at is None else faces[at] for at in paired(places, encoded.places, merits)]


def forgotten_marks(store: Store, photo: int, encoded: EncodedPhoto) -> list[int | None]:
    """Return, for each `encoded` face of `photo`, its row in `store`'s `forgotten_in`, if any."""
    marks = store.faces.forgotten_in(photo)
    return paired(marks, encoded.places, partial(_could_be_marked, store, photo, marks, encoded))


def likeness(calibration: Calibration, old: Floats, new: Floats) -> Floats:
    """Return a table, `new` by `old` signatures, of the log LRs that `calibration` calls "same"."""
    table, least = np.zeros((len(new), len(old))), prior.least_log_ratio(1)
    rows, columns, ratios = calibration.likely_pairs(
        calibration.faces(new), calibration.faces(old), least
    )
    table[rows, columns] = ratios
    return table


def paired(
    old: Places, new: Places, merits: Callable[[], Floats] | None = None
) -> list[int | None]:
    """Return the row in `old` of each of `new`, if it has one.

    Appearances that overlap in time are also paired one to one, by their positive `merits`, which
    gives a table of `new` by `old`.
    """
    if not (old.moments and new.moments):
        return [None] * len(new.moments)
    shares = _overlaps(old, new) * _table(is_one_frame, old, new)
    shares[shares <= SAME_FACE_OVERLAP] = 0
    found = [int(own.argmax()) if own.any() else None for own in shares]
    if merits and None in found and (seconds := _table(shared_seconds, old, new)).any():
        is_open = ~shares.any(axis=1, keepdims=True) & ~shares.any(axis=0)
        for row, column in best_pairs(merits() * seconds * is_open, 0):
            found[row] = column
    return found


def best_pairs(table: Floats, least: float) -> Iterator[tuple[int, int]]:
    """Yield rows and columns of `table` with values over `least`, best first and each once."""
    table = table.copy()
    while table.max(initial=least) > least:
        row, column = map(int, np.unravel_index(table.argmax(), table.shape))
        yield row, column
        table[row], table[:, column] = least, least


def _could_be_marked(store: Store, photo: int, marks: Places, encoded: EncodedPhoto) -> Floats:
    """With no signature to go by: a new face that is in a mark's place, or alone in its time."""
    is_new = np.array([face is None for face in stored_faces(store, photo, encoded)])[:, None]
    is_present = is_new & (_table(shared_seconds, marks, encoded.places) > 0)
    overlaps = _overlaps(marks, encoded.places)
    return is_present * (overlaps * (overlaps > SAME_FACE_OVERLAP) + (is_present.sum(axis=0) == 1))


def _overlaps(old: Places, new: Places) -> Floats:
    return coincidences(old.alignments[None], new.alignments[:, None])


def _table(measure: Callable[..., float], old: Places, new: Places) -> Floats:
    """A crowd shares one moment, so each distinct pair is measured once."""
    rows, columns = (
        {moment: at for at, moment in enumerate(dict.fromkeys(own.moments))} for own in (new, old)
    )
    table = np.array([[measure(one, other) for other in columns] for one in rows], float)
    return table[np.ix_([rows[one] for one in new.moments], [columns[one] for one in old.moments])]
