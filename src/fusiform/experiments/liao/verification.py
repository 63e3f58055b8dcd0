"""Table 3: accuracy on unaligned LFW."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.evaluation.variants import VARIANTS
from fusiform.experiments.liao import baselines
from fusiform.experiments.liao import hierarchies as models
from fusiform.experiments.liao.matching import accuracies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import Split, split
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.scoring.fitting import SVM_PAIRS, HeldOut, fit_difference_svm

MODELS = ("HOG", "HOG + LBP", "HOG + LBP, SVM")


def run(lab: Lab) -> Finding:
    rows = list(model_rows(lab, "original", (84.73, 86.15, 87.55)))
    rows.append(baseline_row(lab, "SIFT bag of words, SVM", 57.73, "sift", "original"))
    return Finding(method(lab), rows, charts.bars(rows))


def method(lab: Lab) -> str:
    size, first = lab.size, split(lab, lab.size.splits[0])
    return (
        f"{sum(map(len, size.splits))} of LFW's folds, with no test person in any training set. "
        f"{5 * size.template_faces:,} templates, {size.components} components, and a layer 3 from "
        f"{len(first.people.photos):,} photos. The whitened model pools the 20 windows nearest to "
        "the peak of the summed vote, and their mirror images. The literal one has no whitening, "
        f"and pools the {size.hashed_consensus} windows with most hash collisions in the whole "
        "photo."
    )


def model_rows(lab: Lab, variant: str, published: tuple[float, ...]) -> Iterator[Row]:
    def default(own: Split) -> Floats:
        return own.pairs.cosines(
            models.default_signatures(own, variant, own.pairs.photos, VARIANTS[variant])
        )

    usual, count = _over_folds(lab, default)
    for reading in ("whitened", "literal"):
        for model, paper in zip(MODELS, published, strict=True):
            ours, _ = _over_folds(lab, lambda own: _scores(own, reading, model, variant))  # noqa: B023
            yield Row.of(
                f"{model}, {reading}", paper, ours, count, usual if reading == "whitened" else None
            )


def baseline_row(lab: Lab, what: str, paper: float, name: str, variant: str) -> Row:
    return Row.of(what, paper, *_over_folds(lab, lambda own: baselines.scores(own, name, variant)))


def _over_folds(lab: Lab, score: Callable[[Split], Floats]) -> tuple[Floats, int]:
    splits = (split(lab, folds) for folds in lab.size.splits)
    scores, same = map(
        np.vstack, zip(*((score(own), own.pairs.same) for own in splits), strict=True)
    )
    return accuracies(scores, same), same.size


def _scores(own: Split, reading: str, model: str, variant: str) -> Floats:
    taught, tested = (models.paper_responses(own, reading, photos) for photos in (None, variant))
    settings = models.reading(own.lab, reading)
    if model == "HOG":
        settings = replace(settings, features=("hog",))
        taught, tested = (np.hsplit(responses, 2)[0] for responses in (taught, tested))
    identities = models.layer3(taught, own.people, settings)
    if "SVM" not in model:
        return own.pairs.cosines(identities(tested))
    examples = HeldOut(identities(taught), own.people.labels).pairs(own.lab.rng("svm"), SVM_PAIRS)
    return fit_difference_svm(*examples)(*own.pairs.sides(identities(tested)))
