"""The identity network over a crowd's features: as the paper trains it, and as the memory does."""

from collections.abc import Sequence

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.experiments.allen.crowds import Crowd
from fusiform.experiments.reproduction.lab import Lab
from fusiform.memory import classifier

PAPER_EPOCHS = 300


def stacked(galleries: Sequence[Floats]) -> tuple[Floats, Ints]:
    return np.vstack(galleries), np.repeat(
        np.arange(len(galleries)), [len(own) for own in galleries]
    )


def descended(lab: Lab, weights: Floats, galleries: Sequence[Floats]) -> Floats:
    """The paper's way: long gradient descent, with new people's weights starting at random."""
    rng = lab.rng("descent")
    fresh = rng.normal(0, 0.01, (len(galleries) - len(weights), weights.shape[1])).astype(
        np.float32
    )
    return classifier.consolidate(
        np.vstack([weights, fresh]), *stacked(galleries), rng, PAPER_EPOCHS
    )


def slept(lab: Lab, weights: Floats, galleries: Sequence[Floats]) -> Floats:
    """As `sleep` does: new people start from their mean signatures."""
    totals = np.array([own.sum(axis=0) for own in galleries[len(weights) :]])
    start = np.vstack([weights, classifier.imprinted(totals)])
    return classifier.consolidate(start, *stacked(galleries), lab.rng("sleep"))


def networks(lab: Lab, crowd: Crowd, people: int) -> Floats:
    """The weights for the first people: the paper's, and then our default's."""
    galleries = [crowd.training(person) for person in range(people)]
    return lab.kept(
        f"networks-{crowd.name}-{people}",
        lambda: np.array([learn(lab, galleries[0][:0], galleries) for learn in (descended, slept)]),
    )


def hit_rates(weights: Floats, galleries: Sequence[Floats]) -> Floats:
    """For each person, in the order of the rows of `weights`."""
    return np.array(
        [np.mean((own @ weights.T).argmax(axis=1) == row) for row, own in enumerate(galleries)]
    )


def described(crowds: Sequence[Crowd]) -> str:
    features = (
        "Unless VGG-16 is named, the features come from a hierarchy trained on other people. For "
        "renders its layer 3 keeps few, evened directions."
    )
    sizes = [
        f"{crowd.name}: {crowd.young} and {crowd.old} known people, with up to {max(crowd.taught)} "
        "training views each."
        for crowd in crowds
    ]
    return " ".join([features, *(size[0].upper() + size[1:] for size in sizes)])
