"""Figure 2: large templates are not fooled by the background."""

from functools import partial
from itertools import product

import numpy as np
from sklearn.metrics import roc_auc_score

from fusiform.arrays import Floats, unit
from fusiform.encoders.hierarchy import bundled_hierarchy
from fusiform.experiments.liao.hierarchies import layer2, map_photos
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import FIRST_TRAINING_PERSON, Context
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.face3d.render.view import Camera, View
from fusiform.geometry import alignments
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.features.windows import Window
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.templates import fit_whole

SIDE, BACKGROUNDS, TEMPLATE_FACES, GROUPS = 208, 5, 60, 5
VIEW = View(Camera(SIDE / 2, SIDE / 2, 80 / 140))
CELLS = (1, 2, 3, 4, 6, 8, 10)


def run(context: Context) -> Outcome:
    """Measure, for each template size, how well a face is matched across backgrounds."""
    synthetic, people = (
        SyntheticPeople(context.model, context.seed, SIDE),
        context.size.clutter_people,
    )
    shots = product(range(people), range(BACKGROUNDS))
    photos = list(context.map(lambda shot: synthetic.portrait(*shot, VIEW).pixels, shots))
    training_people = [
        synthetic.portrait(FIRST_TRAINING_PERSON + at, 0, VIEW) for at in range(TEMPLATE_FACES)
    ]

    def respond(cells: int) -> Floats:
        rng, reach = context.rng("clutter", cells), (10 - cells) / 20
        faces = [
            (
                Pyramid.of_rgb(own.pixels),
                alignments.moved(own.alignment, np.r_[rng.uniform(-reach, reach, 2), 0, 0]),
            )
            for own in training_people
        ]
        exact = Settings.literal(scales=1, components=None, consensus=None)
        bank = fit_whole(faces, Window(cells, cells, 8, 80), exact, rng)
        return unit(map_photos(context, photos, lambda pyramid: bank.respond(pyramid, None)))

    model = bundled_hierarchy().model
    default = _aucs(
        context.cached_array(
            "clutter-default",
            lambda: model.identities(map_photos(context, photos, layer2(model.lower))),
        )
    )
    rows = []
    for cells in CELLS:
        aucs = _aucs(context.cached_array(f"clutter-{cells}", partial(respond, cells)))
        rows.append(
            Row.of(f"AUC, templates of {8 * cells} px", None, aucs, len(photos), default, unit="")
        )
    figure, (axes,) = charts.panels()
    values, spreads = np.array([(row.ours, row.spread) for row in rows], float).T
    axes.errorbar(
        8 * np.array(CELLS), values, spreads, marker="o", color=charts.OURS, label="Layer 2"
    )
    axes.axhline(float(default.mean()), color=charts.DEFAULT, label="Our variant")
    axes.set(xlabel="Template size in pixels; the face is 80 wide", ylabel="AUC")
    axes.legend(frameon=False)
    method = (
        f"{people} rendered people, each in one fixed view against {BACKGROUNDS} backgrounds. "
        f"{5 * TEMPLATE_FACES} HOG templates cut from other faces are pooled over the whole "
        "picture. The paper gives a rising curve and no figures."
    )
    return Outcome(method, rows, figure)


def _aucs(signatures: Floats) -> Floats:
    """Over all pairs within each of some groups of people."""
    aucs = []
    for group in np.array_split(signatures.reshape(-1, BACKGROUNDS, signatures.shape[1]), GROUPS):
        rows = unit(np.vstack(list(group)).astype(np.float64))
        first, second = np.triu_indices(len(rows), 1)
        same = first // BACKGROUNDS == second // BACKGROUNDS
        aucs.append(roc_auc_score(same, (rows @ rows.T)[first, second]))
    return np.array(aucs)
