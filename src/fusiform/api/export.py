"""`export`: a row per face, or XMP sidecars."""

import csv
import io
import json
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, Literal

from fusiform.api import inventory
from fusiform.api.memory import Memory, transaction
from fusiform.errors import PhotoError
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike
from fusiform.memory import queries
from fusiform.memory.names import resolve
from fusiform.results import RecognisedFace

Format = Literal["csv", "json", "xmp"]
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
)


@dataclass(frozen=True)
class Export:
    """What `export` did."""

    written: int
    """Rows, or sidecars that changed."""
    errors: tuple[PhotoError, ...] = ()
    """The sidecars that could not be written."""


def export(
    memory: Memory,
    format: Format,
    out: PathLike | IO[str] | None = None,
    *,
    guesses: bool = True,
    remove: Sequence[str] = (),
) -> Export:
    """Write a memory's faces for other tools.

    Parameters
    ----------
    memory
        An open memory.
    format
        "csv" or "json" gives a row per face. "xmp" gives a sidecar beside each photo.
    out
        A path or a text file for the rows. None with "xmp".
    guesses
        Whether to write more than the faces that a user named.
    remove
        People to leave out, and so to take out of earlier sidecars.

    Returns
    -------
    Export
        How much was written, and which sidecars could not be.

    Raises
    ------
    ValueError
        If `format` is unknown, or does not go with `out`.
    RequestError
        If someone in `remove` is unknown.
    DataError
        If `out` cannot be written.
    """
    if format not in ("csv", "json", "xmp") or (out is None) != (format == "xmp"):
        raise ValueError("give the format 'csv' or 'json' with `out`, or 'xmp' without")
    with transaction(memory, write=False) as state:
        removed = {face for who in remove for face in resolve(state.store, who).faces(state.store)}

    def is_wanted(face: RecognisedFace, is_confirmed: bool) -> bool:
        return (guesses or is_confirmed) and face.id not in removed

    if out is None:
        from fusiform.api.sidecars import write_sidecars

        outcomes = list(write_sidecars(memory, is_wanted))
        errors = tuple(outcome for outcome in outcomes if isinstance(outcome, PhotoError))
        return Export(len(outcomes) - len(errors), errors)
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


def _rows(
    memory: Memory, is_wanted: Callable[[RecognisedFace, bool], bool]
) -> Iterator[dict[str, Any]]:
    for photo in inventory.every_photo(memory):
        path = queries.best_path([file.path for file in photo.files])
        for face in photo.faces:
            if not is_wanted(face, face.id in photo.confirmed):
                continue
            yield {
                "id": face.id,
                "photo": path,
                "box": face.box,
                "person": face.person,
                "familiar": face.familiar,
                "confirmed": face.id in photo.confirmed,
                "confidence": round(face.confidence, 4),
            }


def _write_csv(rows: Iterable[dict[str, Any]], file: IO[str]) -> int:
    # Quotes keep a semicolon in a name from starting a cell where that is the separator.
    writer, count = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), 0
    csv.writer(file).writerow(COLUMNS)
    for row in rows:
        row.update(zip(COLUMNS[2:6], row["box"], strict=True))
        writer.writerow([_as_text(row[column]) for column in COLUMNS])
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
