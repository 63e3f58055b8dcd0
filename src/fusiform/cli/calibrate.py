"""The calibrate command."""

from typing import Annotated

from typer import Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output
from fusiform.cli.train import People, report_training


def calibrate(
    folder: People,
    encoder: Annotated[str, Option(metavar="FILE.onnx", help="The network to calibrate.")],
    finder: options.Finder = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Learn the thresholds of an ONNX face network."""
    with Output(json) as output:
        result = fusiform.calibrate(folder, encoder, finder=finder, seed=seed, jobs=jobs)
        report_training(output, result, "Calibrated")
