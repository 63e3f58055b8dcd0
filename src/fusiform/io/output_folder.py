"""A folder of results that is written again and again, and that may hold a user's files too."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Self

from fusiform.errors import DataError
from fusiform.io.files import replacing
from fusiform.io.folders import LEDGER, ledger_of, name_key
from fusiform.io.photos import PathLike

LONGEST_NAME = 120
"""In bytes, which leaves room for a number and a suffix on any file system."""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[.\s]|[.\s]$')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def safe_name(text: str) -> str:
    """Return `text` as the name of one visible file or folder, on any system."""
    name = _UNSAFE.sub("_", text.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore"))
    return f"_{name}" if not name or _DEVICE.match(name) else name


class OutputFolder:
    """Writes results of one `kind` in `folder`, and replaces or removes only its own.

    A hidden ledger lists each with its size and time, so that one which was edited is the user's.
    Entries are relative paths, of names from `safe_name`. Use it as a context.
    """

    def __init__(self, folder: PathLike, kind: str) -> None:
        self.folder, self._kind = Path(folder), kind
        if self.folder.exists() and not self.folder.is_dir():
            raise DataError(f"{self.folder} is a file; give the name of a folder")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._ledger = {
            entry: (own_kind, stamp)
            for entry, (own_kind, stamp) in ledger_of(self.folder).items()
            if self._stamp(entry) == stamp
        }
        self._claimed: dict[str, str] = {}
        self._tried: dict[str, Iterator[int]] = {}

    def __enter__(self) -> Self:
        self._save_ledger()
        self._journal = (self.folder / LEDGER).open("a", buffering=1)
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()
        self._save_ledger()

    def claim(self, stem: str, suffix: str = "", *, is_folder: bool = False) -> str:
        """Return `stem` + `suffix`, numbered if this run or the user has taken that entry."""
        numbers = self._tried.setdefault(name_key(stem + suffix), count(1))
        while True:
            entry = stem + (f" ({number})" if (number := next(numbers)) > 1 else "") + suffix
            path = self.folder / entry
            is_ours = path.is_dir() and not path.is_symlink() if is_folder else self.has(entry)
            if name_key(entry) not in self._claimed and (is_ours or not os.path.lexists(path)):
                self._claimed[name_key(entry)] = entry
                return entry

    def has(self, entry: str) -> bool:
        """Return whether an earlier run left `entry`."""
        return entry in self._ledger and self._ledger[entry][0] == self._kind

    def link(self, entry: str, target: str) -> None:
        """Make the claimed `entry` a symbolic link to `target`."""
        path = self.folder / entry
        if not (path.is_symlink() and os.readlink(path) == target):
            path.parent.mkdir(exist_ok=True)
            path.unlink(missing_ok=True)
            path.symlink_to(target)
            self._note(entry)

    @contextmanager
    def writing(self, entry: str) -> Iterator[IO[bytes]]:
        """Open the claimed `entry`, which appears once it is complete."""
        with replacing(self.folder / entry, over_photo=True) as file:
            yield file
        self._note(entry)

    def remove_unclaimed(self) -> None:
        """Remove what earlier runs left and this one has not claimed, and folders left empty."""
        for entry in set(filter(self.has, self._ledger)) - set(self._claimed.values()):
            path = self.folder / entry
            # Where case does not count, a renamed person's new entry is this same file.
            if self._stamp(self._claimed.get(name_key(entry), "")) != self._stamp(entry):
                path.unlink(missing_ok=True)
            del self._ledger[entry]
            if path.parent != self.folder:
                with suppress(OSError):
                    path.parent.rmdir()

    def _stamp(self, entry: str) -> str | None:
        """None for what is not there, or lies outside the folder."""
        path = self.folder / entry
        with suppress(OSError, ValueError):
            inside = path.parent.resolve().relative_to(self.folder.resolve())
            if inside == Path(entry).parent:
                status = path.lstat()
                return f"{status.st_size} {status.st_mtime_ns}"
        return None

    def _note(self, entry: str) -> None:
        """At once, so that a run which is killed leaves nothing that the next cannot remove."""
        self._ledger[entry] = self._kind, self._stamp(entry) or ""
        print(json.dumps([entry, *self._ledger[entry]]), file=self._journal)

    def _save_ledger(self) -> None:
        with replacing(self.folder / LEDGER) as file:
            file.writelines(
                f"{json.dumps([entry, *own])}\n".encode() for entry, own in self._ledger.items()
            )
