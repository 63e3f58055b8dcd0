"""The export command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.options import DEFAULT_MEMORY
from fusiform.cli.output import Output, counted, note


class Format(StrEnum):
    """The choices of `--format`."""

    CSV = "csv"
    JSON = "json"
    XMP = "xmp"
    ALBUMS = "albums"
    CROPS = "crops"


_WRITTEN = {Format.XMP: "sidecar", Format.ALBUMS: "link", Format.CROPS: "crop"}


def export(
    format: Annotated[
        Format, Option(help="A row per face, a sidecar for each photo, or a folder a person.")
    ],
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="A file for rows, or else they are printed; or a folder."),
    ] = None,
    guesses: Annotated[
        bool, Option(help="Include what no user has confirmed, marked as such.")
    ] = True,
    remove: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave this person out. May be repeated.")
    ] = None,
    photos: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="With --remove, clean the sidecars here too, scanned or not."),
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    json: options.Json = False,
) -> None:
    """Write the results for other tools."""
    is_xmp = format is Format.XMP
    if is_xmp and out:
        raise BadParameter("sidecars go beside their photos, so xmp takes no --out")
    if format in (Format.ALBUMS, Format.CROPS) and not out:
        raise BadParameter(f"{format} need --out DIR")
    if photos and not (is_xmp and remove):
        raise BadParameter("--photos goes with --format xmp and --remove")
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        result = fusiform.export(
            opened,
            format.value,
            None if is_xmp else out or sys.stdout,
            guesses=guesses,
            remove=remove or [],
            photos=photos or [],
        )
        for error in result.errors:
            output.fail(error)
        for path in sorted(set(result.out_of_reach) - {error.photo for error in result.errors}):
            note(f"{path}: not there; if it has moved, scan it again")
        if result.unknown and not photos:
            note(
                f"The memory does not know {', '.join(result.unknown)}, or where their photos "
                "are. To clean other sidecars, add --photos DIR."
            )
        if is_xmp or out:
            written = counted(result.written, _WRITTEN.get(format, "row"))
            output.say({"written": result.written}, f"Wrote {written}")
