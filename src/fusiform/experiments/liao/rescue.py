"""What the conclusion proposes: can the hierarchy rescue a face that was badly aligned?"""

from collections.abc import Callable
from functools import partial

import numpy as np

from fusiform.arrays import Bytes, Floats
from fusiform.experiments.liao import hierarchies as models
from fusiform.experiments.liao.matching import accuracies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.geometry import alignments, crops
from fusiform.geometry.pyramid import Pyramid
from fusiform.io.photos import MIN_FACE_PIXELS

ERRORS = (0, 0.05, 0.1, 0.2)


def run(lab: Lab) -> Finding:
    own = split(lab)
    pairs, model = own.few_pairs, own.default
    identities = models.layer3(
        models.paper_responses(own, "whitened", None), own.people, models.reading(lab, "whitened")
    )

    def misaligned(error: float, grey: Bytes, rng: np.random.Generator) -> Bytes:
        alignment = model.lower.finder.strongest(Pyramid(grey), MIN_FACE_PIXELS)
        return crops.crop(
            grey, alignments.moved(alignment, error * rng.standard_normal(4)), 250, models.CENTRE
        )

    def measure() -> Floats:
        readers: list[tuple[Callable[[Pyramid], Floats], Callable[[Floats], Floats]]] = [
            (partial(model.lower.respond, alignment=models.CENTRE), model.identities),
            (models.paper_layer2(own, "whitened"), identities),
            (models.layer2(model.lower), model.identities),
        ]
        curves = []
        for error in ERRORS:
            photos = list(
                models.seen(
                    lab,
                    pairs.photos,
                    lambda pyramid: pyramid.octaves[0],
                    partial(misaligned, error),
                )
            )
            scores = (
                pairs.cosines(upper(models.seen(lab, photos, lower))) for lower, upper in readers
            )
            curves.append([accuracies(own, pairs.same) for own in scores])
        return np.array(curves)

    curves, rows = lab.kept("rescue", measure), []
    for error, (aligned, paper, default) in zip(ERRORS, curves, strict=True):
        rows.append(Row.of(f"Error {error:g}: aligned pipeline", None, aligned, pairs.same.size))
        rows.append(Row.of(f"Error {error:g}: hierarchy", None, paper, pairs.same.size, default))
    figure, (axes,) = charts.panels()
    lines = {
        "Aligned pipeline": charts.PAPER,
        "The paper's hierarchy": charts.OURS,
        "Our default": charts.DEFAULT,
    }
    for (label, colour), curve in zip(lines.items(), 100 * curves.swapaxes(0, 1), strict=True):
        axes.errorbar(
            ERRORS,
            curve.mean(axis=1),
            curve.std(axis=1, ddof=1),
            marker="o",
            color=colour,
            label=label,
        )
    axes.set(xlabel="Alignment error", ylabel="Accuracy, %")
    axes.legend(frameon=False)
    method = (
        "Each LFW face is aligned with a random error: a deviation in face widths of shift, in "
        "log scale and in radians of tilt. The aligned pipeline is our default encoder, trusting "
        "that alignment. The hierarchies look at the same crop for themselves. The paper did not "
        "run this."
    )
    return Finding(method, rows, figure)
