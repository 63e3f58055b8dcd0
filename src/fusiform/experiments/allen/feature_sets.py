"""Many views of many people, as features: rendered people, and real ones from LFW."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from fusiform.arrays import Floats, unit
from fusiform.encoders.hierarchy import bundled_hierarchy
from fusiform.experiments.allen import stimuli
from fusiform.experiments.liao.hierarchies import default_signatures
from fusiform.experiments.reproduction.context import FIRST_TRAINING_PERSON, Context
from fusiform.experiments.reproduction.lfw import split
from fusiform.experiments.reproduction.matching import People
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.model import LowerLayers, Model
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.identities import Examples, fit_identities
from fusiform.hierarchy.training.templates import fit_templates
from fusiform.scoring.fitting import HeldOut, fit_calibration

SIDE = 160
TRAINING_VIEWS = 12
LFW_FEWEST, LFW_MOST = 5, 30


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """People's views as features, split into training and test views.

    The paper's young network knows the first `young` people, and its old one the first `old`. The
    rest are strangers.
    """

    name: str
    features: Sequence[Floats]
    """Each person's views, a unit-length row each."""
    training_counts: Sequence[int]
    """How many of a person's views are for training. The rest are for testing."""
    young: int
    old: int

    def training(self, person: int, most: int | None = None) -> Floats:
        """Return a `person`'s training views, or the first `most` of them."""
        return self.features[person][: self.training_counts[person]][:most]

    def tests(self, person: int) -> Floats:
        """Return a `person`'s test views."""
        return self.features[person][self.training_counts[person] :]


def synthetic_people(context: Context, side: int = SIDE) -> SyntheticPeople:
    """Return the rendered people as the paper's stimuli show them, at `side` pixels."""
    return SyntheticPeople(context.model, context.seed, side, stimuli.RANGES, clutter=False)


def _layer2(context: Context, lower: LowerLayers, people: Sequence[int], views: int) -> Floats:
    own = synthetic_people(context)
    return context.map(
        lambda shot: lower.respond(
            Pyramid.of_rgb(own.portrait(*shot).pixels), SIDE * stimuli.ALIGNMENT
        ),
        product(people, range(views)),
    )


@lru_cache(maxsize=1)
def stimulus_hierarchy(context: Context) -> Model:
    """Return a hierarchy trained on other rendered people, over the stimuli's range of views."""

    def train() -> Model:
        count = context.size.hierarchy_people
        training_people = range(FIRST_TRAINING_PERSON, FIRST_TRAINING_PERSON + count + count // 8)
        faces = [
            (
                Pyramid.of_rgb(synthetic_people(context).portrait(at, 0).pixels),
                SIDE * stimuli.ALIGNMENT,
            )
            for at in training_people
        ]
        settings = Settings(
            dimensions=context.size.dimensions, directions=60, evening=0.5, seed=context.seed
        )
        lower = LowerLayers(bundled_hierarchy().model.lower.finder, fit_templates(faces, settings))
        responses = _layer2(context, lower, training_people, TRAINING_VIEWS)
        labels, cut = np.arange(len(responses)) // TRAINING_VIEWS, count * TRAINING_VIEWS
        identities = fit_identities(Examples(responses[:cut], labels[:cut]), settings)
        held_out = HeldOut(identities(responses[cut:]), labels[cut:])
        return Model(lower, identities, fit_calibration([held_out], context.rng("calibration")))

    return context.cached_model("stimulus-hierarchy", train, Model)


def _rendered_set(
    context: Context,
    name: str,
    sizes: tuple[int, int, int, int],
    features_of: Callable[[int, int], Floats],
) -> FeatureSet:
    young, old, views, tests = sizes

    # Strangers are only ever tested, or learned from twenty views.
    counts = [tests + views] * old + [tests + min(views, 20)] * min(young, 20)
    rows = context.cached_array(
        f"features-{name}",
        lambda: np.vstack([features_of(*own) for own in enumerate(counts)], dtype=np.float16),
    )
    galleries = np.split(rows.astype(np.float32), np.cumsum(counts)[:-1])
    return FeatureSet(name, galleries, [count - tests for count in counts], young, old)


def rendered(context: Context) -> FeatureSet:
    """Return the rendered people's signatures, from the `stimulus_hierarchy`."""

    def features_of(person: int, views: int) -> Floats:
        model = stimulus_hierarchy(context)
        return model.identities(_layer2(context, model.lower, [person], views))

    size = context.size
    return _rendered_set(
        context, "rendered", (size.young, size.old, size.views, size.test_views), features_of
    )


def rendered_through_vgg16(context: Context) -> list[FeatureSet]:
    """Return the paper's features, the first dense layer: one set, or none at a small size."""
    if context.size.vgg is None:
        return []
    from fusiform.face3d.inference import vgg

    def features_of(person: int, views: int) -> Floats:
        network, own = vgg.load_vgg16(), synthetic_people(context, vgg.SIDE)
        return context.map(
            lambda shot: network(own.portrait(person, shot).pixels)[-vgg.DENSE_UNITS :],
            range(views),
        )

    raw = _rendered_set(context, "VGG-16", context.size.vgg, features_of)
    # Centring changes nothing that a linear layer can learn, and lets it learn in fewer steps.
    centre = np.vstack([raw.training(person) for person in range(raw.young)]).mean(axis=0)
    return [
        FeatureSet(
            raw.name,
            [unit(own - centre) for own in raw.features],
            raw.training_counts,
            raw.young,
            raw.old,
        )
    ]


def lfw_galleries(context: Context) -> list[list[str]]:
    """Return the photos of each tested person who has enough, those with most first."""
    galleries = [own[:LFW_MOST] for own in split(context).tested if len(own) >= LFW_FEWEST]
    return sorted(galleries, key=len, reverse=True)[: context.size.old + context.size.young]


def photographed(context: Context) -> FeatureSet:
    """Return the signatures of the `lfw_galleries`, from a hierarchy that never saw them."""
    galleries = lfw_galleries(context)
    signatures = default_signatures(split(context), "galleries", People.of(galleries).photos)
    features = np.split(signatures, np.cumsum([len(own) for own in galleries])[:-1])
    old = min(context.size.old, 3 * len(galleries) // 4)
    return FeatureSet(
        "LFW", features, [2 * len(own) // 3 for own in galleries], min(context.size.young, old), old
    )
