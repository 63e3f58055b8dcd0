"""The demo command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fusiform.cli import options
from fusiform.cli.output import Output, note
from fusiform.cli.seeing import listed


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report.")] = Path("demo"),
    photos: Annotated[
        str | None, Option(metavar="DIR", help="Your own photos, in place of the sample portrait.")
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Find and compare faces, and write a report to look at."""
    from fusiform.experiments.demo import run_demo

    note("Looking at the photos. A first run also compiles for this processor, and takes longer.")
    with Output(json) as output:
        report, errors = run_demo(out, listed([photos]) if photos else None, seed)
        for error in errors:
            output.fail(error)
        output.say({"report": str(report)}, f"Open {report}")
