"""The blur command."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import fusiform
from fusiform.cli import options
from fusiform.cli.find import listed
from fusiform.cli.options import DEFAULT_MEMORY
from fusiform.cli.output import Output, tracked
from fusiform.wording import counted


def blur(
    photos: options.Photos,
    out: Annotated[Path, Option(metavar="DIR", help="Where to save the copies.")],
    except_for: Annotated[
        list[str] | None,
        Option("--except", metavar="NAME", help="Let this person show. May be repeated."),
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Save copies with the faces hidden, for publishing."""
    from fusiform.api.blur import blur_each

    sources = listed(photos)
    with (
        Output(json) as output,
        fusiform.Memory(memory, jobs=jobs, create=False) if except_for else nullcontext() as opened,
    ):
        copies = blur_each(sources, out, memory=opened, except_for=except_for or (), jobs=jobs)
        for one in output.successes(tracked(copies, "Hiding", len(sources))):
            shown = f" and left {len(one.shown)}" if one.shown else ""
            output.say(asdict(one), f"{one.copy}: hid {counted(len(one.hidden), 'face')}{shown}")
