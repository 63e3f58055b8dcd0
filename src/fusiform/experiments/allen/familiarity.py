"""Section 3.1: telling the familiar from strangers, by a threshold learned on the young network."""

from collections.abc import Callable, Sequence

import numpy as np

from fusiform.arrays import Floats, best_cut, unit
from fusiform.experiments.allen import feature_sets, stimuli
from fusiform.experiments.allen.feature_sets import FeatureSet
from fusiform.experiments.allen.networks import described, identity_networks
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.memory import classifier

Familiarity = Callable[[Floats], Floats]
"""From views to how familiar each looks."""


def run(context: Context) -> Outcome:
    """Measure how well the young and the old network tell familiar faces from strangers."""
    sets = [
        feature_sets.rendered(context),
        *feature_sets.rendered_through_vgg16(context),
        feature_sets.photographed(context),
    ]
    rows = []
    for data in sets:
        cuts = [
            threshold(score, data, 0) for score in familiarity_scores(context, data, data.young)
        ]
        swapped = [
            threshold(score, data, 1) for score in familiarity_scores(context, data, data.young)
        ]
        for age, people, paper in (("Young", data.young, 91.3), ("Old", data.old, 95.1)):
            ours, default = (
                [_accuracy(score, data, 1, cut), _accuracy(score, data, 0, other)]
                for score, cut, other in zip(
                    familiarity_scores(context, data, people), cuts, swapped, strict=True
                )
            )
            views = sum(len(own) for half in (0, 1) for own in _views(data, half))
            usual = None if data.name == "VGG-16" else default
            rows.append(Row.of(f"{age} network, {data.name}", paper, ours, views, usual))
    method = (
        "The paper judges by the softmax's entropy, and our variant by the cosine with the nearest "
        "mean signature. Half of the faces set the threshold and the rest are tested, both ways "
        f"round; familiar and unfamiliar count equally. {stimuli.CAVEAT} {described(sets)}"
    )
    return Outcome(method, rows, charts.bars(rows))


def familiarity_scores(
    context: Context, data: FeatureSet, people: int
) -> tuple[Familiarity, Familiarity]:
    """Return the paper's score and our variant's, knowing the first `people` of `data`."""
    weights = identity_networks(context, data, people)[0]
    means = unit(np.array([data.training(person).sum(axis=0) for person in range(people)]))
    return (
        lambda views: -classifier.entropy(views @ weights.T),
        lambda views: (views @ means.T).max(axis=1),
    )


def threshold(score: Familiarity, data: FeatureSet, half: int) -> float:
    """Return the `score` that best parts familiar from unfamiliar in `half` 0 or 1 of `data`."""
    return best_cut(*map(score, _views(data, half)))


def _views(data: FeatureSet, half: int) -> Sequence[Floats]:
    """Test views of every other familiar person, and of every other stranger."""
    strangers = range(data.old, len(data.features))
    groups = range(min(len(strangers), data.young)), strangers
    return [np.vstack([data.tests(person) for person in group[half::2]]) for group in groups]


def _accuracy(score: Familiarity, data: FeatureSet, half: int, cut: float) -> float:
    familiar, unfamiliar = map(score, _views(data, half))
    return float(np.mean(familiar > cut) + np.mean(unfamiliar <= cut)) / 2
