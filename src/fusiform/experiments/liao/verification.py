"""Table 3: accuracy on unaligned LFW."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.evaluation.variants import VARIANTS
from fusiform.experiments.liao import baselines, hierarchies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import Split, split
from fusiform.experiments.reproduction.matching import accuracies
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.scoring.fitting import SVM_PAIRS, HeldOut, fit_difference_svm

MODELS = ("HOG", "HOG + LBP", "HOG + LBP, SVM")
READINGS = {"paper": "", "literal": ", literal", "aligned": ", aligned"}


def run(context: Context) -> Outcome:
    """Measure the models and the SIFT baseline on LFW as it is."""
    rows = list(model_rows(context, "original", (84.73, 86.15, 87.55)))
    rows.append(baseline_row(context, "SIFT bag of words, SVM", 57.73, "sift", "original"))
    return Outcome(method(context), rows, charts.bars(rows))


def method(context: Context) -> str:
    """Return the report's description of the models and their training."""
    size, first = context.size, split(context, context.size.splits[0])
    return (
        f"{sum(map(len, size.splits))} of LFW's folds, with no test person in any training set. "
        f"{5 * len(first.template_photos(size.template_faces)):,} templates vote through the hash "
        f"tables, and the {size.hashed_consensus} most popular windows of the whole photo are "
        f"pooled, with {size.components} components and no finder. Layer 3 learns from "
        f"{len(first.people.photos):,} photos, and what it pools is whitened, except in the "
        f"literal rows. The aligned rows are ours: {5 * size.aligned_faces:,} whitened templates "
        "pool round the face that a finder gives, and its mirror image. Our variant is the "
        "default hierarchy."
    )


def model_rows(context: Context, variant: str, published: tuple[float, ...]) -> Iterator[Row]:
    """Yield a row for each reading of the `MODELS` on a `variant`, beside `published` values."""

    def default(lfw: Split) -> Floats:
        return lfw.pairs.cosines(
            hierarchies.default_signatures(lfw, variant, lfw.pairs.photos, VARIANTS[variant])
        )

    usual, count = _over_folds(context, default)
    for reading, label in READINGS.items():
        for model, paper in zip(MODELS, published, strict=True):
            ours, _ = _over_folds(context, partial(_scores, reading, model, variant))
            yield Row.of(model + label, paper, ours, count, usual if reading == "paper" else None)


def baseline_row(context: Context, what: str, paper: float, name: str, variant: str) -> Row:
    """Return the row `what`: the baseline `name` on a `variant`, beside the `paper`'s value."""
    return Row.of(
        what, paper, *_over_folds(context, lambda lfw: baselines.scores(lfw, name, variant))
    )


def _over_folds(context: Context, score: Callable[[Split], Floats]) -> tuple[Floats, int]:
    splits = (split(context, folds) for folds in context.size.splits)
    scores, same = map(
        np.vstack, zip(*((score(lfw), lfw.pairs.same) for lfw in splits), strict=True)
    )
    return accuracies(scores, same), same.size


def _scores(reading: str, model: str, variant: str, lfw: Split) -> Floats:
    lower = "aligned" if reading == "aligned" else "paper"
    training, tested = (hierarchies.paper_responses(lfw, lower, own) for own in (None, variant))
    settings = replace(hierarchies.paper_settings(lfw.context, lower), whiten=reading != "literal")
    if model == "HOG":
        settings = replace(settings, features=("hog",))
        training, tested = (np.hsplit(responses, 2)[0] for responses in (training, tested))
    identities = hierarchies.layer3(training, lfw.people, settings)
    if "SVM" not in model:
        return lfw.pairs.cosines(identities(tested))
    examples = HeldOut(identities(training), lfw.people.labels).pairs(
        lfw.context.rng("svm"), SVM_PAIRS
    )
    return fit_difference_svm(*examples)(*lfw.pairs.sides(identities(tested)))
