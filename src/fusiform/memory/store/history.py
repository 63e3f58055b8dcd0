"""The steps that can be undone, each a list of changes."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from fusiform.memory.store.database import Tables
from fusiform.memory.store.facts import Confirmation, Fact, Name, Rejection, Separation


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


Change = Added | Removed | Moved | Created
# These words are part of the file's format.
_TYPES: dict[str, type] = {
    "added": Added,
    "removed": Removed,
    "moved": Moved,
    "created": Created,
    "name": Name,
    "confirmation": Confirmation,
    "rejection": Rejection,
    "separation": Separation,
}
_WORDS = {kind: word for word, kind in _TYPES.items()}


class History(Tables):
    """The table `history`. A change is stored as `["added", "rejection", 12, 3]`, for example."""

    def push(self, summary: str, changes: Sequence[Change], *, keep: int) -> None:
        """Store a step's `summary` and `changes`, and `keep` only that many steps."""
        text = json.dumps([_to_json(change) for change in changes])
        step = self._db.insert(
            "INSERT INTO history (summary, changes) VALUES (?, ?)", summary, text
        )
        self._db.execute("DELETE FROM history WHERE id <= ?", step - keep)

    def pop(self) -> tuple[str, list[Change]] | None:
        """Delete the latest step, if there is one, and return its summary and changes."""
        rows = self._db.rows("SELECT id, summary, changes FROM history ORDER BY id DESC LIMIT 1")
        if not rows:
            return None
        ((step, summary, text),) = rows
        self._db.execute("DELETE FROM history WHERE id = ?", step)
        return summary, [_from_json(*change) for change in json.loads(text)]

    def clear(self) -> None:
        """Delete every step."""
        self._db.execute("DELETE FROM history")


def _to_json(change: Change | Fact) -> list[Any]:
    values = _to_json(change.fact) if isinstance(change, Added | Removed) else astuple(change)
    return [_WORDS[type(change)], *values]


def _from_json(word: str, *values: Any) -> Any:
    kind = _TYPES[word]
    return kind(_from_json(*values)) if kind in (Added, Removed) else kind(*values)
