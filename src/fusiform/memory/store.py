"""The SQLite file: opening it safely, and transactions."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from fusiform.arrays import Floats
from fusiform.errors import StoreError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Fusi")
WAIT_SECONDS = 600
"""How long to wait for another process to finish writing."""
IN = "IN (SELECT value FROM json_each(?))"
"""Matches a list of any length, passed as `listed(values)`."""


def listed(values: Iterable[int]) -> str:
    return json.dumps([int(value) for value in values])


def to_blob(vector: Floats) -> bytes:
    return vector.astype("<f4").tobytes()


def from_blobs(blobs: Iterable[bytes], dimensions: int) -> Floats:
    return np.frombuffer(bytearray().join(blobs), "<f4").reshape(-1, dimensions)


class Store:
    """The rollback journal is kept over WAL: it leaves one file, and no old pages beside it."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool) -> None:
        self.path = Path(path).expanduser().absolute()
        if not self.path.exists():
            if not create:
                raise StoreError(f"there is no memory at {self.path}; enroll or scan makes one")
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        with self._explained():
            # Short waits, repeated, let Ctrl-C through.
            self._connection = sqlite3.connect(self.path, timeout=1, isolation_level=None)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
        self._connection.executemany(sql, rows)

    def insert(self, sql: str, *parameters: object) -> int:
        return int(self.run(sql, *parameters).lastrowid or 0)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def setting(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM settings WHERE name = ?", name) or "null")

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """All or nothing, and one consistent view of the file meanwhile."""
        with self._explained():
            try:
                self._patiently("BEGIN IMMEDIATE" if write else "BEGIN")
                self._patiently("PRAGMA schema_version")  # Takes the read lock.
                yield
                self._patiently("COMMIT")
            finally:
                self._connection.rollback()

    def scrub(self) -> None:
        """Finish an erasure: moving rows leaves stale copies that only a rewrite removes."""
        with self.transaction(write=False):
            pending = self.setting("unscrubbed")
        if pending:
            with self._explained():
                self._patiently("VACUUM")
            with self.transaction(write=True):
                if self.setting("unscrubbed") == pending:
                    self.run("DELETE FROM settings WHERE name = 'unscrubbed'")

    def _prepare(self) -> None:
        with self._explained():
            self.run("PRAGMA foreign_keys = ON")
            self.run("PRAGMA secure_delete = ON")
            self.run("PRAGMA trusted_schema = OFF")
        with self.transaction(write=False):
            is_blank = self._is_blank()
        if is_blank:
            with self.transaction(write=True):
                if self._is_blank():
                    self._create()
        with self.transaction(write=False):
            application, version = (
                self.value(f"PRAGMA {name}") for name in ("application_id", "user_version")
            )
        if application != APPLICATION_ID:
            raise StoreError(f"{self.path} is not a fusiform memory")
        if version != FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has memory format {version}, and this fusiform reads format "
                f"{FORMAT_VERSION}; upgrade fusiform"
            )
        with self._explained():
            # Under the default, a power cut can bring the journal back and undo the last commit.
            self._patiently("PRAGMA synchronous = EXTRA")
        with suppress(StoreError):  # A full or read-only disk must not stop reading.
            self.scrub()

    def _is_blank(self) -> bool:
        return self.path.stat().st_size == 0

    def _create(self) -> None:
        self.path.chmod(0o600)
        # `executescript` would commit first, and let another process see half a schema.
        for statement in (files(__package__) / "schema.sql").read_text().split(";\n"):
            self.run(statement)
        self.run(f"PRAGMA application_id = {APPLICATION_ID}")
        self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _patiently(self, sql: str) -> None:
        for _ in range(WAIT_SECONDS):
            try:
                self.run(sql).fetchall()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY":
                    raise
        raise StoreError(f"{self.path} is busy: another program has held it for {WAIT_SECONDS} s")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise StoreError(f"{self.path} is not a fusiform memory") from error
            raise StoreError(f"{self.path}: {error}") from error
