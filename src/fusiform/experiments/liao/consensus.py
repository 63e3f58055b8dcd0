"""Figure 3: how many windows the consensus needs, with face templates and with noise."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from fusiform.arrays import Bytes, Floats, Points
from fusiform.experiments.evaluation.variants import jittered, masked
from fusiform.experiments.liao import hierarchies as models
from fusiform.experiments.liao.matching import accuracies
from fusiform.experiments.reproduction import charts
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import Split, split
from fusiform.experiments.reproduction.results import Finding, Row
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.templates import fit_whole
from fusiform.hierarchy.whole_templates import WholeTemplates, face_window

SHARES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
MAPPED_PHOTOS = 20
SETTINGS = Settings.literal(features=("hog",), whiten=True, components=100)


def with_background(pixels: Bytes, rng: np.random.Generator) -> Bytes:
    return jittered(pixels, rng, most_degrees=0)


def without_background(pixels: Bytes, rng: np.random.Generator) -> Bytes:
    return with_background(pixels * (masked(np.zeros_like(pixels), rng) > 0), rng)


def run(lab: Lab) -> Finding:
    own, rows = split(lab), []
    figure, axes = charts.panels(4, 6.4, rows=2)
    kinds, scenes = ("face", "noise"), {"with": with_background, "without": without_background}
    banks = {kind: _bank(own, kind) for kind in kinds}
    for (column, scene), (kind, colour) in product(
        enumerate(scenes), zip(kinds, (charts.OURS, charts.PAPER), strict=True)
    ):
        bank, alter, pairs = banks[kind], scenes[scene], own.few_pairs
        photos = [*own.few_people.photos, *pairs.photos]
        pooled = lab.kept(
            f"consensus-{kind}-{scene}",
            lambda: models.seen(lab, photos, lambda pyramid: _pooled(bank, pyramid), alter),  # noqa: B023
        )
        taught, tested = np.split(pooled.swapaxes(0, 1), [len(own.few_people.photos)], axis=1)
        curve = [
            accuracies(
                pairs.cosines(models.layer3(known, own.few_people, SETTINGS)(new)), pairs.same
            )
            for known, new in zip(taught, tested, strict=True)
        ]
        default = accuracies(
            pairs.cosines(
                models.default_signatures(own, f"{scene}-background", pairs.photos, alter)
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
            places = models.seen(lab, pairs.photos[:MAPPED_PHOTOS], partial(_winners, bank)).ravel()
            chart = axes[2 + kinds.index(kind)]
            chart.hist2d(places.real, places.imag, bins=25, range=[[0, 250]] * 2, cmap="Greens")
            chart.set(title=f"Where {kind} templates win", ylim=(250, 0), aspect=1)
    axes[0].legend(frameon=False)
    method = (
        f"LFW jittered without rotation. {5 * lab.size.few_template_faces:,} whitened HOG "
        "templates vote through 20 hash tables of 24 bits. The paper gives curves, and says that "
        "90% of the windows can go without loss. Its backgrounds were cut away; ours are blacked "
        "out round an oval."
    )
    return Finding(method, rows, figure)


def _bank(own: Split, kind: str) -> WholeTemplates:
    lab, rng = own.lab, own.lab.rng("consensus", kind)
    faces = models.faces_in(lab, own.template_photos(lab.size.few_template_faces))
    if kind == "noise":
        noise = (rng.normal(128, 40, (250, 250)).clip(0, 255).astype(np.uint8) for _ in faces)
        faces = [(Pyramid(picture), models.CENTRE) for picture in noise]
    return fit_whole(faces, face_window("hog"), replace(SETTINGS, seed=lab.seed), rng)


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
