"""Commands that find people and photos in a memory."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.find import report_faces
from fusiform.cli.options import DEFAULT_MEMORY
from fusiform.cli.output import Output, note
from fusiform.wording import counted


def people(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME...]", help="Names or group labels.")
    ] = None,
    without: Annotated[
        list[str] | None,
        Option("--not", metavar="NAME", help="Leave out their photos. It can be repeated."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="From the start of 2019, 2019-05 or 2019-05-31.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="To the end of such a year, month or day.")
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    json: options.Json = False,
) -> None:
    """List everyone, or photos by who is in them and when."""
    is_dated = since is not None or until is not None
    with Output(json) as output, fusiform.Memory(memory, create=False) as opened:
        if not (names or without or is_dated):
            everyone = opened.people()
            rows = (
                [one.person, "yes" if one.familiar else "no", str(one.faces)] for one in everyone
            )
            output.table(map(asdict, everyone), rows, "Person", "Familiar", "Faces")
            return
        found = opened.photos_of(*names or [], without=without or [], since=since, until=until)
        for faces in found:
            report_faces(output, faces)
        if not found:
            note("No photo fits." + " Those with no date in their EXIF are left out." * is_dated)
        if is_dated and (unread := _dates_unread(opened)):
            note(
                f"An earlier release scanned {counted(unread, 'photo')}; scan again to read dates."
            )


def _dates_unread(memory: "fusiform.Memory") -> int:
    from fusiform.api.memory import transaction

    with transaction(memory, write=False) as state:
        return state.store.photos.count_dates_unread()


def search(
    photo: Annotated[str, Argument(metavar="PHOTO", help="It shows the face to look for.")],
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="List the N nearest, however unlikely.")
    ] = None,
    face: Annotated[
        int | None, Option(min=1, metavar="N", help="Take the Nth face, in the order of `find`.")
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    encoder: options.MemoryEncoder = None,
    finder: options.MemoryFinder = None,
    min_face: options.MinFace = None,
    json: options.Json = False,
) -> None:
    """Find the memory's photos of this face's person."""
    with (
        Output(json) as output,
        fusiform.Memory(
            memory, encoder=encoder, finder=finder, min_face=min_face, create=False
        ) as opened,
    ):
        hits = opened.search(photo, face=face, top=top)
        for hit in hits:
            report_faces(output, hit)
        if not hits:
            note("No photo was found." + " `--top N` lists the nearest anyway." * (not top))
