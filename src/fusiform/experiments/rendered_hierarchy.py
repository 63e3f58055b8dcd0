"""A hierarchy for rendered people."""

import logging
from itertools import product

import numpy as np

from fusiform.encoders.hierarchy import HierarchyEncoder, bundled_hierarchy
from fusiform.face3d.loading import cached, load_face_model
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.hierarchy.model import Model
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.trainer import Trainer
from fusiform.parallel import ordered_map

log = logging.getLogger(__name__)

SETTINGS = Settings(dimensions=800, directions=60, evening=0.5)
PEOPLE, SHOTS = 250, 6
FIRST_TRAINING_PERSON = 1_000_000
"""The people that it learns from are numbered from here, far beyond any who are tested."""


def rendered_hierarchy() -> HierarchyEncoder:
    """The bundled lower layers, with a layer 3 learned on renders.

    To the bundled layer 3, which knows only photos, rendered people all look like relatives.
    """
    bundled, model = bundled_hierarchy(), load_face_model()

    def train() -> Model:
        log.info("Learning what tells rendered people apart. This happens once")
        synthetic, trainer = SyntheticPeople(model, side=192), Trainer(SETTINGS)
        shots = list(product(range(PEOPLE), range(SHOTS)))
        photos = ordered_map(
            lambda at: synthetic.portrait(FIRST_TRAINING_PERSON + at[0], at[1]).pixels, shots
        )
        examples = trainer.examples(bundled.model.lower, list(photos), np.array(shots)[:, 0])
        return trainer.upper_layers(bundled.model.lower, examples)

    name = f"hierarchy-{model.fingerprint}-{bundled.fingerprint[:8]}"
    return HierarchyEncoder(cached(name, train, Model), "rendered", name)
