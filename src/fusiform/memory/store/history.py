"""The steps that can be undone, each a list of changes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from fusiform.memory.store.database import Tables
from fusiform.memory.store.facts import (
    Confirmation,
    Dismissal,
    Fact,
    Name,
    Rejection,
    Separation,
    about_twin,
)


@dataclass(frozen=True)
class Added:
    """The `fact` was stored."""

    fact: Fact


@dataclass(frozen=True)
class Removed:
    """The `fact` was deleted."""

    fact: Fact


@dataclass(frozen=True)
class Moved:
    """The `face` left its `former_group`, which is None if it had none."""

    face: int
    former_group: int | None


@dataclass(frozen=True)
class Created:
    """The `face` was new to the memory."""

    face: int


@dataclass(frozen=True)
class Drawn:
    """The `face` was new to the memory, and a user said where it is."""

    face: int


Change = Added | Removed | Moved | Created | Drawn
# These words are part of the file's format.
_TYPES: dict[str, type] = {
    "added": Added,
    "removed": Removed,
    "moved": Moved,
    "created": Created,
    "drawn": Drawn,
    "name": Name,
    "confirmation": Confirmation,
    "rejection": Rejection,
    "separation": Separation,
    "dismissal": Dismissal,
}
_WORDS = {kind: word for word, kind in _TYPES.items()}


@dataclass(frozen=True)
class Entry:
    """The step with this `id`: a `summary` for users, and its `changes` in order."""

    id: int
    summary: str
    changes: list[Change]


class History(Tables):
    """The table `history`. A change is stored as `["added", "rejection", 12, 3]`, for example."""

    def push(self, summary: str, changes: Sequence[Change], *, keep: int) -> int:
        """Store a step's `summary` and `changes` in place of any undone ones, and return its id.

        Only the latest `keep` steps stay.
        """
        self._db.execute("DELETE FROM history WHERE is_undone")
        query = "INSERT INTO history (summary, changes) VALUES (?, ?)"
        step = self._db.insert(query, summary, _to_text(changes))
        self._db.execute("DELETE FROM history WHERE id <= ?", step - keep)
        return step

    def next_to_undo(self) -> Entry | None:
        """Return the latest step that stands."""
        return next(iter(self._entries("WHERE NOT is_undone ORDER BY id DESC LIMIT 1")), None)

    def next_to_redo(self) -> Entry | None:
        """Return the step that was undone last."""
        return next(iter(self._entries("WHERE is_undone ORDER BY id LIMIT 1")), None)

    def set_undone(self, step: int, is_undone: bool) -> None:
        """Record whether `step` `is_undone`."""
        self._db.execute("UPDATE history SET is_undone = ? WHERE id = ?", is_undone, step)

    def extend_to(self, twins: Mapping[int, int]) -> None:
        """Have each step say of a face's value in `twins` whatever it says of that face."""
        for entry in self._entries(""):
            changes: list[Change] = []
            for change in entry.changes:
                changes.append(change)
                if isinstance(change, Added | Removed):
                    twin = type(change)(about_twin(change.fact, twins))
                    changes += [twin] if twin != change else []
            if changes != entry.changes:
                query = "UPDATE history SET changes = ? WHERE id = ?"
                self._db.execute(query, _to_text(changes), entry.id)

    def clear(self) -> None:
        """Delete every step."""
        self._db.execute("DELETE FROM history")

    def _entries(self, clauses: str) -> list[Entry]:
        rows = self._db.rows(f"SELECT id, summary, changes FROM history {clauses}")
        return [
            Entry(step, summary, [_from_json(*change) for change in json.loads(text)])
            for step, summary, text in rows
        ]


def _to_text(changes: Sequence[Change]) -> str:
    return json.dumps([_to_json(change) for change in changes])


def _to_json(change: Change | Fact) -> list[Any]:
    values = _to_json(change.fact) if isinstance(change, Added | Removed) else astuple(change)
    return [_WORDS[type(change)], *values]


def _from_json(word: str, *values: Any) -> Any:
    kind = _TYPES[word]
    return kind(_from_json(*values)) if kind in (Added, Removed) else kind(*values)
