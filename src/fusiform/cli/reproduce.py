"""The reproduce command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, note, stages_shown
from fusiform.experiments.reproduction import EXPERIMENTS

Experiment = StrEnum("Experiment", list(EXPERIMENTS))  # type: ignore[misc]


def reproduce(
    out: Annotated[Path, Option(metavar="DIR", help="For the figures, the JSON and the report.")],
    experiments: Annotated[
        list[Experiment] | None,
        Argument(metavar="[EXPERIMENT]...", help=f"All by default: {', '.join(EXPERIMENTS)}."),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Small enough to take minutes in all.")] = False,
    full: Annotated[bool, Option("--full", help="The papers' sizes. This takes days.")] = False,
    second: Annotated[
        Path | None,
        Option(metavar="DIR", help="For transfer: a subfolder per person, such as SUFR-W."),
    ] = None,
    face_model: options.FaceModel = "builtin",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Reproduce the papers' tables and figures."""
    if quick and full:
        raise BadParameter("give --quick or --full, not both")
    with Output(json) as output, stages_shown():
        results = fusiform.reproduce(
            out,
            [experiment.value for experiment in experiments or []],
            size="quick" if quick else "full" if full else "default",
            second=second,
            face_model=face_model,
            seed=seed,
            jobs=jobs,
        )
        for result in results:
            rows = (row.cells() for row in result.rows)
            output.table([result.record()], rows, result.name, "Paper", "Ours", "Our variant", "n")
        note(f"Open {out / 'report.html'}")
