"""Table 1: what hashing and PCA save, and what they cost in accuracy."""

import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.liao import hierarchies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import Split, split
from fusiform.experiments.reproduction.matching import People, accuracies
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.hierarchy.consensus.collisions import HashTables
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.templates import fit_whole
from fusiform.hierarchy.whole_templates import WholeTemplates, face_window
from fusiform.io.photos import Source

NEAR_SCALES, NEAR_SHARE = 5, 0.1
"""Accuracy is measured on the windows near the centre, which are about this share of them all."""


@dataclass(frozen=True)
class _Condition:
    feature: str
    components: int | None
    consensus: int | None
    gigabytes: float
    seconds: float
    accuracy: float

    @property
    def name(self) -> str:
        hashing = f"N = {self.consensus}" if self.consensus else "no hashing"
        return f"{self.feature.upper()}, {self.components or 'no'} PCA, {hashing}"


TABLE = (
    _Condition("lbp", None, None, 6.8, 44.67, 83.67),
    _Condition("lbp", None, 500, 2.9, 4.38, 82.40),
    _Condition("lbp", 250, None, 2.1, 4.13, 82.18),
    _Condition("lbp", 1200, 1500, 2.0, 2.51, 83.17),
    _Condition("hog", 1200, 1500, 1.8, 1.69, 84.73),
    _Condition("lbp", 250, 500, 1.5, 0.89, 81.18),
    _Condition("hog", 250, 500, 1.1, 0.54, 82.53),
)


def run(context: Context) -> Outcome:
    """Measure the accuracy, time and memory of each row of the table."""
    lfw, faces = split(context), context.size.timed_faces
    pairs = lfw.few_pairs
    default = accuracies(
        pairs.cosines(hierarchies.default_signatures(lfw, "few", pairs.photos)), pairs.same
    )
    scores = [
        Row.of(
            f"{row.name}: accuracy",
            row.accuracy,
            _near_accuracy(lfw, row),
            pairs.same.size,
            default,
        )
        for row in TABLE
    ]
    whole = [
        Row.of(
            f"{row.name}: accuracy with all templates",
            row.accuracy,
            _whole_accuracy(lfw, row),
            pairs.same.size,
        )
        for row in TABLE[-context.size.whole_rows :]
    ]
    costs = [_cost(lfw, row, faces, 12) for row in TABLE]
    wide = [_cost(lfw, row, max(faces // 10, 1), 31)[1:] for row in TABLE[:2]]
    times, memories, speedups = [], [], []
    for row, (gigabytes, *seconds) in zip(TABLE, costs, strict=True):
        gain = costs[0][1:].mean() / np.mean(seconds)
        times.append(Row.of(f"{row.name}: time", row.seconds, seconds, len(seconds), unit="s"))
        memories.append(Row.of(f"{row.name}: memory", row.gigabytes, gigabytes, 1, unit="GB"))
        speedups.append(
            Row.of(
                f"{row.name}: speed-up",
                round(TABLE[0].seconds / row.seconds, 1),
                gain,
                len(seconds),
                unit="x",
            )
        )
    hashing = Row.of(
        "Hashing alone, at 31 scales: speed-up",
        60,
        wide[0].mean() / wide[1].mean(),
        len(wide[0]),
        unit="x",
    )
    figure, (left, right) = charts.panels(2, 4.4)
    charts.draw_bars(
        left,
        [replace(row, what=setting.name) for row, setting in zip(scores, TABLE, strict=True)],
        "Accuracy, %",
    )
    charts.draw_bars(right, [replace(row, what="") for row in speedups], "Speed-up")
    figure.legend(
        *left.get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False
    )
    method = (
        f"Time and memory: {5 * faces:,} templates over the whole photo at 12 scales, and a tenth "
        f"of them at 31, on all cores. Accuracy: {5 * context.size.few_template_faces:,} "
        "templates and the central tenth of the windows, with N scaled to match; or where it says "
        "so, all the templates over the whole photo, with the paper's N."
    )
    return Outcome(method, [*whole, *scores, *times, *memories, *speedups, hashing], figure)


def _bank(lfw: Split, row: _Condition, scales: int, faces: int) -> WholeTemplates:
    context = lfw.context
    settings = Settings.paper(scales=scales, components=row.components, consensus=row.consensus)
    located = hierarchies.faces_in(context, lfw.template_photos(faces))
    return fit_whole(located, face_window(row.feature), settings, context.rng("approximations"))


def _near_accuracy(lfw: Split, row: _Condition) -> Floats:
    """With a few templates, near the photo's centre."""

    def respond(photos: Sequence[Source]) -> Floats:
        scaled = replace(row, consensus=row.consensus and round(NEAR_SHARE * row.consensus))
        bank = _bank(lfw, scaled, NEAR_SCALES, lfw.context.size.few_template_faces)
        layer2 = partial(bank.respond, alignment=hierarchies.CENTRE)
        return hierarchies.map_photos(lfw.context, photos, layer2)

    return _accuracy(lfw, row.name, row.feature, lfw.few_people, respond)


def _whole_accuracy(lfw: Split, row: _Condition) -> Floats:
    """With all the templates, over the whole photo."""

    def respond(photos: Sequence[Source]) -> Floats:
        bank = _bank(lfw, row, 12, lfw.context.size.template_faces)
        return hierarchies.map_photos(lfw.context, photos, partial(bank.respond, alignment=None))

    return _accuracy(lfw, f"{row.name}, whole", row.feature, lfw.people, respond)


def _accuracy(
    lfw: Split,
    name: str,
    feature: str,
    people: People,
    respond: Callable[[Sequence[Source]], Floats],
) -> Floats:
    pairs = lfw.few_pairs
    responses = lfw.context.cached_array(name, partial(respond, [*people.photos, *pairs.photos]))
    training, tested = np.split(responses, [len(people.photos)])
    identities = hierarchies.layer3(training, people, Settings.paper(features=(feature,)))
    return accuracies(pairs.cosines(identities(tested)), pairs.same)


def _cost(lfw: Split, row: _Condition, faces: int, scales: int) -> Floats:
    """Gigabytes, and then each photo's seconds."""
    size = lfw.context.size

    def measure() -> Floats:
        # The work depends on how many templates there are and not on what they show.
        bank = _bank(lfw, row, scales, size.few_template_faces)
        tables = bank.tables and HashTables(
            bank.tables.probes, np.sort(bank.tables.codes.take(range(5 * faces), 1, mode="wrap"))
        )
        bank = replace(
            bank, templates=bank.templates.take(range(faces), 0, mode="wrap"), tables=tables
        )
        seconds: list[float] = []
        tracemalloc.start()
        for pyramid, _ in hierarchies.faces_in(lfw.context, lfw.pairs.photos[: size.timed_photos]):
            if sum(seconds) < size.timed_seconds:
                started = time.perf_counter()
                bank.respond(pyramid, None)
                seconds.append(time.perf_counter() - started)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([(peak + bank.templates.nbytes) / 1e9, *seconds])

    return lfw.context.cached_array(f"{row.name}, timed at {scales} scales", measure)
