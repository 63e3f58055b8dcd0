"""Section 3.4: learning three new people overnight without losing the old."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import crowds, stimuli
from fusiform.experiments.allen.crowds import Crowd
from fusiform.experiments.allen.networks import descended, hit_rates, networks, slept
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.memory.classifier import NEW_VIEWS, OLD_VIEWS

NEWCOMERS, NIGHTS = 3, 4


def run(lab: Lab) -> Finding:
    rendered, lfw = crowds.rendered(lab), crowds.photographed(lab)
    # On LFW the newcomers must be those with most photos, so they are moved to the end.
    most = min(NEWCOMERS * NIGHTS, len(lfw.features) // 2)
    order = np.roll(np.arange(len(lfw.features)), -most).tolist()
    lfw = replace(
        lfw,
        name="LFW, fewer photos",
        features=[lfw.features[at] for at in order],
        taught=[lfw.taught[at] for at in order],
        young=min(lfw.young, len(order) - most),
    )
    rows = []
    for label, crowd, count in (
        ("rendered", rendered, len(rendered.features) - rendered.old),
        ("LFW", lfw, most),
    ):
        spare = list(range(len(crowd.features)))[-count:]
        trios = [
            spare[at : at + NEWCOMERS] for at in range(0, len(spare) - NEWCOMERS + 1, NEWCOMERS)
        ]
        rates = np.array([_night(lab, crowd, trio) for trio in trios])
        counts = [
            sum(len(crowd.tests(person)) for person in people)
            for people in (range(crowd.young), np.ravel(trios))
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
        f"hierarchy signatures, and the spread is over sets of newcomers. {stimuli.NOT_THEIRS}"
    )
    return Finding(method, rows, charts.bars(rows))


def _night(lab: Lab, crowd: Crowd, newcomers: Sequence[int]) -> Floats:
    """Accuracy on the old and the new, for the paper's way and then ours."""
    old = range(crowd.young)
    galleries = [crowd.training(person, OLD_VIEWS) for person in old]
    galleries += [crowd.training(person, NEW_VIEWS) for person in newcomers]
    rates = []
    for learn, before in zip((descended, slept), networks(lab, crowd, crowd.young), strict=True):
        hits = hit_rates(
            learn(lab, before, galleries), [crowd.tests(at) for at in (*old, *newcomers)]
        )
        rates.append([hits[: len(old)].mean(), hits[len(old) :].mean()])
    return np.array(rates)
