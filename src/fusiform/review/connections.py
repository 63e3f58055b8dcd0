"""The page's connections to the memory. SQLite ties each to the thread that opened it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, Protocol, TypeVar

from fusiform.errors import StoreError


class Closable(Protocol):
    """A memory or a store."""

    def close(self) -> None:
        """Release the file."""


_Open = TypeVar("_Open", bound=Closable)
_Result = TypeVar("_Result")


class Connection(Generic[_Open]):
    """What `opener` gives, opened on first use and kept on a thread of its own."""

    def __init__(self, opener: Callable[[], _Open]) -> None:
        self._opener = opener
        self._opened: _Open | None = None
        self._thread = ThreadPoolExecutor(1)

    def run(self, work: Callable[[_Open], _Result], *, then_close: bool = False) -> _Result:
        """Wait for a turn, and return what `work` does. `then_close` drops all that is cached."""
        return self._thread.submit(self._run, work, then_close).result()

    def close(self) -> None:
        """Release the file, once the work in hand is done."""
        self._thread.submit(self._close)
        self._thread.shutdown()

    def _run(self, work: Callable[[_Open], _Result], then_close: bool) -> _Result:
        self._opened = self._opened or self._opener()
        try:
            result = work(self._opened)
        except StoreError:
            self._close()  # It may have been given another encoder, which a fresh start takes up.
            raise
        if then_close:
            self._close()
        return result

    def _close(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None
