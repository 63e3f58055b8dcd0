"""Table 2: training each layer on one data set, and testing on another."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.errors import DataError
from fusiform.experiments.liao import hierarchies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.matching import Pairs, People, accuracies
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.face3d.render.ranges import Ranges
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.hierarchy.model import LowerLayers
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.identities import POOLED_PHOTOS
from fusiform.hierarchy.training.templates import fit_templates
from fusiform.io.folders import people_in
from fusiform.io.photos import Source

LFW, SECOND = 0, 1
TABLE = (
    (SECOND, SECOND, SECOND, 80.30),
    (LFW, SECOND, SECOND, 79.60),
    (LFW, LFW, SECOND, 76.08),
    (LFW, LFW, LFW, 84.33),
    (SECOND, LFW, LFW, 83.87),
    (SECOND, SECOND, LFW, 84.55),
)
"""What layer 2 and layer 3 learn from, what is tested, and the paper's accuracy."""
FOLDS, FEWEST_PEOPLE = 3, 18


@dataclass(frozen=True)
class _DataSet:
    name: str
    key: str
    template_photos: Sequence[Source]
    people: People
    pairs: Pairs


def run(context: Context) -> Outcome:
    """Measure each mix of data sets. Raises DataError if the second has too few people."""
    lfw, size = split(context), context.size
    first = _DataSet(
        "LFW", "lfw", lfw.template_photos(size.few_template_faces), lfw.few_people, lfw.few_pairs
    )
    sets, finder = (first, _second(context)), lfw.default.lower.finder
    # So few templates would seldom collide with a window, so all the windows are pooled.
    exhaustive = Settings.paper(features=("hog",), consensus=None, components=size.components // 2)

    def accuracy(settings: Settings, lower: _DataSet, upper: _DataSet, test: _DataSet) -> Floats:
        def responses(data: _DataSet) -> list[Floats]:
            def compute() -> Floats:
                banks = fit_templates(
                    hierarchies.faces_in(context, lower.template_photos, finder),
                    replace(settings, seed=context.seed),
                )
                respond = hierarchies.layer2(LowerLayers(finder, banks), settings is exhaustive)
                return hierarchies.map_photos(
                    context, [*data.people.photos, *data.pairs.photos], respond
                )

            name = f"transfer-{settings.templates}-{lower.key}-{data.key}"
            return np.split(context.cached_array(name, compute), [len(data.people.photos)])

        identities = hierarchies.layer3(responses(upper)[0], upper.people, settings)
        return accuracies(test.pairs.cosines(identities(responses(test)[1])), test.pairs.same)

    rows = []
    for *chosen, paper in TABLE:
        lower, upper, test = (sets[int(index)] for index in chosen)
        ours, default = (
            accuracy(settings, lower, upper, test) for settings in (exhaustive, Settings())
        )
        rows.append(
            Row.of(
                f"{lower.name}, {upper.name}: on {test.name}",
                paper,
                ours,
                test.pairs.same.size,
                default,
            )
        )
    stand_in = "" if context.second else " Rendered people stand in for the paper's SUFR-W."
    method = (
        f"Each row names what layers 2 and 3 learned from, and what was tested.{stand_in} HOG "
        f"templates of {size.few_template_faces} faces pool over every window of the photo. Layer "
        f"3 has up to {size.few_people} people, for our variant too, which is the default "
        "hierarchy. The finder that cuts out the templates learned from LFW."
    )
    return Outcome(method, rows, charts.bars(rows))


def _second(context: Context) -> _DataSet:
    """Dealt into people for the templates, for layer 3 and for the test."""
    galleries: Sequence[Sequence[Source]]
    if context.second:
        galleries = [own for own in people_in(context.second).values() if len(own) > 1]
        if len(galleries) < FEWEST_PEOPLE:
            raise DataError(
                f"{context.second} needs {FEWEST_PEOPLE} people with two or more photos"
            )
        name, key = (
            context.second.resolve().name,
            hashlib.sha256(repr((context.second.resolve(), galleries)).encode()).hexdigest()[:12],
        )
    else:
        synthetic = SyntheticPeople(context.model, context.seed, 250, Ranges(picture_mm=360))
        galleries = [
            list(own)
            for own in context.map(
                lambda person: [
                    synthetic.portrait(person, shot).pixels for shot in range(POOLED_PHOTOS)
                ],
                range(3 * context.size.few_people),
            )
        ]
        name = key = "rendered"
    templates = People.of(galleries[::3], POOLED_PHOTOS).photos[: context.size.few_template_faces]
    people = People.of(galleries[1::3][: context.size.few_people], POOLED_PHOTOS)
    return _DataSet(
        name, key, templates, people, _pairs(context, People.of(galleries[2::3], POOLED_PHOTOS))
    )


def _pairs(context: Context, people: People) -> Pairs:
    rng, labels, folds = context.rng("transfer"), people.labels, []
    for fold in range(FOLDS):
        first, second = np.triu_indices(len(labels), 1)
        within = (labels[first] % FOLDS == fold) & (labels[second] % FOLDS == fold)
        kinds = (
            np.flatnonzero(within & ((labels[first] == labels[second]) == same))
            for same in (True, False)
        )
        chosen = np.hstack(
            [np.resize(rng.permutation(kind), context.size.few_pairs // 2) for kind in kinds]
        )
        folds.append([first[chosen], second[chosen]])
    ends = np.swapaxes(folds, 0, 1)
    return Pairs(people.photos, ends, labels[ends[0]] == labels[ends[1]])
