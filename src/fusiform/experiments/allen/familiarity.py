"""Section 3.1: telling the familiar from strangers, by a threshold learned on the young network."""

from collections.abc import Callable, Sequence

import numpy as np

from fusiform.arrays import Floats, best_cut, unit
from fusiform.experiments.allen import crowds, stimuli
from fusiform.experiments.allen.crowds import Crowd
from fusiform.experiments.allen.networks import described, networks
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.memory import classifier

Judge = Callable[[Floats], Floats]
"""From views to how familiar each looks."""


def run(lab: Lab) -> Finding:
    everyone, rows = (
        [crowds.rendered(lab), *crowds.through_vgg16(lab), crowds.photographed(lab)],
        [],
    )
    for crowd in everyone:
        cuts = [threshold(judge, crowd, 0) for judge in judges(lab, crowd, crowd.young)]
        swapped = [threshold(judge, crowd, 1) for judge in judges(lab, crowd, crowd.young)]
        for age, people, paper in (("Young", crowd.young, 91.3), ("Old", crowd.old, 95.1)):
            ours, default = (
                [_accuracy(judge, crowd, 1, cut), _accuracy(judge, crowd, 0, other)]
                for judge, cut, other in zip(judges(lab, crowd, people), cuts, swapped, strict=True)
            )
            views = sum(len(own) for half in (0, 1) for own in _views(crowd, half))
            usual = None if crowd.name == "VGG-16" else default
            rows.append(Row.of(f"{age} network, {crowd.name}", paper, ours, views, usual))
    method = (
        "The paper judges by the softmax's entropy, and our default by the cosine with the nearest "
        "mean signature. Half of the faces set the threshold and the rest are tested, both ways "
        f"round; familiar and unfamiliar count equally. {stimuli.NOT_THEIRS} {described(everyone)}"
    )
    return Finding(method, rows, charts.bars(rows))


def judges(lab: Lab, crowd: Crowd, people: int) -> tuple[Judge, Judge]:
    """The paper's, and our default's."""
    weights = networks(lab, crowd, people)[0]
    means = unit(np.array([crowd.training(person).sum(axis=0) for person in range(people)]))
    return (
        lambda views: -classifier.entropy(views @ weights.T),
        lambda views: (views @ means.T).max(axis=1),
    )


def threshold(judge: Judge, crowd: Crowd, half: int) -> float:
    return best_cut(*map(judge, _views(crowd, half)))


def _views(crowd: Crowd, half: int) -> Sequence[Floats]:
    """Test views of every other familiar person, and of every other stranger."""
    strangers = range(crowd.old, len(crowd.features))
    groups = range(min(len(strangers), crowd.young)), strangers
    return [np.vstack([crowd.tests(person) for person in group[half::2]]) for group in groups]


def _accuracy(judge: Judge, crowd: Crowd, half: int, cut: float) -> float:
    familiar, unfamiliar = map(judge, _views(crowd, half))
    return float(np.mean(familiar > cut) + np.mean(unfamiliar <= cut)) / 2
