"""Pair lists in LFW's format."""

import csv
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fusiform.errors import DataError
from fusiform.io.folders import name_key
from fusiform.io.photos import PathLike

MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class Pair:
    """The paths of two photos, and whether they show the same person."""

    first: str
    second: str
    same: bool


def photos_in(fold: list[Pair]) -> list[str]:
    """Return the paths in a `fold`'s pairs, sorted and once each."""
    return sorted({photo for pair in fold for photo in (pair.first, pair.second)})


def read_pairs(path: PathLike, people: dict[str, list[str]]) -> list[list[Pair]]:
    """Read a pair list.

    A line is `NAME I J` for one person or `NAME I NAME J` for two. An optional first line gives
    `FOLDS N` or just `N`, for N pairs of each kind per fold; without it, all is one fold.

    Parameters
    ----------
    path
        A UTF-8 file, whose fields are parted by tabs, spaces, commas or semicolons.
    people
        Everyone's photos by name, to which the names and numbers are resolved.

    Returns
    -------
    list of list of Pair
        The folds.

    Raises
    ------
    DataError
        If the file cannot be read, or a line is malformed or names a photo that is not there.
    """
    photos = {name_key(name): _by_number(own) for name, own in people.items()}
    header: list[str] = []
    pairs = []
    for index, (line, fields) in enumerate(_rows(path)):
        if index == 0 and len(fields) <= 2 and _all_numbers(fields):
            header = fields
            continue
        try:
            pairs.append(_pair(fields, photos))
        except DataError as error:
            raise DataError(f"{os.fspath(path)}, line {line}: {error}") from None
    if not pairs:
        raise DataError(f"{os.fspath(path)} lists no pairs")
    folds = int(header[0]) if len(header) == 2 else 1
    size = 2 * int(header[-1]) if header else len(pairs)
    if folds * size != len(pairs):
        raise DataError(
            f"{os.fspath(path)}: the first line promises {folds * size} pairs, "
            f"but {len(pairs)} follow"
        )
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def _rows(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that has any, with its line number."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DataError(f"{os.fspath(path)}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise DataError(f"{os.fspath(path)} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_BYTES:
        raise DataError(f"{os.fspath(path)} is over the limit of {MAX_BYTES // 10**6} MB")
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        separator = next((mark for mark in "\t;," if mark in line.strip()), " ")
        cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
        # Spreadsheets write 3.0 for 3 in a column that has gaps.
        fields = [re.sub(r"^(\d+)\.0+$", r"\1", cell.strip()) for cell in cells if cell.strip()]
        if fields:
            yield number, fields


def _all_numbers(fields: list[str]) -> bool:
    return all(field.isdecimal() and len(field) < 20 for field in fields)


def _by_number(photos: list[str]) -> dict[int, str]:
    """By the number that ends each file's name, or else counting from 1 in name order."""
    endings = [re.search(r"\d+$", Path(photo).stem) for photo in photos]
    numbers = [int(ending[0]) for ending in endings if ending]
    if len(set(numbers)) < len(photos):
        return dict(enumerate(photos, 1))
    return dict(zip(numbers, photos, strict=True))


def _pair(fields: list[str], photos: dict[str, dict[int, str]]) -> Pair:
    full = [*fields[:2], fields[0], fields[2]] if len(fields) == 3 else fields
    if len(full) != 4 or not _all_numbers(full[1::2]):
        found = " ".join(fields)[:80]
        raise DataError(f"expected 'NAME I J' or 'NAME I NAME J', found {found!r}")
    paths = []
    for name, number in (full[:2], full[2:]):
        if name_key(name) not in photos:
            raise DataError(f"there is no folder of photos for {name!r}")
        if int(number) not in photos[name_key(name)]:
            raise DataError(f"{name!r} has no photo number {number}")
        paths.append(photos[name_key(name)][int(number)])
    return Pair(paths[0], paths[1], same=name_key(full[0]) == name_key(full[2]))
