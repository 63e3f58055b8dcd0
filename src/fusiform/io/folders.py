"""The photos in a folder, and the people in a folder of folders."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from fusiform.errors import DataError
from fusiform.io.photos import PathLike, Source, is_photo

_PHOTO_NAME = re.compile(
    r"\.(avif|bmp|gif|hei[cf]|hif|jfif|jp2|jpe|jpe?g|p[bgnp]m|png|tiff?|webp)$", re.IGNORECASE
)
# Camera raw files and previews start like TIFF or JPEG, but would give only a thumbnail.
_RAW_NAME = re.compile(r"\.(arw|cr2|dng|nef|nrw|orf|pef|rw2|srw|thm)$", re.IGNORECASE)
# Closing any handle on a database drops the locks that the process's other threads hold on it.
_DATABASE_NAME = re.compile(r"\.(db|sqlite3?)$", re.IGNORECASE)
_CLUTTER_FOLDERS = frozenset({"@eaDir", "__MACOSX", "$RECYCLE.BIN", "#recycle", "lost+found"})
LEDGER = ".fusiform-output"
"""Lists the albums, crops and copies that fusiform wrote in its folder."""

Sources = Source | Iterable[Source]


def expand(sources: Sources) -> Iterator[Source]:
    """Yield `sources`, with each folder replaced, once, by the photos below it in name order."""
    if isinstance(sources, str | os.PathLike | bytes | Image.Image):
        sources = [sources]
    elif isinstance(sources, np.ndarray) and sources.dtype.kind not in "OU":
        is_one = sources.ndim < 3 or (sources.ndim == 3 and sources.shape[2] <= 4)
        sources = [sources] if is_one else sources
    visited: set[str] = set()
    for source in sources:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):
            yield from _walk(os.fspath(source), visited)
        else:
            yield source


def ledger_of(folder: Path) -> dict[str, tuple[str, str]]:
    """Return the kind and stamp of each entry that an `OutputFolder` has noted in `folder`."""
    ledger = {}
    with suppress(OSError):
        for line in (folder / LEDGER).read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A kill can cut the last line short.
                entry, kind, stamp = map(str, json.loads(line))
                ledger[entry] = kind, stamp
    return ledger


def _entries(folder: PathLike) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        shown = (
            e for e in entries if not e.name.startswith(".") and e.name not in _CLUTTER_FOLDERS
        )
        return sorted(shown, key=lambda entry: entry.name)


def _walk(folder: str, visited: set[str]) -> Iterator[str]:
    """What fusiform wrote in a folder below this one is passed over, as it repeats the photos."""
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    try:
        entries = _entries(folder)
    except OSError:
        # Reading it as a photo fails too, which reports it with the rest.
        yield folder
        return
    for entry in entries:
        if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
            ours = {
                os.path.join(entry.path, *own.split("/")) for own in ledger_of(Path(entry.path))
            }
            yield from (path for path in _walk(entry.path, visited) if path not in ours)
        elif _PHOTO_NAME.search(entry.name) or (
            not (_RAW_NAME.search(entry.name) or _DATABASE_NAME.search(entry.name))
            and is_photo(entry.path)
        ):
            yield entry.path


def name_key(name: str) -> str:
    """Return `name` without its case, Unicode form and spacing. Equal keys are one person."""
    folded = unicodedata.normalize("NFKD", name).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def people_in(folder: PathLike) -> dict[str, list[str]]:
    """Return each person's photos, from one subfolder of `folder` per person.

    Raises DataError if it cannot be read, or has no such subfolder.
    """
    try:
        entries = [entry for entry in _entries(folder) if os.path.isdir(entry.path)]
    except OSError as error:
        raise DataError(f"{os.fspath(folder)}: {error.strerror}") from error
    spelling: dict[str, str] = {}
    people: dict[str, list[str]] = {}
    for entry in entries:
        # A link back to the top must not give one person everyone's photos.
        if photos := list(_walk(entry.path, {str(Path(folder).resolve())})):
            name = spelling.setdefault(name_key(entry.name), entry.name)
            people.setdefault(name, []).extend(photos)
    if not people:
        raise DataError(f"{os.fspath(folder)} has no subfolders with photos; make one per person")
    return people
