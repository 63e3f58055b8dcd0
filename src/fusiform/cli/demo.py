"""The demo command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fusiform.cli import options
from fusiform.cli.find import listed
from fusiform.cli.output import Output, stages_shown


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the report.")] = Path("demo"),
    photos: Annotated[
        str | None, Option(metavar="DIR", help="Your own photos, in place of rendered people.")
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Tell the whole story on rendered people, and write a report to look at."""
    from fusiform.experiments.demo.own_photos import demo_on_own_photos
    from fusiform.experiments.demo.rendered_people import demo_on_rendered_people

    with Output(json) as output, stages_shown():
        if photos:
            report, errors = demo_on_own_photos(out, photos, listed([photos]), seed)
            for error in errors:
                output.fail(error)
        else:
            report = demo_on_rendered_people(out, seed)
        output.say({"report": str(report)}, f"Open {report}")
