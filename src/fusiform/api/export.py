"""`export`: a row per face, XMP sidecars, or a folder for each person."""

import csv
import io
import json
import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, Literal, get_args

from fusiform.api import inventory
from fusiform.api.inventory import IsWanted, OutOfReach
from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError, RequestError
from fusiform.io.files import replacing
from fusiform.io.folders import Sources
from fusiform.io.photos import PathLike
from fusiform.memory import queries
from fusiform.memory.names import resolve
from fusiform.results import RecognisedFace

Format = Literal["csv", "json", "xmp", "albums", "crops"]
COLUMNS = (
    "id",
    "photo",
    "x",
    "y",
    "width",
    "height",
    "person",
    "familiar",
    "confirmed",
    "confidence",
    "start",
    "end",
    "page",
)


@dataclass(frozen=True)
class Export:
    """What `export` did."""

    written: int
    """Rows, links or crops in all, or sidecars that changed."""
    errors: tuple[PhotoError, ...] = ()
    """What could not be written, as when their photo's folder is gone."""
    out_of_reach: tuple[str, ...] = ()
    """The photos with names that are no longer where they were scanned."""
    unknown: tuple[str, ...] = ()
    """Those in `remove` whom the memory does not know."""


def export(
    memory: Memory,
    format: Format,
    out: PathLike | IO[str] | None = None,
    *,
    guesses: bool = True,
    remove: Sequence[str] = (),
    photos: Sources = (),
) -> Export:
    """Write a memory's faces for other tools.

    Parameters
    ----------
    memory
        An open memory.
    format
        "csv" or "json" gives a row per face. "xmp" gives a sidecar beside each photo. "albums"
        and "crops" give each named person a folder, of links to their photos or of their faces.
    out
        A path or a text file for the rows, or the folder for albums or crops. None with "xmp".
    guesses
        Whether to write more than the faces that a user named.
    remove
        People to leave out, and so to take out of earlier exports. With "xmp" the memory need not
        know them any more.
    photos
        More photos or folders whose sidecars should lose the names in `remove`.

    Returns
    -------
    Export
        How much was written, and what could not be.

    Raises
    ------
    ValueError
        If `format` is unknown, or does not go with `out`.
    RequestError
        If someone in `remove` is unknown, unless the format is "xmp".
    DataError
        If `out` cannot be written.
    """
    if format not in get_args(Format) or (out is None) != (format == "xmp"):
        raise ValueError(
            f"give one of the formats {get_args(Format)}, with `out` unless it is 'xmp'"
        )
    removed, unknown = set(), []
    with transaction(memory, write=False) as state:
        for who in remove:
            try:
                removed.update(resolve(state.store, who).faces(state.store))
            except RequestError:
                if format != "xmp":
                    raise
                unknown.append(who)

    def is_wanted(face: RecognisedFace, is_confirmed: bool) -> bool:
        return (guesses or is_confirmed) and face.id not in removed

    if out is None:
        from fusiform.api.sidecars import remove_names, write_sidecars

        outcomes = [*write_sidecars(memory, is_wanted, remove), *remove_names(photos, remove)]
        return replace(_summarised(outcomes), unknown=tuple(unknown))
    if format == "albums" or format == "crops":
        from fusiform.api.albums import write_folders

        if not isinstance(out, str | os.PathLike):
            raise ValueError(f"{format} need the path of a folder")
        return _summarised(list(write_folders(memory, format, out, is_wanted)))
    write = _write_csv if format == "csv" else _write_json
    rows = _rows(memory, is_wanted)
    if not isinstance(out, str | os.PathLike):
        return Export(write(rows, out))
    # Spreadsheets need the byte order mark to read UTF-8.
    encoding = "utf-8-sig" if format == "csv" else "utf-8"
    with replacing(out) as file:
        text = io.TextIOWrapper(file, encoding, "backslashreplace", newline="")
        count = write(rows, text)
        text.detach()
    return Export(count)


def _summarised(outcomes: Sequence[str | OutOfReach | PhotoError]) -> Export:
    missing = [one.path for one in outcomes if isinstance(one, OutOfReach)]
    errors = [one for one in outcomes if isinstance(one, PhotoError)]
    # Deleting a photo is ordinary. A whole folder is more likely to have moved, or be unplugged.
    errors += [
        PhotoError(path, "its folder is gone; if it has moved, scan it there")
        for path in missing
        if not os.path.isdir(os.path.dirname(path))
    ]
    return Export(sum(isinstance(one, str) for one in outcomes), tuple(errors), tuple(missing))


def _rows(memory: Memory, is_wanted: IsWanted) -> Iterator[dict[str, Any]]:
    for photo in inventory.every_photo(memory):
        path = queries.best_path([file.path for file in photo.files])
        for face in photo.faces:
            if not is_wanted(face, face.id in photo.confirmed):
                continue
            moment = {"start": face.start, "end": face.end, "page": face.page}
            yield {
                "id": face.id,
                "photo": path,
                "box": face.box,
                "person": face.person,
                "familiar": face.familiar,
                "confirmed": face.id in photo.confirmed,
                "confidence": round(face.confidence, 4),
                **{key: round(value, 3) for key, value in moment.items() if value is not None},
            }


def _write_csv(rows: Iterable[dict[str, Any]], file: IO[str]) -> int:
    # Quotes keep a semicolon in a name from starting a cell where that is the separator.
    writer, count = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), 0
    csv.writer(file).writerow(COLUMNS)
    for row in rows:
        row.update(zip(COLUMNS[2:6], row["box"], strict=True))
        writer.writerow([_as_text(row.get(column)) for column in COLUMNS])
        count += 1
    return count


def _as_text(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a formula."""
    is_formula = isinstance(value, str) and unicodedata.normalize("NFKC", value[:1]) in tuple(
        "=+-@\t\r"
    )
    return f"'{value}" if is_formula else value


def _write_json(rows: Iterable[dict[str, Any]], file: IO[str]) -> int:
    count = 0
    file.write("[")
    for count, row in enumerate(rows, 1):
        file.write(("\n" if count == 1 else ",\n") + json.dumps(row))
    file.write("\n]\n")
    return count
