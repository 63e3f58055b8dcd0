"""The calibrate command."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output

if TYPE_CHECKING:
    pass
from fusiform.cli.train import People, _report


def calibrate(
    folder: People,
    encoder: Annotated[str, Option(metavar="FILE.onnx", help="The network to calibrate.")],
    finder: options.FinderChoice = options.Finder.CONSENSUS,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Learn the thresholds of an ONNX face network."""
    with Output(json) as output:
        result = fusiform.calibrate(folder, encoder, finder=finder, seed=seed, jobs=jobs)
        _report(output, result, "Calibrated")
