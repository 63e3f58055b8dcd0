"""What the conclusion proposes: can the hierarchy rescue a face that was badly aligned?"""

from collections.abc import Callable
from functools import partial

import numpy as np

from fusiform.arrays import Bytes, Floats
from fusiform.experiments.liao import hierarchies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.matching import accuracies
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.geometry import alignments, crops
from fusiform.geometry.pyramid import Pyramid
from fusiform.io.resolution import COARSE

ERRORS = (0, 0.05, 0.1, 0.2)


def run(context: Context) -> Outcome:
    """Measure accuracy against alignment error, for an aligned pipeline and the hierarchies."""
    lfw = split(context)
    pairs, model = lfw.few_pairs, lfw.default
    identities = hierarchies.layer3(
        hierarchies.paper_responses(lfw, "paper", None),
        lfw.people,
        hierarchies.paper_settings(context, "paper"),
    )

    def misaligned(error: float, grey: Bytes, rng: np.random.Generator) -> Bytes:
        alignment = model.lower.finder.strongest(Pyramid(grey), COARSE.pixels)
        return crops.crop(
            grey,
            alignments.moved(alignment, error * rng.standard_normal(4)),
            250,
            hierarchies.CENTRE,
        )

    def measure() -> Floats:
        readers: list[tuple[Callable[[Pyramid], Floats], Callable[[Floats], Floats]]] = [
            (partial(model.lower.respond, alignment=hierarchies.CENTRE), model.identities),
            (hierarchies.paper_layer2(lfw, "paper"), identities),
            (hierarchies.layer2(model.lower), model.identities),
        ]
        curves = []
        for error in ERRORS:
            photos = list(
                hierarchies.map_photos(
                    context,
                    pairs.photos,
                    lambda pyramid: pyramid.octaves[0],
                    partial(misaligned, error),
                )
            )
            scores = (
                pairs.cosines(upper(hierarchies.map_photos(context, photos, lower)))
                for lower, upper in readers
            )
            curves.append([accuracies(own, pairs.same) for own in scores])
        return np.array(curves)

    curves, rows = context.cached_array("rescue", measure), []
    for error, (aligned, paper, default) in zip(ERRORS, curves, strict=True):
        rows.append(Row.of(f"Error {error:g}: aligned pipeline", None, aligned, pairs.same.size))
        rows.append(Row.of(f"Error {error:g}: hierarchy", None, paper, pairs.same.size, default))
    figure, (axes,) = charts.panels()
    lines = {
        "Aligned pipeline": charts.PAPER,
        "The paper's hierarchy": charts.OURS,
        "Our variant": charts.DEFAULT,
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
        "log scale and in radians of tilt. The aligned pipeline is our own hierarchy, trusting "
        "that alignment. The paper's hierarchy pools over the whole crop, with no finder. Our "
        "variant runs its finder again, which is the one that made the alignment. The paper did "
        "not run this."
    )
    return Outcome(method, rows, figure)
