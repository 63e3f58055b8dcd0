"""One run of the page on one memory: its connections, and its work in the background."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from fusiform.api.memory import Memory, transaction
from fusiform.encoders.interface import EncoderLike
from fusiform.memory import consolidation
from fusiform.memory.state import MemoryState
from fusiform.memory.store import Store
from fusiform.review import browsing
from fusiform.review.browsing import Json
from fusiform.review.connections import Connection
from fusiform.review.scanning import Scanner

_Result = TypeVar("_Result")


class Session:
    """Lists and pictures have a connection to themselves, so that no long action holds them up.

    Parameters
    ----------
    path
        The memory's file. If there is none, the first scan makes it.
    encoder, finder
        As for `Memory`, whose errors are raised if the file exists.
    """

    def __init__(
        self, path: Path, encoder: EncoderLike | None = None, finder: str | None = None
    ) -> None:
        self.path = path.expanduser().absolute()
        open_memory = partial(Memory, self.path, encoder=encoder, finder=finder)
        if self.path.exists():
            open_memory().close()
        self.memory = Connection(partial(open_memory, create=False))
        self._store = Connection(partial(Store, self.path, create=False))
        self.scanner = Scanner(open_memory)
        self.is_visited = threading.Event()

    def close(self) -> None:
        """Stop any scan, and release the file."""
        self.scanner.stop()
        self.memory.close()
        self._store.close()

    def read(self, query: Callable[[Store], _Result]) -> _Result:
        """Return what `query` finds in one state of the file."""

        def run(store: Store) -> _Result:
            with store.transaction(write=False):
                return query(store)

        return self._store.run(run)

    def with_state(
        self, work: Callable[[MemoryState], _Result], *, write: bool, then_close: bool = False
    ) -> _Result:
        """Return what `work` does in one transaction. `then_close` drops the state afterwards."""

        def run(memory: Memory) -> _Result:
            with transaction(memory, write=write) as state:
                return work(state)

        return self.memory.run(run, then_close=then_close)

    def status(self, known: int | None) -> Json:
        """Return the memory's version, the background work and, if it is not `known`, the counts.

        Asking is also what starts the grouping when that is due.
        """

        def look(store: Store) -> tuple[Json, int, bool]:
            version = store.outside_writes()
            news = {} if version == known else {"overview": browsing.overview(store)}
            return news | {"version": version}, store.faces.newest(), consolidation.is_due(store)

        self.is_visited.set()
        found, newest, is_due = self.read(look) if self.path.exists() else ({}, 0, False)
        return found | {"memory": str(self.path), "work": self.scanner.tend(newest, is_due)}
