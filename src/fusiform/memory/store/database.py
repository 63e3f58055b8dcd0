"""The connection to SQLite: transactions, waiting for other processes, and readable errors."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fusiform.arrays import Floats
from fusiform.errors import StoreError

WAIT_SECONDS = 600
"""How long to wait for another process to finish writing."""
IN = "IN (SELECT value FROM json_each(?))"
"""Matches a list of ids of any length, passed as `id_list(ids)`."""
PLACEHOLDER = b"S"
"""What SQLite writes to an empty file on a FAT drive under macOS."""


class UnwritableError(StoreError):
    """The file or its folder is read-only, or the disk is full."""


def id_list(ids: Iterable[int]) -> str:
    """Return `ids` as the parameter of `IN`."""
    return json.dumps([int(one) for one in ids])


def to_blob(vector: Floats) -> bytes:
    """Return `vector` as it is stored."""
    return vector.astype("<f4").tobytes()


def from_blobs(blobs: Iterable[bytes], dimensions: int) -> Floats:
    """Return stored vectors as a writable array of shape (blobs, `dimensions`)."""
    content = bytearray()
    for blob in blobs:  # `join` would hold them all twice.
        content += blob
    return np.frombuffer(content, "<f4").reshape(-1, dimensions)


class Database:
    """One connection, which knows nothing of the schema.

    The rollback journal is kept over WAL: it leaves one file, and no old pages beside it.

    Parameters
    ----------
    path
        The file.
    create
        Whether to make an empty file, private to its owner, if there is none.

    Raises
    ------
    StoreError
        If the file is missing or cannot be opened.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise StoreError(
                f"a memory needs SQLite 3.35; this Python has {sqlite3.sqlite_version}"
            )
        self.path = Path(path).expanduser().absolute()
        self.version: int | None = None
        """Once set, a transaction refuses a file that another process has migrated beyond it."""
        self._write_refusal: str | None = None
        if not self.path.exists():
            if not create:
                raise StoreError(f"there is no memory at {self.path}; enroll or scan makes one")
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        elif self.path.stat().st_size == 1 and self.path.read_bytes() != PLACEHOLDER:
            raise StoreError(f"{self.path} is not a fusiform memory")  # SQLite takes it for empty.
        with self._readable_errors():
            self._connection = _connect(self.path)

    def close(self) -> None:
        """Close the connection."""
        self._connection.close()

    def execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        """Run one statement, and return its cursor."""
        return self._connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
        """Run one statement for each of the `rows` of parameters."""
        self._connection.executemany(sql, rows)

    def execute_script(self, script: str) -> None:
        """Run statements that end their lines with a semicolon, in the present transaction."""
        # `executescript` would commit first, and let another process see half of the work.
        for statement in script.split(";\n"):
            self.execute(statement)

    def execute_patiently(self, sql: str) -> list[Any]:
        """Run a statement that needs a lock, and return its rows.

        Raises `StoreError` if it fails, or if the file stays locked for `WAIT_SECONDS`.
        """
        with self._readable_errors():
            for _ in range(WAIT_SECONDS):
                try:
                    return self.execute(sql).fetchall()
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY":
                        raise
        raise StoreError(f"{self.path} is busy: another program has held it for {WAIT_SECONDS} s")

    def define(self, name: str, function: Callable[..., None] | None) -> None:
        """Let temporary triggers call `function` by `name`, or with None release it."""
        self._connection.create_function(name, -1, function)

    def changes(self) -> int:
        """Return how many rows this connection has ever written."""
        return self._connection.total_changes

    def insert(self, sql: str, *parameters: object) -> int:
        """Insert one row, and return its id."""
        return int(self.execute(sql, *parameters).lastrowid or 0)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Return all of a query's rows."""
        return self.execute(sql, *parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first value of each of a query's rows."""
        return [row[0] for row in self.execute(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first value of a query's first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """Commit at the end or not at all. Failures of SQLite are raised as `StoreError`."""
        if write and self._write_refusal:
            raise UnwritableError(self._write_refusal)
        with self._readable_errors():
            try:
                self.execute_patiently("BEGIN IMMEDIATE" if write else "BEGIN")
                ((version,),) = self.execute_patiently("PRAGMA user_version")  # Takes a read lock.
                if self.version not in (None, version):
                    raise StoreError(f"{self.path} was moved to format {version} while it was open")
                yield
                self.execute_patiently("COMMIT")
            finally:
                self._connection.rollback()

    @contextmanager
    def switched_to_copy(self, refusal: str) -> Iterator[None]:
        """Go on with a copy in RAM. After the context, writing raises the `refusal`."""
        copy = _connect(":memory:")
        with self.transaction(write=False):
            self._connection.backup(copy)
        self.close()
        self._connection = copy
        yield
        self._write_refusal = refusal

    @contextmanager
    def _readable_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_NOTADB":
                raise StoreError(f"{self.path} is not a fusiform memory") from error
            if code.startswith(("SQLITE_READONLY", "SQLITE_FULL", "SQLITE_CANTOPEN")):
                raise UnwritableError(f"{self.path}: {error}") from error
            raise StoreError(f"{self.path}: {error}") from error


class Tables:
    """The named operations on some tables of a `database`. Parameters that are ints are ids."""

    def __init__(self, database: Database) -> None:
        self._db = database


def _connect(path: Path | str) -> sqlite3.Connection:
    # Short waits, repeated, let Ctrl-C through.
    connection = sqlite3.connect(path, timeout=1, isolation_level=None)
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("PRAGMA recursive_triggers = ON")  # Triggers then see what REPLACE deletes.
    return connection
