"""The identity network over a feature set: as the paper trains it, and as the memory does."""

from collections.abc import Sequence

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.experiments.allen.feature_sets import FeatureSet
from fusiform.experiments.reproduction.context import Context
from fusiform.memory import classifier

PAPER_EPOCHS = 300


def stacked(galleries: Sequence[Floats]) -> tuple[Floats, Ints]:
    """Return all the rows of `galleries`, and the number of the gallery that each came from."""
    return np.vstack(galleries), np.repeat(
        np.arange(len(galleries)), [len(own) for own in galleries]
    )


def train_by_descent(context: Context, weights: Floats, galleries: Sequence[Floats]) -> Floats:
    """Return weights for all `galleries` by long gradient descent, as the paper does.

    The first people start from their `weights`, and the rest at random.
    """
    rng = context.rng("descent")
    fresh = rng.normal(0, 0.01, (len(galleries) - len(weights), weights.shape[1])).astype(
        np.float32
    )
    return classifier.consolidate(
        np.vstack([weights, fresh]), *stacked(galleries), rng, PAPER_EPOCHS
    )


def train_as_sleep_does(context: Context, weights: Floats, galleries: Sequence[Floats]) -> Floats:
    """As `train_by_descent`, but briefly, with new people starting from their mean signatures."""
    totals = np.array([own.sum(axis=0) for own in galleries[len(weights) :]])
    start = np.vstack([weights, classifier.imprinted(totals)])
    return classifier.consolidate(start, *stacked(galleries), context.rng("sleep"))


def identity_networks(context: Context, data: FeatureSet, people: int) -> Floats:
    """Return the weights for the first `people` of `data`: the paper's, then our variant's."""
    galleries = [data.training(person) for person in range(people)]
    return context.cached_array(
        f"networks-{data.name}-{people}",
        lambda: np.array(
            [
                learn(context, galleries[0][:0], galleries)
                for learn in (train_by_descent, train_as_sleep_does)
            ]
        ),
    )


def hit_rates(weights: Floats, galleries: Sequence[Floats]) -> Floats:
    """Return the share of each gallery that `weights` name rightly. Both are in the same order."""
    return np.array(
        [np.mean((own @ weights.T).argmax(axis=1) == row) for row, own in enumerate(galleries)]
    )


def described(sets: Sequence[FeatureSet]) -> str:
    """Return sentences for the report on the features and the sizes of `sets`."""
    features = (
        "Unless VGG-16 is named, the features come from a hierarchy trained on other people. For "
        "renders its layer 3 keeps few, evened directions."
    )
    sizes = [
        f"{data.name}: {data.young} and {data.old} known people, with up to "
        f"{max(data.training_counts)} training views each."
        for data in sets
    ]
    return " ".join([features, *(size[0].upper() + size[1:] for size in sizes)])
