"""The evaluate command."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, stages_shown
from fusiform.cli.train import Architecture, Backgrounds, People, Preset


class Variant(StrEnum):
    JITTERED = "jittered"
    TIGHT = "tight"
    MASKED = "masked"


def evaluate(
    folder: People,
    pairs: Annotated[Path, Option(metavar="FILE", help="A pair list in LFW's format.")],
    also: Annotated[
        list[Variant] | None, Option(help="Test on altered photos too. May be repeated.")
    ] = None,
    encoder: options.Encoder = None,
    finder: options.Finder = None,
    preset: Architecture = Preset.DEFAULT,
    backgrounds: Backgrounds = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Cross-validate on a pair list, learning nothing from each fold's people."""
    with Output(json) as output, stages_shown():
        result = fusiform.evaluate(
            folder,
            pairs,
            variants=[variant.value for variant in also or []],
            encoder=encoder,
            finder=finder,
            settings=preset.settings(seed),
            backgrounds=backgrounds,
            jobs=jobs,
        )
        for error in result.errors:
            output.fail(error)
        rows = (
            [
                score.variant,
                _percent(score.accuracy),
                _percent(score.standard_error),
                _percent(score.best_accuracy),
                _percent(score.missed),
                _percent(score.committed),
                _percent(score.right_when_committed),
            ]
            for score in result.scores
        )
        headings = (
            "Photos",
            "Accuracy",
            "Std. error",
            "At best",
            "Missed",
            "Committed",
            "Right then",
        )
        output.table(map(asdict, result.scores), rows, *headings)


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.2%}"
