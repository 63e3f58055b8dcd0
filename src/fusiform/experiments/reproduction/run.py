"""`reproduce`: run experiments, and write their figures, their JSON and one report."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from PIL import Image

from fusiform.errors import DataError
from fusiform.experiments import report
from fusiform.experiments.reproduction import EXPERIMENTS
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome, Result
from fusiform.experiments.reproduction.sizes import SIZES, Size
from fusiform.face3d.loading import FaceModelLike
from fusiform.io.files import replacing
from fusiform.io.photos import PathLike

log = logging.getLogger(__name__)

_INTRODUCTION = (
    "Each table has the paper's value, ours at the paper's settings, and our own variant, which "
    "the method names. The variant is not what the commands do by default, as they use a network. "
    "After ± comes the standard deviation over folds, seeds or people, and n counts the pairs, "
    "views or photos tested. Nothing was trained on those people, but settings were chosen on "
    "LFW's development lists, which share people with its folds."
)


def reproduce(
    out: PathLike,
    experiments: Sequence[str] = (),
    *,
    size: str | Size = "default",
    second: PathLike | None = None,
    face_model: FaceModelLike = "builtin",
    seed: int = 0,
    jobs: int | None = None,
) -> list[Result]:
    """Reproduce the papers' tables and figures.

    Slow steps are cached, so a run that was stopped goes on where it was.

    Parameters
    ----------
    out
        The folder. Each experiment writes NAME.json and NAME.png, and `report.html` gathers all
        that it then holds.
    experiments
        Their names; all by default.
    size
        "quick" takes minutes, "default" over an hour, and "full" days.
    second
        For "transfer": a data set with a subfolder per person. Rendered people by default.
    face_model
        As for `load_face_model`.
    seed
        Of every random choice.
    jobs
        Threads; all cores by default.

    Returns
    -------
    list of Result
        One for each experiment, in order.

    Raises
    ------
    ValueError
        If an experiment or the size is unknown.
    DataError
        If LFW cannot be downloaded, `second` is unfit, or a file cannot be written.
    ModelError
        If the face model cannot be loaded.
    """
    experiments = [experiments] if isinstance(experiments, str) else experiments
    if unknown := set(experiments) - set(EXPERIMENTS):
        raise ValueError(f"experiments must be among {list(EXPERIMENTS)}, not {sorted(unknown)}")
    if isinstance(size, str) and size not in SIZES:
        raise ValueError(f"size must be one of {list(SIZES)}, not {size!r}")
    if second and not Path(second).is_dir():
        raise DataError(f"the second data set {second} is not a folder")
    chosen = SIZES[size] if isinstance(size, str) else size
    context = Context(chosen, seed, jobs, face_model, Path(second) if second else None)
    out, results = Path(out), []
    for name in experiments or EXPERIMENTS:
        log.info("%s (%s)", name, EXPERIMENTS[name])
        is_earlier = (out / f"{name}.json").is_file()
        with (
            replacing(out / f"{name}.json") as record,
            replacing(out / f"{name}.png", over_photo=is_earlier) as picture,
        ):
            paper = EXPERIMENTS[name].split()[0].lower()
            outcome: Outcome = import_module(f"fusiform.experiments.{paper}.{name}").run(context)
            results.append(
                Result(name, EXPERIMENTS[name], chosen.name, seed, outcome.method, outcome.rows)
            )
            outcome.figure.savefig(picture, format="png", dpi=100)
            record.write(json.dumps(results[-1].record(), indent=1).encode())
        report.write_page(
            out / "report.html", "fusiform against its papers", _INTRODUCTION, _sections(out)
        )
    return results


def _sections(out: Path) -> Iterator[report.Html]:
    for name in EXPERIMENTS:
        with suppress(OSError, ValueError, KeyError, TypeError):  # Not run, or not ours.
            result = Result.from_record(json.loads((out / f"{name}.json").read_bytes()))
            headings = "", "Paper", "Ours, at its settings", "Our variant", "n"
            with Image.open(out / f"{name}.png") as picture:
                figure = report.figure(picture, height=900, kind="png")
            yield report.section(
                f"{name}: {result.source}",
                f"Size: {result.size}, seed {result.seed}. {result.method}",
                report.table(headings, (row.cells() for row in result.rows)),
                figure,
            )
