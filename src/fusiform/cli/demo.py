"""The demo command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fusiform.cli import options
from fusiform.cli.find import listed
from fusiform.cli.output import Output, note, stages_shown


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report.")] = Path("demo"),
    photos: Annotated[
        str | None, Option(metavar="DIR", help="Your own photos, in place of rendered people.")
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Tell the whole story on rendered people, and write a report to look at."""
    from fusiform.experiments.demo.story import run_demo
    from fusiform.experiments.demo.tour import run_tour

    note("A first run also compiles and trains, and takes a minute or two.")
    with Output(json) as output, stages_shown():
        if photos:
            report, errors = run_tour(out, listed([photos]), seed)
            for error in errors:
                output.fail(error)
        else:
            report = run_demo(out, seed)
        output.say({"report": str(report)}, f"Open {report}")
