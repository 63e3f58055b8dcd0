"""Table 2: training each layer on one data set, and testing on another."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fusiform.arrays import Floats
from fusiform.errors import DataError
from fusiform.experiments.liao import hierarchies as models
from fusiform.experiments.liao.matching import Pairs, People, accuracies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.face3d.render.portraits import Studio
from fusiform.face3d.render.scenery import Ranges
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
class DataSet:
    name: str
    key: str
    template_photos: Sequence[Source]
    people: People
    pairs: Pairs


def run(lab: Lab) -> Finding:
    own, size = split(lab), lab.size
    lfw = DataSet(
        "LFW", "lfw", own.template_photos(size.few_template_faces), own.few_people, own.few_pairs
    )
    sets, finder = (lfw, _second(lab)), own.default.lower.finder
    hashed = Settings.paper(
        features=("hog",), voting="hashed", hash_bits=28, components=size.components
    )

    def accuracy(settings: Settings, lower: DataSet, upper: DataSet, test: DataSet) -> Floats:
        def responses(data: DataSet) -> list[Floats]:
            def compute() -> Floats:
                banks = fit_templates(
                    models.faces_in(lab, lower.template_photos, finder),
                    replace(settings, seed=lab.seed),
                )
                look = models.layer2(LowerLayers(finder, banks))
                return models.seen(lab, [*data.people.photos, *data.pairs.photos], look)

            name = f"transfer-{settings.templates}-{lower.key}-{data.key}"
            return np.split(lab.kept(name, compute), [len(data.people.photos)])

        identities = models.layer3(responses(upper)[0], upper.people, settings)
        return accuracies(test.pairs.cosines(identities(responses(test)[1])), test.pairs.same)

    rows = []
    for *chosen, paper in TABLE:
        lower, upper, test = (sets[int(index)] for index in chosen)
        ours, default = (
            accuracy(settings, lower, upper, test) for settings in (hashed, Settings())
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
    stand_in = "" if lab.second else " Rendered people stand in for the paper's SUFR-W."
    method = (
        f"Each row names what layers 2 and 3 learned from, and what was tested.{stand_in} Whitened "
        f"HOG templates of {size.few_template_faces} faces vote through 28-bit hashes near the "
        f"found face. Layer 3 has up to {size.few_people} people, for our default too. The finder "
        "learned from LFW."
    )
    return Finding(method, rows, charts.bars(rows))


def _second(lab: Lab) -> DataSet:
    """Dealt into people for the templates, for layer 3 and for the test."""
    galleries: Sequence[Sequence[Source]]
    if lab.second:
        galleries = [own for own in people_in(lab.second).values() if len(own) > 1]
        if len(galleries) < FEWEST_PEOPLE:
            raise DataError(f"{lab.second} needs {FEWEST_PEOPLE} people with two or more photos")
        name, key = (
            lab.second.resolve().name,
            hashlib.sha256(repr((lab.second.resolve(), galleries)).encode()).hexdigest()[:12],
        )
    else:
        studio = Studio(lab.model, lab.seed, 250, Ranges(picture_mm=360))
        galleries = [
            list(own)
            for own in lab.map(
                lambda person: [
                    studio.portrait(person, shot).pixels for shot in range(POOLED_PHOTOS)
                ],
                range(3 * lab.size.few_people),
            )
        ]
        name = key = "rendered"
    templates = People.of(galleries[::3], POOLED_PHOTOS).photos[: lab.size.few_template_faces]
    people = People.of(galleries[1::3][: lab.size.few_people], POOLED_PHOTOS)
    return DataSet(
        name, key, templates, people, _pairs(lab, People.of(galleries[2::3], POOLED_PHOTOS))
    )


def _pairs(lab: Lab, people: People) -> Pairs:
    rng, labels, folds = lab.rng("transfer"), people.labels, []
    for fold in range(FOLDS):
        first, second = np.triu_indices(len(labels), 1)
        within = (labels[first] % FOLDS == fold) & (labels[second] % FOLDS == fold)
        kinds = (
            np.flatnonzero(within & ((labels[first] == labels[second]) == same))
            for same in (True, False)
        )
        chosen = np.hstack(
            [np.resize(rng.permutation(kind), lab.size.few_pairs // 2) for kind in kinds]
        )
        folds.append([first[chosen], second[chosen]])
    ends = np.swapaxes(folds, 0, 1)
    return Pairs(people.photos, ends, labels[ends[0]] == labels[ends[1]])
