"""Many views of many people, as features: rendered people, and real ones from LFW."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

from fusiform.arrays import Floats, unit
from fusiform.encoders.loading import bundled_hierarchy
from fusiform.experiments.allen import stimuli
from fusiform.experiments.liao.hierarchies import default_signatures
from fusiform.experiments.liao.matching import People
from fusiform.experiments.rendered import FIRST_TEACHER, SETTINGS
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import split
from fusiform.face3d.render.portraits import Studio
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.model import LowerLayers, Model
from fusiform.hierarchy.training.identities import Examples, fit_identities
from fusiform.hierarchy.training.templates import fit_templates
from fusiform.scoring.fitting import HeldOut, fit_cosine

SIDE = 160
TEACHER_VIEWS = 12
LFW_FEWEST, LFW_MOST = 5, 30


@dataclass(frozen=True, eq=False)
class Crowd:
    """The first `old` people can be known, and the rest are strangers."""

    name: str
    features: Sequence[Floats]
    """Each person's views, a unit-length row each."""
    taught: Sequence[int]
    """How many of a person's views are for training. The rest are for testing."""
    young: int
    old: int

    def training(self, person: int, most: int | None = None) -> Floats:
        return self.features[person][: self.taught[person]][:most]

    def tests(self, person: int) -> Floats:
        return self.features[person][self.taught[person] :]


def studio(lab: Lab, side: int = SIDE) -> Studio:
    return Studio(lab.model, lab.seed, side, stimuli.RANGES, clutter=False)


def _layer2(lab: Lab, lower: LowerLayers, people: Sequence[int], views: int) -> Floats:
    own = studio(lab)
    return lab.map(
        lambda shot: lower.respond(
            Pyramid.of_rgb(own.portrait(*shot).pixels), SIDE * stimuli.ALIGNMENT
        ),
        product(people, range(views)),
    )


@lru_cache(maxsize=1)
def staged_hierarchy(lab: Lab) -> Model:
    """Our default architecture, trained on other rendered people at the stage's range of views."""

    def train() -> Model:
        count = lab.size.teachers
        teachers = range(FIRST_TEACHER, FIRST_TEACHER + count + count // 8)
        faces = [
            (Pyramid.of_rgb(studio(lab).portrait(at, 0).pixels), SIDE * stimuli.ALIGNMENT)
            for at in teachers
        ]
        settings = replace(SETTINGS, dimensions=lab.size.dimensions, seed=lab.seed)
        lower = LowerLayers(bundled_hierarchy().model.lower.finder, fit_templates(faces, settings))
        responses = _layer2(lab, lower, teachers, TEACHER_VIEWS)
        labels, cut = np.arange(len(responses)) // TEACHER_VIEWS, count * TEACHER_VIEWS
        identities = fit_identities(Examples(responses[:cut], labels[:cut]), settings)
        held_out = HeldOut(identities(responses[cut:]), labels[cut:])
        return Model(lower, identities, fit_cosine([held_out], lab.rng("calibration")))

    return lab.trained("staged-hierarchy", train, Model)


def _staged(
    lab: Lab, name: str, sizes: tuple[int, int, int, int], look: Callable[[int, int], Floats]
) -> Crowd:
    young, old, views, tests = sizes

    # Strangers are only ever tested, or learned from twenty views.
    counts = [tests + views] * old + [tests + min(views, 20)] * min(young, 20)
    rows = lab.kept(
        f"crowd-{name}",
        lambda: np.vstack([look(*own) for own in enumerate(counts)], dtype=np.float16),
    )
    galleries = np.split(rows.astype(np.float32), np.cumsum(counts)[:-1])
    return Crowd(name, galleries, [count - tests for count in counts], young, old)


def rendered(lab: Lab) -> Crowd:
    def look(person: int, views: int) -> Floats:
        model = staged_hierarchy(lab)
        return model.identities(_layer2(lab, model.lower, [person], views))

    size = lab.size
    return _staged(lab, "rendered", (size.young, size.old, size.views, size.test_views), look)


def through_vgg16(lab: Lab) -> list[Crowd]:
    """The paper's features: the first dense layer. There is none at a size without VGG-16."""
    if lab.size.vgg is None:
        return []
    from fusiform.face3d.inference import vgg

    def look(person: int, views: int) -> Floats:
        network, own = vgg.load_vgg16(), studio(lab, vgg.SIDE)
        return lab.map(
            lambda shot: network(own.portrait(person, shot).pixels)[-vgg.DENSE_UNITS :],
            range(views),
        )

    raw = _staged(lab, "VGG-16", lab.size.vgg, look)
    # Centring changes nothing that a linear layer can learn, and lets it learn in fewer steps.
    centre = np.vstack([raw.training(person) for person in range(raw.young)]).mean(axis=0)
    return [
        Crowd(
            raw.name, [unit(own - centre) for own in raw.features], raw.taught, raw.young, raw.old
        )
    ]


def lfw_galleries(lab: Lab) -> list[list[str]]:
    """The tested people who have enough photos, those with most first."""
    galleries = [own[:LFW_MOST] for own in split(lab).tested if len(own) >= LFW_FEWEST]
    return sorted(galleries, key=len, reverse=True)[: lab.size.old + lab.size.young]


def photographed(lab: Lab) -> Crowd:
    galleries = lfw_galleries(lab)
    signatures = default_signatures(split(lab), "albums", People.of(galleries).photos)
    features = np.split(signatures, np.cumsum([len(own) for own in galleries])[:-1])
    old = min(lab.size.old, 3 * len(galleries) // 4)
    return Crowd(
        "LFW", features, [2 * len(own) // 3 for own in galleries], min(lab.size.young, old), old
    )
