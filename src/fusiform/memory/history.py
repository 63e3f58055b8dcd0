"""Changes to what people said, recorded so that they can be taken back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from fusiform.errors import RequestError
from fusiform.memory import assignment
from fusiform.memory.state import MemoryState
from fusiform.memory.store import IN, listed

REMEMBERED_STEPS = 100
_COLUMNS = {
    "people": ("id", "name", "key"),
    "labels": ("face", "person"),
    "rejections": ("face", "person"),
    "separations": ("face", "other"),
}


@dataclass
class Step:
    """One thing said. Every write to the tables of what was said goes through here."""

    state: MemoryState
    changes: list[tuple[str, str, list[Any]]] = field(default_factory=list)
    """Each is ("add", "remove", "seat" or "meet"; the table; the row)."""
    people: set[int] = field(default_factory=set)
    faces: set[int] = field(default_factory=set)

    def add(self, table: str, *row: Any) -> None:
        store = self.state.store
        columns = _COLUMNS[table]
        # An edited photo may have taken a face away since the step being undone.
        faces = [
            value for name, value in zip(columns, row, strict=True) if name in ("face", "other")
        ]
        if all(store.value("SELECT 1 FROM faces WHERE id = ?", face) for face in faces):
            slots = ", ".join("?" * len(row))
            for stored in store.run(
                f"INSERT OR IGNORE INTO {table} VALUES ({slots}) RETURNING *", *row
            ).fetchall():
                self._note("add", table, stored)

    def remove(self, table: str, **where: Any) -> list[tuple[Any, ...]]:
        condition = " AND ".join(f"{column} = ?" for column in where)
        query = f"DELETE FROM {table} WHERE {condition} RETURNING *"
        rows = self.state.store.run(query, *where.values()).fetchall()
        for row in rows:
            self._note("remove", table, row)
        return rows

    def assign(self, face: int, group: int | None) -> None:
        """Move a face to a group, or out of any."""
        former = self.state.store.value("SELECT stranger FROM placements WHERE face = ?", face)
        self.state.store.run("UPDATE placements SET stranger = ? WHERE face = ?", group, face)
        self.state.recount_strangers([former, group])
        self.changes.append(("seat", "placements", [face, former]))
        self.faces.add(face)

    def meet(self, faces: Iterable[int]) -> None:
        """Note faces that are new to the memory."""
        self.changes += [("meet", "faces", [face]) for face in faces]

    def finish(self, summary: str | None) -> None:
        """Make the step count at once. With a summary, it can be undone."""
        if not self.changes:
            return
        store = self.state.store
        if summary:
            step = store.insert(
                "INSERT INTO history (summary, changes) VALUES (?, ?)",
                summary,
                json.dumps(self.changes),
            )
            store.run("DELETE FROM history WHERE id <= ?", step - REMEMBERED_STEPS)
        assignment.reconsider(self.state, self.people, self.faces)

    def _note(self, kind: str, table: str, row: tuple[Any, ...]) -> None:
        self.changes.append((kind, table, list(row)))
        if table != "people":
            self.faces.add(row[0])
        if table == "labels":
            self.people.add(row[1])


def undo(state: MemoryState) -> str:
    """Take back the latest step, and return its summary."""
    query = (
        "DELETE FROM history WHERE id = (SELECT max(id) FROM history) RETURNING summary, changes"
    )
    rows = state.store.run(query).fetchall()
    if not rows:
        raise RequestError("there is nothing to undo")
    summary, changes = rows[0][0], json.loads(rows[0][1])
    step = Step(state)
    for kind, table, row in reversed(changes):
        if kind == "seat":
            step.assign(*row)
        elif kind == "remove":
            step.add(table, *row)
        elif kind == "add":
            step.remove(table, **dict(zip(_COLUMNS[table], row, strict=True)))
    # A face that came only with the enrolment leaves with it, rather than become a stranger.
    state.store.run(
        f"""DELETE FROM faces WHERE id {IN} AND id NOT IN (SELECT face FROM labels)
            AND photo IN (SELECT id FROM photos WHERE searched_from IS NULL)""",
        listed(row[0] for kind, _, row in changes if kind == "meet"),
    )
    step.finish(None)
    return summary
