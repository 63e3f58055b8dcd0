"""The render command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, counted, stages_shown


def render(
    out: Annotated[Path, Option(metavar="DIR", help="Gets a subfolder per person.")],
    people: Annotated[int, Option(min=1, metavar="N", help="How many people to invent.")] = 6,
    views: Annotated[int, Option(min=1, metavar="N", help="Pictures of each.")] = 4,
    size: Annotated[int, Option(min=32, max=2048, metavar="PIXELS")] = 256,
    yaw: Annotated[int, Option(min=0, max=180, metavar="DEGREES", help="Widest turn.")] = 30,
    pitch: Annotated[int, Option(min=0, max=90, metavar="DEGREES", help="Steepest nod.")] = 15,
    clutter: Annotated[bool, Option("--clutter/--plain", help="The background.")] = True,
    noise: Annotated[int, Option(min=0, max=255, metavar="LEVELS", help="Pixel noise.")] = 0,
    face_model: options.FaceModel = "builtin",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Draw invented people from the 3D model."""
    with Output(json) as output, stages_shown():
        records = fusiform.render(
            out,
            people=people,
            views=views,
            size=size,
            face_model=face_model,
            ranges=fusiform.Ranges(yaw=yaw, pitch=pitch),
            clutter=clutter,
            noise=noise / 255,
            seed=seed,
            jobs=jobs,
        )
        if json:
            output.table(records, [])
        else:
            output.say({}, f"Saved {counted(len(records), 'picture')} in {out}")
