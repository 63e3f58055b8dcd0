"""The train command."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import fusiform
from fusiform.cli import options
from fusiform.cli.output import Output, counted, note, stages_shown
from fusiform.errors import NoFaceError

if TYPE_CHECKING:
    from fusiform.api.train import Training
    from fusiform.hierarchy.settings import Settings


class Preset(StrEnum):
    """The choices of `--preset`."""

    DEFAULT = "default"
    PAPER = "paper"
    PAPER_SVM = "paper-svm"
    PAPER_LITERAL = "paper-literal"
    ALIGNED = "aligned"

    def settings(self, seed: int) -> "Settings":
        """Return the preset's settings, with this `seed`."""
        presets = {
            Preset.DEFAULT: fusiform.Settings(),
            Preset.PAPER: fusiform.Settings.paper(),
            Preset.PAPER_SVM: fusiform.Settings.paper(decision="svm"),
            Preset.PAPER_LITERAL: fusiform.Settings.literal(),
            Preset.ALIGNED: fusiform.Settings.aligned(),
        }
        return replace(presets[self], seed=seed)


People = Annotated[Path, Argument(metavar="DIR", help="One subfolder of photos per person.")]
Architecture = Annotated[Preset, Option(help="Our architecture, or that of Liao et al.")]
Backgrounds = Annotated[
    Path | None, Option(metavar="DIR", help="Photos with no face, to learn what to ignore.")
]


def train(
    folder: People,
    out: Annotated[Path, Option(metavar="MODEL", help="Where to save the model.")],
    preset: Architecture = Preset.DEFAULT,
    backgrounds: Backgrounds = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Train a hierarchy on unaligned photos."""
    with Output(json) as output, stages_shown():
        result = fusiform.train(
            folder, out, settings=preset.settings(seed), backgrounds=backgrounds, jobs=jobs
        )
        report_training(output, result, "Trained")


def report_training(output: Output, result: "Training", done: str) -> None:
    """Tell `output` what `result` skipped, and what was `done`: "Trained" or "Calibrated"."""
    for error in result.skipped:
        if isinstance(error, NoFaceError):
            note(str(error))
        else:
            output.fail(error)
    people = counted(result.people, "person", "people")
    output.say(
        {"model": result.model, "people": result.people, "photos": result.photos},
        f"{done} on {people}. Use it with --encoder {result.model}",
    )
