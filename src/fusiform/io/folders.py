"""The photos in a folder, and the people in a folder of folders."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from fusiform.errors import DataError
from fusiform.io import raw, video
from fusiform.io.photos import PathLike, Source, is_photo

_PHOTO_NAME = re.compile(
    r"\.(avif|bmp|gif|hei[cf]|hif|jfif|jp2|jpe|jpe?g|jxl|p[bgnp]m|png|tiff?|webp)$", re.IGNORECASE
)
_CAMERA_STILL = re.compile(r"\.(hei[cf]|hif|jpe?g)$", re.IGNORECASE)
# Exiftool's backups, and cameras' small copies of their videos.
_SPARE_NAME = re.compile(r"(_original|\.thm|\.lrv)$", re.IGNORECASE)
_NOTES_NAME = re.compile(r"\.(aae|json|xmp)$", re.IGNORECASE)
LONGEST_LIVE_PHOTO = 6
"""In seconds. A longer clip shares its still's name by chance."""
# Closing any handle on a database drops the locks that the process's other threads hold on it.
_DATABASE_NAME = re.compile(r"\.(db|sqlite3?)$", re.IGNORECASE)
_CLUTTER_FOLDERS = frozenset({"@eaDir", "__MACOSX", "$RECYCLE.BIN", "#recycle", "lost+found"})
LEDGER = ".fusiform-output"
"""Lists the albums, crops and copies that fusiform wrote in its folder."""

Sources = Source | Iterable[Source]


def expand(sources: Sources, passed_over: Counter[str] | None = None) -> Iterator[Source]:
    """Yield `sources`, with each folder replaced, once, by the photos and videos below it.

    They come in name order. The folders' other files are counted in `passed_over`, by kind.
    """
    passed_over = Counter() if passed_over is None else passed_over
    if isinstance(sources, str | os.PathLike | bytes | Image.Image):
        sources = [sources]
    elif isinstance(sources, np.ndarray) and sources.dtype.kind not in "OU":
        is_one = sources.ndim < 3 or (sources.ndim == 3 and sources.shape[2] <= 4)
        sources = [sources] if is_one else sources
    visited: set[str] = set()
    for source in sources:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):
            yield from _walk(os.fspath(source), visited, passed_over)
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


def subfolders(folder: PathLike) -> list[os.DirEntry[str]]:
    """Return the folders in `folder` that a scan would enter, by name, or raise `OSError`."""
    return [entry for entry in _entries(folder) if os.path.isdir(entry.path)]


def _walk(folder: str, visited: set[str], passed_over: Counter[str]) -> Iterator[str]:
    """What fusiform wrote in a folder below this one is left out, as it repeats the photos."""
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
    stills = {_stem(entry.name) for entry in entries if _CAMERA_STILL.search(entry.name)}
    for entry in entries:
        if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
            ours = {
                os.path.join(entry.path, *own.split("/")) for own in ledger_of(Path(entry.path))
            }
            yield from (own for own in _walk(entry.path, visited, passed_over) if own not in ours)
        elif _NOTES_NAME.search(entry.name):
            continue
        elif kind := _reason_to_pass_over(entry, stills):
            passed_over[kind] += 1
        else:
            yield entry.path


def _stem(name: str) -> str:
    return os.path.splitext(name)[0].lower()


def _reason_to_pass_over(entry: os.DirEntry[str], stills: set[str]) -> str | None:
    """What kind of file it is, unless it is to be read."""
    name = entry.name
    if _PHOTO_NAME.search(name):
        return None
    if raw.NAME.search(name):
        return "raw twin" if _stem(name) in stills else None
    if video.NAME.search(name):
        is_live = _stem(name) in stills and video.seconds_of(entry.path) < LONGEST_LIVE_PHOTO
        return "Live Photo clip" if is_live else None
    if _SPARE_NAME.search(name):
        return "spare file"
    if not _DATABASE_NAME.search(name) and is_photo(entry.path, or_video=True):
        return None
    return f"{os.path.splitext(name)[1].lower() or 'other'} file"


def name_key(name: str) -> str:
    """Return `name` without its case, Unicode form and spacing. Equal keys are one person."""
    folded = unicodedata.normalize("NFKD", name).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def people_in(folder: PathLike) -> dict[str, list[str]]:
    """Return each person's photos, from one subfolder of `folder` per person.

    Raises DataError if it cannot be read, or has no such subfolder.
    """
    try:
        entries = subfolders(folder)
    except OSError as error:
        raise DataError(f"{os.fspath(folder)}: {error.strerror}") from error
    spelling: dict[str, str] = {}
    people: dict[str, list[str]] = {}
    for entry in entries:
        # A link back to the top must not give one person everyone's photos.
        if photos := list(_walk(entry.path, {str(Path(folder).resolve())}, Counter())):
            name = spelling.setdefault(name_key(entry.name), entry.name)
            people.setdefault(name, []).extend(photos)
    if not people:
        raise DataError(f"{os.fspath(folder)} has no subfolders with photos; make one per person")
    return people
