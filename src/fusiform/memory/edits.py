"""An edited file is a new photo, but its faces inherit all that was said of the original's."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fusiform.arrays import Points
from fusiform.io import orientation
from fusiform.memory.file_identity import turn_between
from fusiform.memory.history import Step
from fusiform.memory.moments import STILL
from fusiform.memory.places import best_pairs, paired
from fusiform.memory.state import MemoryState
from fusiform.memory.store.facts import Confirmation, Dismissal, Fact, Rejection, about_twin
from fusiform.memory.store.photos import StoredPhoto

SAME_FACE_COSINE = 0.85
"""Signatures this alike, in two versions of one photo, are one face."""
SAME_PLACE = 0.5
"""In pixels: how far a face's centre may seem to move when only its file's tags change."""
SAME_SHAPE = 0.02
"""In face widths: how far resizing or compressing a photo may move a face, or change its width."""


class Edits:
    """The photos that succeed others in one transaction's `state`. End with `settle`."""

    def __init__(self, state: MemoryState) -> None:
        self._state, self._store = state, state.store
        self._successors: dict[int, list[int]] = defaultdict(list)
        self._overwritten: set[int] = set()

    def originals(self, photo: StoredPhoto, path: str, alignments: Points) -> list[int]:
        """Return the photos that `photo` may be an edit of, given its `path` and `alignments`."""
        photos = self._store.photos
        found = [photos.last_at(path), *photos.with_same_pixels(photo.id)]
        if size := self._undigested.get((photo.width, photo.height)):
            ids, centres = size
            distances = abs(np.subtract.outer(centres, alignments[:, 0]))
            found += np.compress((distances < SAME_PLACE).any(axis=1), ids).tolist()
        return [one for one in dict.fromkeys(found) if one and one != photo.id]

    def note(self, original: int, successor: int, *, overwritten: bool = False) -> None:
        """Note a possible `successor` of `original`, and whether its file was `overwritten`."""
        if successor not in self._successors[original]:
            self._successors[original].append(successor)
        if overwritten:
            self._overwritten.add(original)

    def carry_forgotten(
        self, original_id: int, edited: StoredPhoto, path: str, alignments: Points
    ) -> None:
        """Bar the faces forgotten in one photo from the `edited` one, if it is the same picture.

        An original with no miniature must have had this `path`, and those faces must be among the
        edit's `alignments`.
        """
        places, moments = self._store.faces.forgotten_in(original_id)
        if not moments:
            return
        original = self._store.photos.with_id(original_id)
        turn = turn_between(original, edited)
        if not original.miniature and self._store.photos.last_at(path) == original_id:
            turn = 1 if _are_in_place(original, places, edited, alignments) else None
        if turn:
            scale = max(edited.width, edited.height) / max(original.width, original.height)
            for (centre, axis), moment in zip(places.tolist(), moments, strict=True):
                share = centre.real / original.width, centre.imag / original.height, 0, 0
                x, y, _, _ = orientation.as_displayed(share, turn)
                place = complex(x * edited.width, y * edited.height)
                self._store.faces.add_forgotten(edited.id, place, abs(axis) * scale, moment)

    def settle(self, new_faces: set[int]) -> set[int]:
        """Pass on the facts, and delete the faces of overwritten photos that no fact is about.

        Parameters
        ----------
        new_faces
            Those that this transaction stored, which are not assigned yet.

        Returns
        -------
        set of int
            The photos that lost faces, and must be searched again if they are ever met.
        """
        if not self._successors:
            return set()
        step, store, emptied = Step(self._state), self._store, set()
        gone = {
            original
            for original in self._successors
            if not any(map(os.path.lexists, store.photos.paths(original)))
        }
        # Copies can have been told different things, so the likeliest original speaks first.
        for original in sorted(
            self._successors, key=lambda one: (one not in self._overwritten, one not in gone)
        ):
            for successor in (successors := self._successors[original]):
                is_last = original in gone and successor == successors[-1]
                if self._pass_on(step, original, successor, new_faces, is_last) and is_last:
                    emptied.add(original)
        orphans = store.faces.orphaned([*self._overwritten, *emptied])
        emptied.update(store.photos.showing(orphans))
        step.delete(orphans)
        step.finish()
        for photo in emptied:
            store.photos.mark_unsearched(photo)
        return emptied

    def _pass_on(
        self, step: Step, original: int, successor: int, new_faces: set[int], is_last: bool
    ) -> bool:
        """The `is_last` successor of a photo that is gone takes its faces, and the others copies.

        Returns whether the two photos share a face.
        """
        store, twins = self._store, dict(self._twins(original, successor))
        copies = dict(self._copies_of_the_unfound(original, successor, twins))
        twins |= copies
        new_faces.update(copies.values())
        for face, twin in twins.items():
            if is_last and twin in new_faces and not store.facts.about(twin):
                store.faces.take_place_of(face, twin)
            elif twin in new_faces or original in self._overwritten:
                if self._copy_facts(step, face, twins):
                    store.history.extend_to({face: twin})
                if is_last and self._is_redundant(face, twin):
                    step.delete([face])
        return bool(twins)

    def _twins(self, original: int, successor: int) -> Iterator[tuple[int, int]]:
        old, new = (self._store.faces.in_photo(photo)[0] for photo in (original, successor))
        cosines = self._state.signatures(old) @ self._state.signatures(new).T
        return ((old[row], new[column]) for row, column in best_pairs(cosines, SAME_FACE_COSINE))

    def _copies_of_the_unfound(
        self, original: int, successor: int, twins: dict[int, int]
    ) -> Iterator[tuple[int, int]]:
        """A face that a user drew is still there if only the file's tags have changed."""
        store = self._store
        faces, places = store.faces.in_photo(original)
        if len(faces) == len(twins):
            return
        old, new = map(store.photos.with_id, (original, successor))
        if old.pixel_digest != new.pixel_digest or turn_between(old, new) != 1:
            return
        if set(places.moments) != {STILL} and original not in self._overwritten:
            return  # Videos in which nobody was found are told only by their first frames.
        found, marked = store.faces.in_photo(successor)[1], store.faces.forgotten_in(successor)
        for face, *taken in zip(faces, paired(found, places), paired(marked, places), strict=True):
            if face not in twins and taken == [None, None]:
                yield face, store.faces.copy_to(face, successor)

    def _copy_facts(self, step: Step, face: int, twins: dict[int, int]) -> bool:
        """What was said of the twin itself stands. Returns whether it gained anything."""
        before = len(step.changes)
        for fact in self._store.facts.about(face):
            copy = about_twin(fact, twins)
            if not any(_contradicts(copy, own) for own in self._store.facts.about(twins[face])):
                step.add(copy)
        return len(step.changes) > before

    def _is_redundant(self, face: int, twin: int) -> bool:
        person_of = self._store.facts.confirmed_person
        return person_of(face) in (None, person_of(twin))

    @cached_property
    def _undigested(self) -> dict[tuple[int, int], tuple[list[int], list[complex]]]:
        """By size, the photos from before pixels had digests, with their confirmed faces."""
        sizes: dict[tuple[int, int], tuple[list[int], list[complex]]] = {}
        for photo, width, height, x, y in self._store.photos.confirmed_without_pixel_digest():
            ids, centres = sizes.setdefault((width, height), ([], []))
            ids.append(photo)
            centres.append(complex(x, y))
        return sizes


def _are_in_place(original: StoredPhoto, old: Points, edited: StoredPhoto, new: Points) -> bool:
    """Whether each of the `old` faces is one of the `new`, when the photos are of one size."""
    scale = edited.width / original.width
    widths, offsets = scale * abs(old[:, 1:]), scale * old[:, :1] - new[:, 0]
    moves = np.maximum(abs(offsets), abs(widths - abs(new[:, 1]))) / widths
    is_same_shape = np.isclose(edited.height, scale * original.height, 0.02)
    return bool(is_same_shape and (moves < SAME_SHAPE).any(axis=1).all())


def _contradicts(first: Fact, second: Fact) -> bool:
    match first, second:
        case Confirmation() | Dismissal(), Confirmation() | Dismissal():
            return True
        case (Confirmation(_, one), Rejection(_, other)) | (
            Rejection(_, one),
            Confirmation(_, other),
        ):
            return one == other
    return False
