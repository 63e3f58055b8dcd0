"""Every row that a step changed, as it was before, so that the step can be reversed exactly.

Temporary triggers watch whatever tables the file has (see sqlite.org/undoredo.html). A snapshot
fits only the state that its step left, so any write that is not itself watched drops them all.
"""

import base64
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fusiform.memory.store.database import Database, Tables

MOST_BYTES = 32 * 2**20
"""Of all snapshots together. Those of the steps furthest from the present go first."""

Row = tuple[Any, ...]


class Snapshot:
    """By table and key, the `rows` as they were when first changed. None is a row that was not."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[Row, Row | None]] = defaultdict(dict)
        self.size = 0

    def note(self, table: str, key_length: int, *values: Any) -> None:
        """Keep a row of `table`, given as `key_length` key values and then any former `values`."""
        key, row = values[:key_length], values[key_length:]
        if self.size <= MOST_BYTES and key not in self.rows[table]:
            self.rows[table][key] = row or None
            self.size += sum(len(one) if isinstance(one, bytes | str) else 8 for one in values)


@dataclass(frozen=True)
class _Layout:
    key: list[str]
    columns: list[str]


class Snapshots(Tables):
    """The table `snapshots`. A `step` is an id in `history`."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._accounted_for = 0

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Wrap a writing transaction, and drop every snapshot if it makes an unwatched change."""
        self._accounted_for = self._db.changes()
        yield
        self._drop_if_stale()

    @contextmanager
    def watching(self) -> Iterator[Snapshot]:
        """Give a snapshot that fills as rows change. On an error, the rollback ends the watch."""
        self._drop_if_stale()
        snapshot, triggers = Snapshot(), dict(self._triggers())
        self._db.define("note_row", snapshot.note)
        for name, definition in triggers.items():
            self._db.execute(f"CREATE TEMP TRIGGER {name} {definition}")
        yield snapshot
        for name in triggers:
            self._db.execute(f"DROP TRIGGER temp.{name}")
        self._db.define("note_row", None)

    def save(self, step: int, snapshot: Snapshot) -> None:
        """Store the `snapshot` that reverses `step`, as the last write of its transaction."""
        if snapshot.size > MOST_BYTES:
            return
        tables = {table: list(rows.items()) for table, rows in snapshot.rows.items()}
        content = zlib.compress(json.dumps(tables, default=_blob_to_json).encode(), 1)
        self._db.execute("REPLACE INTO snapshots VALUES (?, ?)", step, content)
        query = """
            DELETE FROM snapshots WHERE step IN (SELECT step FROM (
                SELECT step, sum(length(content)) OVER (ORDER BY abs(step - ?)) AS total
                FROM snapshots) WHERE total > ?)"""
        self._db.execute(query, step, MOST_BYTES)
        self._accounted_for = self._db.changes()

    def restore(self, step: int) -> bool:
        """Put back the rows in the snapshot of `step`, and return whether it had one."""
        content = self._db.value("SELECT content FROM snapshots WHERE step = ?", step)
        if content is None:
            return False
        tables = json.loads(zlib.decompress(content), object_hook=_blob_from_json)
        self._db.execute("PRAGMA defer_foreign_keys = ON")
        for table, rows in tables.items():
            matching = " AND ".join(f"{column} = ?" for column in self._layouts[table].key)
            added = (key for key, row in rows if row is None)
            self._db.execute_many(f"DELETE FROM {table} WHERE {matching}", added)
        for table, rows in tables.items():
            # REPLACE would delete the row first, and with it those that refer to it.
            columns = self._layouts[table].columns
            query = f"""
                INSERT INTO {table} ({", ".join(columns)}) VALUES ({", ".join("?" * len(columns))})
                ON CONFLICT DO UPDATE SET ({", ".join(columns)}) = ({_of("excluded", columns)})"""
            self._db.execute_many(query, (row for _, row in rows if row))
        return True

    def drop_beyond(self, step: int, *, older: bool) -> None:
        """Drop the snapshots of the steps that are `older` than `step`, or else newer."""
        self._db.execute(f"DELETE FROM snapshots WHERE step {'<' if older else '>'} ?", step)

    def _drop_if_stale(self) -> None:
        if self._db.changes() != self._accounted_for:
            self._db.execute("DELETE FROM snapshots")

    @cached_property
    def _layouts(self) -> dict[str, _Layout]:
        layouts = {}
        for table in self._db.column("""
            SELECT name FROM sqlite_schema WHERE type = 'table'
            AND name NOT IN ('history', 'snapshots') AND name NOT LIKE 'sqlite%'"""):
            info = self._db.rows("SELECT name, pk FROM pragma_table_info(?)", table)
            columns, key = [f'"{name}"' for name, _ in info], [f'"{n}"' for n, pk in info if pk]
            layouts[table] = _Layout(key or ["rowid"], columns if key else ["rowid", *columns])
        return layouts

    def _triggers(self) -> Iterator[tuple[str, str]]:
        for table, layout in self._layouts.items():
            call = f"SELECT note_row('{table}', {len(layout.key)}"
            old, new = _of("old", layout.columns), _of("new", layout.columns)
            was = f"{call}, {_of('old', layout.key)}, {old});"
            was_not = f"{call}, {_of('new', layout.key)});"
            yield f"{table}_inserted", f"AFTER INSERT ON {table} BEGIN {was_not} END"
            yield f"{table}_deleted", f"AFTER DELETE ON {table} BEGIN {was} END"
            yield (
                f"{table}_updated",
                f"AFTER UPDATE ON {table} WHEN ({old}) IS NOT ({new}) BEGIN {was} {was_not} END",
            )


def _of(row: str, columns: list[str]) -> str:
    return ", ".join(f"{row}.{column}" for column in columns)


def _blob_to_json(blob: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(blob).decode()}


def _blob_from_json(value: dict[str, Any]) -> Any:
    return base64.b64decode(value["base64"]) if "base64" in value else value
