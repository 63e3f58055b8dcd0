"""Figure 3: how many windows the consensus needs, with face templates and with noise."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.experiments.evaluation.variants import jittered, masked
from fusiform.experiments.liao import hierarchies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import Split, split
from fusiform.experiments.reproduction.matching import accuracies
from fusiform.experiments.reproduction.results import Outcome, Row
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.templates import fit_whole
from fusiform.hierarchy.whole_templates import WholeTemplates, face_window

SHARES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
MAPPED_PHOTOS = 20
SETTINGS = Settings.paper(features=("hog",), components=100)


def _with_background(pixels: Bytes, rng: np.random.Generator) -> Bytes:
    return jittered(pixels, rng, most_degrees=0)


def _without_background(pixels: Bytes, rng: np.random.Generator) -> Bytes:
    return _with_background(pixels * (masked(np.zeros_like(pixels), rng) > 0), rng)


def run(context: Context) -> Outcome:
    """Measure accuracy against the share of windows pooled, and map where the templates win."""
    lfw, rows = split(context), []
    figure, axes = charts.panels(4, 6.4, rows=2)
    kinds, scenes = ("face", "noise"), {"with": _with_background, "without": _without_background}
    banks = {kind: _bank(lfw, kind) for kind in kinds}
    for (column, scene), (kind, colour) in product(
        enumerate(scenes), zip(kinds, (charts.OURS, charts.PAPER), strict=True)
    ):
        bank, alter, pairs = banks[kind], scenes[scene], lfw.few_pairs
        photos = [*lfw.few_people.photos, *pairs.photos]
        pooled = context.cached_array(
            f"consensus-{kind}-{scene}",
            partial(hierarchies.map_photos, context, photos, partial(_pooled, bank), alter),
        )
        training, tested = np.split(pooled.swapaxes(0, 1), [len(lfw.few_people.photos)], axis=1)
        curve = [
            accuracies(
                pairs.cosines(hierarchies.layer3(known, lfw.few_people, SETTINGS)(new)), pairs.same
            )
            for known, new in zip(training, tested, strict=True)
        ]
        default = accuracies(
            pairs.cosines(
                hierarchies.default_signatures(lfw, f"{scene}-background", pairs.photos, alter)
            ),
            pairs.same,
        )
        for share in (0.01, 0.1, 1):
            what = f"{kind.title()} templates, {scene} background, {share:.0%} of windows"
            rows.append(
                Row.of(
                    what,
                    None,
                    curve[SHARES.index(share)],
                    pairs.same.size,
                    default if kind == "face" else None,
                )
            )
        axes[column].semilogx(
            100 * np.array(SHARES),
            100 * np.mean(curve, axis=1),
            "o-",
            color=colour,
            label=f"{kind.title()} templates",
        )
        axes[column].set(
            title=f"{scene.title()} background", xlabel="Windows pooled, %", ylabel="Accuracy, %"
        )
        if scene == "with":
            # Unjittered, so that every face is in the middle.
            places = hierarchies.map_photos(
                context, pairs.photos[:MAPPED_PHOTOS], partial(_winners, bank)
            ).ravel()
            chart = axes[2 + kinds.index(kind)]
            chart.hist2d(places.real, places.imag, bins=25, range=[[0, 250]] * 2, cmap="Greens")
            chart.set(title=f"Where {kind} templates win", ylim=(250, 0), aspect=1)
    axes[0].legend(frameon=False)
    method = (
        f"LFW jittered without rotation. {5 * context.size.few_template_faces:,} HOG "
        "templates vote through 20 hash tables of 24 bits. The paper gives curves, and says that "
        "90% of the windows can go without loss. Its backgrounds were cut away; ours are blacked "
        "out round an oval."
    )
    return Outcome(method, rows, figure)


def _bank(lfw: Split, kind: str) -> WholeTemplates:
    context, rng = lfw.context, lfw.context.rng("consensus", kind)
    faces = hierarchies.faces_in(context, lfw.template_photos(context.size.few_template_faces))
    if kind == "noise":
        noise = (rng.normal(128, 40, (250, 250)).clip(0, 255).astype(np.uint8) for _ in faces)
        faces = [(Pyramid(picture), hierarchies.CENTRE) for picture in noise]
    return fit_whole(faces, face_window("hog"), replace(SETTINGS, seed=context.seed), rng)


def _pooled(bank: WholeTemplates, pyramid: Pyramid) -> Floats:
    """Layer 2 at each share of the windows, in one pass."""
    windows = bank.windows(pyramid)
    matches = np.vstack(list(bank.matches(windows, bank.by_popularity(windows))))
    return np.array(
        [matches[: max(round(share * len(matches)), 1)].max(axis=0) for share in SHARES]
    )


def _winners(bank: WholeTemplates, pyramid: Pyramid) -> Points:
    windows = bank.windows(pyramid)
    best = np.vstack(list(bank.matches(windows, np.arange(len(windows))))).argmax(axis=0)
    return windows.alignments[best, 0]
