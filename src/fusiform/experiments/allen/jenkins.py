"""Section 3.3: Jenkins's sorting task, in which two strangers look like many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fusiform.arrays import Bools, Floats, Ints
from fusiform.experiments.allen import familiarity, feature_sets, sequential_clustering, stimuli
from fusiform.experiments.allen.feature_sets import FeatureSet
from fusiform.experiments.allen.networks import train_as_sleep_does, train_by_descent
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.face3d.inference.found_face import FoundFace
from fusiform.face3d.inference.initialisation import EarlierFits
from fusiform.face3d.inference.methods import explain_by_sampling
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.loading import load_recogniser
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.model import Model
from fusiform.io.photos import read
from fusiform.memory.regrouping import regroup
from fusiform.scoring.prior import least_log_ratio
from fusiform.scoring.templates import Templates

VIEWS = 20
MEASURES = (
    ("Clusters", 5, ""),
    ("Views in their cluster's majority", 100, "%"),
    ("Views judged familiar", 2, ""),
    ("Views named rightly, once known", 100, "%"),
)
Observer = Callable[[int, int], tuple[Observation, Floats]]
"""From a person and a view to the picture and its bottom-up guess."""


@dataclass(frozen=True, eq=False)
class _Task:
    """Strangers to sort, and the people whom the sorter knows."""

    name: str
    data: FeatureSet
    strangers: range
    """The people of `data` who may be shown."""
    known: FeatureSet
    hierarchy: Model
    """What the features came from."""
    observe: Observer


def run(context: Context) -> Outcome:
    """Sort couples of strangers, rendered and from LFW, by the paper's pipeline and by ours."""
    stimuli.prepare(context)
    rows = [row for task in (_rendered(context), _lfw(context)) for row in _rows(context, task)]
    method = (
        f"Two strangers, {VIEWS} views each, shuffled; the spread is over couples. The paper's "
        "pipeline is its entropy gate and then pixel clustering. Our variant is the memory's "
        "calibrated gate and regrouping. People make 5 to 10 piles, and 2 when they know the "
        f"faces, which the last measure mirrors by learning from other views. {stimuli.CAVEAT}"
    )
    return Outcome(method, rows, charts.bars([row for row in rows if row.unit != "%"], "Count"))


def _rendered(context: Context) -> _Task:
    synthetic = feature_sets.synthetic_people(context, stimuli.SIDE)

    def observe(person: int, shot: int) -> tuple[Observation, Floats]:
        view = synthetic.portrait(person, shot).view
        observation = stimuli.observe(context, synthetic.latents(person), view)
        return observation, stimuli.bottom_up(context, observation)

    data, hierarchy = feature_sets.rendered(context), feature_sets.stimulus_hierarchy(context)
    return _Task("rendered", data, range(data.old, len(data.features)), data, hierarchy, observe)


def _lfw(context: Context) -> _Task:
    galleries, hierarchy = feature_sets.lfw_galleries(context), split(context).default
    recogniser = load_recogniser(context.model, "hierarchy")

    def observe(person: int, shot: int) -> tuple[Observation, Floats]:
        scene = Scene(read(galleries[person][shot], colour=True))
        alignment = hierarchy.lower.finder.strongest(scene.pyramid, scene.min_face)
        found = explain_by_sampling(
            context.model,
            recogniser,
            FoundFace(scene.photo.pixels, alignment, None),
            EarlierFits(),
            sweeps=0,
            rng=context.rng(),
        )
        return found.observation, found.latents

    # The strangers must be those with most photos, so the known are taken from the rest.
    data, strangers = feature_sets.photographed(context), 2 * min(context.size.sampler_seeds, 4)
    known = replace(
        data,
        name="LFW, without the sorted",
        features=data.features[strangers:],
        training_counts=data.training_counts[strangers:],
        old=data.young,
    )
    return _Task("LFW", data, range(strangers), known, hierarchy, observe)


def _rows(context: Context, task: _Task) -> list[Row]:
    couples = list(zip(task.strangers[::2], task.strangers[1::2], strict=False))
    del couples[context.size.sampler_seeds :]
    score, _ = familiarity.familiarity_scores(context, task.known, task.known.young)
    cut = familiarity.threshold(score, task.known, 0)
    sort = partial(_sort, context, task, lambda views: score(views) > cut)
    values = context.cached_array(f"jenkins-{task.name}", partial(context.map, sort, couples))
    return [
        Row.of(f"{what}, {task.name}", paper, ours, 2 * VIEWS * len(couples), default, kind)
        for (what, paper, kind), (ours, default) in zip(MEASURES, values.T, strict=True)
    ]


def _sort(
    context: Context, task: _Task, is_familiar: Callable[[Floats], Bools], couple: tuple[int, int]
) -> Floats:
    """The measures for the paper's pipeline, and then for ours."""
    data, known = task.data, task.known
    rng = context.rng("jenkins", data.name, couple)
    count = min(VIEWS, *(len(data.features[person]) - 2 for person in couple))
    shown = rng.permutation([(side, view) for side in (0, 1) for view in range(count)])
    sides, signatures = (
        shown[:, 0],
        np.array([data.features[couple[side]][view] for side, view in shown]),
    )
    examples = [data.features[person][count:] for person in couple]
    named = [
        np.mean((signatures @ learn(context, signatures[:0], examples).T).argmax(axis=1) == sides)
        for learn in (train_by_descent, train_as_sleep_does)
    ]

    is_unfamiliar = ~is_familiar(signatures)
    assignments, _ = sequential_clustering.by_pixels(
        context,
        [task.observe(couple[side], view) for side, view in shown[is_unfamiliar].tolist()],
        rng,
    )
    paper = [
        *_count_and_purity(np.array(assignments, int), sides[is_unfamiliar]),
        np.sum(~is_unfamiliar),
        named[0],
    ]

    calibration = task.hierarchy.calibration
    faces, galleries = calibration.faces(signatures), map(known.training, range(known.young))
    people = Templates.concatenate(calibration.pooled(calibration.faces(own)) for own in galleries)
    familiar = calibration.likely_pairs(faces, people, least_log_ratio(len(people))).firsts
    is_unfamiliar = ~np.isin(np.arange(len(faces)), familiar)
    groups = regroup(faces[is_unfamiliar], calibration)
    return np.array(
        [
            paper,
            [*_count_and_purity(groups, sides[is_unfamiliar]), np.sum(~is_unfamiliar), named[1]],
        ],
        float,
    )


def _count_and_purity(assignments: Ints, sides: Ints) -> Sequence[float]:
    """How many clusters there are, and how pure."""
    majorities = [
        np.bincount(sides[assignments == assigned]).max() for assigned in np.unique(assignments)
    ]
    return len(majorities), sum(majorities) / max(len(assignments), 1)
