"""The page's work in the background: scanning a folder, and bringing the groups up to date."""

import os
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Literal

from fusiform.api.memory import Memory
from fusiform.errors import FusiformError, PhotoError, RequestError
from fusiform.io.folders import expand, subfolders
from fusiform.review.browsing import Json

QUIET_SECONDS = 5.0
"""Another program's scan is taken to be over when it has added no face for so long."""
MOST_FAILURES = 100
"""Of those that are listed by name."""


@dataclass
class Progress:
    """How far the scan of a `folder` has got."""

    folder: str
    total: int = 0
    done: int = 0
    faces: int = 0
    failed: int = 0
    failures: list[str] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    """The folder's other files, by kind."""


class Scanner:
    """Runs one job at a time, on a thread of its own.

    Parameters
    ----------
    open_memory
        Opens the memory, and makes it if there is none.
    """

    def __init__(self, open_memory: Callable[[], Memory]) -> None:
        self._open_memory = open_memory
        self._lock = threading.Lock()
        self._stage: Literal["listing", "scanning", "grouping"] | None = None
        self._progress: Progress | None = None
        self._stop = threading.Event()
        self._error: str | None = None
        self._newest: int | None = None
        self._grew_at = -QUIET_SECONDS
        self._grouped_at: int | None = None

    def start(self, folder: str) -> None:
        """Start to scan `folder`. Raises `RequestError` if it is none, or a job is running."""
        progress = Progress(str(_folder(folder)))
        with self._lock:
            if self._stage:
                busy = "faces are being grouped" if self._stage == "grouping" else "a scan is on"
                raise RequestError(f"{busy}; try again when that is done")
            self._progress, self._stage = progress, "listing"
            self._stop.clear()
            self._begin(lambda: self._scan(progress))

    def stop(self) -> None:
        """End any scan after the photos in hand, and keep what it found."""
        if self._stage in ("listing", "scanning"):
            self._stop.set()

    def tend(self, newest: int, is_due: bool) -> Json:
        """Return the state of the work, given the id of the memory's `newest` face.

        If grouping `is_due` and no scan is adding faces, here or elsewhere, it is started.
        """
        with self._lock:
            if self._newest not in (None, newest) and is_due and not self._stage:
                self._grew_at = time.monotonic()
            self._newest = newest
            is_growing = is_due and time.monotonic() - self._grew_at < QUIET_SECONDS
            # One that failed, as on a read-only disk, is not tried again for the same faces.
            if is_due and not (self._stage or is_growing or self._grouped_at == newest):
                self._stage, self._grouped_at = "grouping", newest
                self._begin(self._group)
            return {
                "stage": self._stage or ("elsewhere" if is_growing else None),
                "scan": self._progress and vars(self._progress) | {"stopped": self._stop.is_set()},
                "error": self._error,
            }

    def _begin(self, job: Callable[[], None]) -> None:
        def run() -> None:
            try:
                job()
            except Exception as error:
                self._error = str(error) or type(error).__name__
                if not isinstance(error, FusiformError):
                    raise
            finally:
                self._stage = None

        self._error = None
        # Ctrl-C need not wait for it: every commit is whole, and SQLite rolls back the rest.
        threading.Thread(target=run, daemon=True).start()

    def _scan(self, progress: Progress) -> None:
        photos, passed_over = [], Counter[str]()
        for photo in takewhile(
            lambda _: not self._stop.is_set(), expand(progress.folder, passed_over)
        ):
            photos.append(photo)
            progress.total += 1
        progress.passed_over = passed_over
        if self._stop.is_set() or not photos:
            return
        self._stage = "scanning"
        with self._open_memory() as memory:
            for outcome in memory.scan_each(photos, stop=self._stop):
                progress.done += 1
                if isinstance(outcome, PhotoError):
                    progress.failed += 1
                    progress.failures += [str(outcome)] * (progress.failed <= MOST_FAILURES)
                else:
                    progress.faces += len(outcome)
            self._stage = "grouping"
            memory.sleep()

    def _group(self) -> None:
        with self._open_memory() as memory:
            memory.sleep()


def folders_in(folder: str) -> Json:
    """Return `folder` in full, its parent and its subfolders' names, for choosing one to scan."""
    path = _folder(folder)
    try:
        names = [entry.name for entry in subfolders(path)]
    except OSError as error:
        raise RequestError(f"cannot open {path} ({error.strerror})") from error
    return {
        "path": str(path),
        "parent": None if path.parent == path else str(path.parent),
        "folders": [{"name": name, "path": str(path / name)} for name in names],
    }


def _folder(text: str) -> Path:
    path = os.path.abspath(os.path.expanduser(text)) if "\0" not in text else ""
    if not (text and os.path.isdir(path)):
        raise RequestError(f"there is no folder at {text!r}")
    return Path(path)
