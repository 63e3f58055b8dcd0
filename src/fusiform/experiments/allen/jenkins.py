"""Section 3.3: Jenkins's sorting task, in which two strangers look like many."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fusiform.arrays import Bools, Floats, Ints, unit
from fusiform.experiments.allen import crowds, familiarity, sequential_clustering, stimuli
from fusiform.experiments.allen.crowds import Crowd
from fusiform.experiments.allen.networks import descended, slept
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.face3d.inference.explanation import Recollection, explain
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.loading import load_recogniser
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.model import Model
from fusiform.io.photos import read
from fusiform.memory.centroids import Centroids
from fusiform.memory.gate import Gate
from fusiform.memory.regrouping import regroup

VIEWS = 20
MEASURES = (
    ("Centroids", 5, ""),
    ("Views in their cluster's majority", 100, "%"),
    ("Views judged familiar", 2, ""),
    ("Views named rightly, once known", 100, "%"),
)
Look = Callable[[int, int], tuple[Observation, Floats]]
"""From a person and a view to the picture and its bottom-up guess."""


def run(lab: Lab) -> Finding:
    stimuli.prepare(lab)
    studio, galleries = crowds.studio(lab, stimuli.SIDE), crowds.lfw_galleries(lab)

    def staged(person: int, view: int) -> tuple[Observation, Floats]:
        observation = stimuli.observe(
            lab, studio.latents(person), studio.portrait(person, view).view
        )
        return observation, stimuli.bottom_up(lab, observation)

    def photographed(person: int, view: int) -> tuple[Observation, Floats]:
        scene = Scene.of(read(galleries[person][view], colour=True))
        alignment = split(lab).default.lower.finder.strongest(scene.pyramid, scene.min_face)
        found = explain(
            lab.model,
            recogniser,
            scene.photo.pixels,
            alignment,
            Recollection(),
            optimise=False,
            sweeps=0,
            rng=lab.rng(),
        )
        return found.observation, found.latents

    recogniser, repeats = load_recogniser(lab.model), lab.size.sampler_seeds
    rendered, lfw = crowds.rendered(lab), crowds.photographed(lab)
    # On LFW the strangers must be those with most photos, so the known are taken from the rest.
    others = slice(2 * min(repeats, 4), None)
    rest = replace(
        lfw,
        name="LFW, without the sorted",
        features=lfw.features[others],
        taught=lfw.taught[others],
        old=lfw.young,
    )
    tasks = [
        (
            "rendered",
            rendered,
            rendered,
            range(rendered.old, len(rendered.features)),
            crowds.staged_hierarchy(lab),
            staged,
        ),
        ("LFW", lfw, rest, range(others.start), split(lab).default, photographed),
    ]
    rows = []
    for label, crowd, known, strangers, model, look in tasks:
        couples = list(zip(strangers[::2], strangers[1::2], strict=False))[:repeats]
        judge = familiarity.judges(lab, known, known.young)[0]
        cut = familiarity.threshold(judge, known, 0)

        def sort(couple: tuple[int, int]) -> Floats:
            return _sort(lab, crowd, known, couple, lambda views: judge(views) > cut, model, look)  # noqa: B023

        values = lab.kept(f"jenkins-{label}", lambda: lab.map(sort, couples))  # noqa: B023
        for (what, paper, kind), (ours, default) in zip(
            MEASURES, values.transpose(2, 1, 0), strict=True
        ):
            rows.append(
                Row.of(f"{what}, {label}", paper, ours, 2 * VIEWS * len(couples), default, kind)
            )
    method = (
        f"Two strangers, {VIEWS} views each, shuffled; the spread is over couples. The paper's "
        "pipeline is its entropy gate and then pixel clustering. Our default is the memory's "
        "calibrated gate and regrouping. People make 5 to 10 piles, and 2 when they know the "
        f"faces, which the last measure mirrors by learning from other views. {stimuli.NOT_THEIRS}"
    )
    return Finding(method, rows, charts.bars([row for row in rows if row.unit != "%"], "Count"))


def _sort(
    lab: Lab,
    crowd: Crowd,
    known: Crowd,
    couple: tuple[int, int],
    is_familiar: Callable[[Floats], Bools],
    model: Model,
    look: Look,
) -> Floats:
    """The measures for the paper's pipeline, and then for ours."""
    rng = lab.rng("jenkins", crowd.name, couple)
    count = min(VIEWS, *(len(crowd.features[person]) - 2 for person in couple))
    shown = rng.permutation([(side, view) for side in (0, 1) for view in range(count)])
    sides, signatures = (
        shown[:, 0],
        np.array([crowd.features[couple[side]][view] for side, view in shown]),
    )
    examples = [crowd.features[person][count:] for person in couple]
    named = [
        np.mean((signatures @ learn(lab, signatures[:0], examples).T).argmax(axis=1) == sides)
        for learn in (descended, slept)
    ]

    left = ~is_familiar(signatures)
    assignments, _ = sequential_clustering.by_pixels(
        lab, [look(couple[side], view) for side, view in shown[left].tolist()], rng
    )
    paper = [*_piles(np.array(assignments, int), sides[left]), np.sum(~left), named[0]]

    gate, galleries = (
        Gate(model.calibration.likeness),
        [known.training(at) for at in range(known.young)],
    )
    people = Centroids(
        list(range(len(galleries))),
        [len(own) for own in galleries],
        np.array([own.sum(axis=0) for own in galleries]),
    )
    left = people.surprises(unit(signatures), gate).max(axis=1) <= gate.surprise_needed(len(people))
    groups = regroup(signatures[left], gate, [set() for _ in sides[left]])
    return np.array([paper, [*_piles(groups, sides[left]), np.sum(~left), named[1]]], float)


def _piles(assignments: Ints, sides: Ints) -> Sequence[float]:
    """How many clusters there are, and how pure."""
    majorities = [
        np.bincount(sides[assignments == assigned]).max() for assigned in np.unique(assignments)
    ]
    return len(majorities), sum(majorities) / max(len(assignments), 1)
