"""Section 3.4: learning three new people overnight without losing the old."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import feature_sets, stimuli
from fusiform.experiments.allen.feature_sets import FeatureSet
from fusiform.experiments.allen.networks import (
    hit_rates,
    identity_networks,
    train_as_sleep_does,
    train_by_descent,
)
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.memory.classifier import NEW_VIEWS, OLD_VIEWS

NEWCOMERS, NIGHTS = 3, 4


def run(context: Context) -> Outcome:
    """Measure accuracy on old and new people after consolidation, on renders and on LFW."""
    rendered, lfw = feature_sets.rendered(context), feature_sets.photographed(context)
    # On LFW the newcomers must be those with most photos, so they are moved to the end.
    most = min(NEWCOMERS * NIGHTS, len(lfw.features) // 2)
    order = np.roll(np.arange(len(lfw.features)), -most).tolist()
    lfw = replace(
        lfw,
        name="LFW, fewer photos",
        features=[lfw.features[at] for at in order],
        training_counts=[lfw.training_counts[at] for at in order],
        young=min(lfw.young, len(order) - most),
    )
    rows = []
    for label, data, count in (
        ("rendered", rendered, len(rendered.features) - rendered.old),
        ("LFW", lfw, most),
    ):
        spare = list(range(len(data.features)))[-count:]
        trios = [
            spare[at : at + NEWCOMERS] for at in range(0, len(spare) - NEWCOMERS + 1, NEWCOMERS)
        ]
        rates = np.array([_consolidated(context, data, trio) for trio in trios])
        counts = [
            sum(len(data.tests(person)) for person in people)
            for people in (range(data.young), np.ravel(trios))
        ]
        for kind, (age, paper) in enumerate((("Old", 89.84), ("New", 89.70))):
            rows.append(
                Row.of(
                    f"{age} faces, {label}",
                    paper,
                    rates[:, 0, kind],
                    counts[kind],
                    rates[:, 1, kind],
                )
            )
    method = (
        f"A network that knows {rendered.young} people goes on learning from {OLD_VIEWS} views of "
        f"each and {NEW_VIEWS} of three new ones, or from as many as LFW has. The features are "
        f"hierarchy signatures, and the spread is over sets of newcomers. {stimuli.CAVEAT}"
    )
    return Outcome(method, rows, charts.bars(rows))


def _consolidated(context: Context, data: FeatureSet, newcomers: Sequence[int]) -> Floats:
    """Accuracy on the old and the new, for the paper's way and then ours."""
    old = range(data.young)
    galleries = [data.training(person, OLD_VIEWS) for person in old]
    galleries += [data.training(person, NEW_VIEWS) for person in newcomers]
    rates = []
    for learn, before in zip(
        (train_by_descent, train_as_sleep_does),
        identity_networks(context, data, data.young),
        strict=True,
    ):
        hits = hit_rates(
            learn(context, before, galleries), [data.tests(at) for at in (*old, *newcomers)]
        )
        rates.append([hits[: len(old)].mean(), hits[len(old) :].mean()])
    return np.array(rates)
