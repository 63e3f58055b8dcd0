"""Telling a memory who is who, and taking that back."""

from collections.abc import Iterable

from fusiform.api.memory.base import MemoryBase, listing, one_or_several
from fusiform.memory import (
    corrections,
    history,
)
from fusiform.memory.names import Who, clean_name, person_named, resolve, resolve_person
from fusiform.memory.store import Store
from fusiform.results import Correction
from fusiform.wording import counted


class Correcting(MemoryBase):
    """The methods of `Memory` that name, correct, undo and redo."""

    def name(self, who: str | int | Iterable[str | int], name: str) -> None:
        """Name a group or a face, rename a person, or merge two.

        Parameters
        ----------
        who
            A name, a group's label or a face's id; or several, which are named as one step.
        name
            If it is in use, they are merged with that person.

        Raises
        ------
        RequestError
            If `who` is unknown or is a group wholly rejected as `name`, or the name is not valid.
        """
        name = clean_name(name)
        with self._transaction(write=True) as state:
            whom = list(dict.fromkeys(resolve(self._store, one) for one in one_or_several(who)))
            with history.recorded(state, _naming_in_words(self._store, whom, name)) as step:
                for one in whom:
                    corrections.give_name(step, one, name)

    def reject(self, face: int, *others: int) -> Correction:
        """Say that faces are not the person, or not of the group, that they were taken for.

        Parameters
        ----------
        face, *others
            Faces' ids, which are rejected as one step.

        Returns
        -------
        Correction
            Anyone who is no longer known because of it.

        Raises
        ------
        RequestError
            If one is unknown, or nobody else is in its group.
        """
        with self._step(f"reject {listing([face, *others])}") as step:
            corrections.reject(step, self._faces([face, *others]))
        return Correction(tuple(step.dropped))

    def dismiss(self, face: int, *others: int) -> Correction:
        """Hide false or unwanted faces, through rescans too. Naming one by its id shows it again.

        Parameters
        ----------
        face, *others
            Faces' ids, which are dismissed as one step.

        Returns
        -------
        Correction
            Anyone who is no longer known because of it.

        Raises
        ------
        RequestError
            If one is unknown.
        """
        with self._step(f"dismiss {listing([face, *others])}") as step:
            corrections.dismiss(step, self._faces([face, *others]))
        return Correction(tuple(step.dropped))

    def answer(self, who: str, *, yes: Iterable[int] = (), no: Iterable[int] = ()) -> Correction:
        """Say which faces are a person and which are not, as one step.

        Parameters
        ----------
        who
            The person's name.
        yes, no
            Faces' ids.

        Returns
        -------
        Correction
            Anyone who is no longer known because of it.

        Raises
        ------
        RequestError
            If the person or a face is unknown.
        """
        with self._step(f"answer about {who}") as step:
            person = resolve_person(self._store, who)
            corrections.confirm(step, self._faces(yes), who)
            corrections.rule_out(step, self._faces(no), person)
        return Correction(tuple(step.dropped))

    def undo(self) -> str:
        """Take back the latest `enroll`, `add_face`, `name`, `reject`, `dismiss` or `answer`.

        Guesses and confidences return too. After a scan or a sleep, they are made afresh instead.

        Returns
        -------
        str
            Which step it was.

        Raises
        ------
        RequestError
            If there is nothing to undo.
        """
        with self._transaction(write=True) as state:
            summary = history.undo(state)
        self._state = None
        return summary

    def redo(self) -> str:
        """Make the step that was last undone again. Any new step ends the chance to.

        Returns
        -------
        str
            Which step it was.

        Raises
        ------
        RequestError
            If there is nothing to redo, or a scan or a sleep has followed an undone enrolment.
        """
        with self._transaction(write=True) as state:
            summary = history.redo(state)
        self._state = None
        return summary

    def _faces(self, ids: Iterable[int]) -> list[int]:
        return list(dict.fromkeys(resolve(self._store, int(face)).id for face in ids))


def _naming_in_words(store: Store, whom: list[Who], name: str) -> str:
    named = person_named(store, name)
    whom = [one for one in whom if one != Who("person", named or 0)] or whom
    kinds, labels = {one.kind for one in whom}, listing([one.label(store) for one in whom])
    if kinds == {"face"} and len(whom) > 1:
        return f"name {counted(len(whom), 'face')} as {name}"
    if kinds != {"person"}:
        return f"name {labels} as {name}"
    is_renaming = len(whom) == 1 and named in (None, whom[0].id)
    return f"rename {labels} to {name}" if is_renaming else f"merge {labels} into {name}"
