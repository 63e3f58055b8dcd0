"""Learning to tell faces from clutter: the sieve at a peak's own cells, and the judge up close."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fusiform.arrays import Bytes, Floats, Points
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.judge import Judge
from fusiform.hierarchy.consensus.refinement import Steps, glance, refine
from fusiform.hierarchy.consensus.vote import SCALE_STEP, Voter
from fusiform.hierarchy.training.augmentation import (
    CLUTTER_AUGMENTATION,
    FACE_AUGMENTATION,
    SIEVE_AUGMENTATION,
)
from fusiform.hierarchy.training.clutter import Clutter, are_astray
from fusiform.hierarchy.training.training_set import TrainingSet
from fusiform.numerics.linear import CompactLinear, Linear

TEMPLATES = 64
SIEVE_COPIES = 14_000
SIEVE_CLUTTER = 0.2
"""Pictures of clutter to each copy of a face. One picture has hundreds of peaks."""
JUDGE_COPIES = 20_000
JUDGE_CLUTTER = 0.35
HARDEST_PEAKS = 8
LENIENCY = 0.75
"""Added to the judge's log-odds: averaging over mirror images lowers clutter more than faces."""


def train_sieve(training_set: TrainingSet, voter: Voter, backgrounds: Sequence[Bytes]) -> Judge:
    """Return a sieve for `voter`, learned from its own peaks on degraded faces and on clutter."""

    def windows(pyramid: Pyramid, widths: Iterable[float]) -> tuple[Points, Floats]:
        bands = [band for width in widths for band in voter.windows(pyramid, width)]
        alignments, _, cells = zip(*bands, strict=True)
        return np.vstack(alignments), np.vstack(cells)

    def on_face(index: int, rng: np.random.Generator) -> Floats:
        pyramid, face = SIEVE_AUGMENTATION.copy(*training_set.photo(index), rng)
        widths = abs(face[1]) * SCALE_STEP ** (rng.random() + np.array([-1, 0]))
        alignments, cells = windows(pyramid, widths)
        return cells[~are_astray(alignments, face, shift=0.18)]

    def on_clutter(index: int, rng: np.random.Generator) -> Floats:
        clutter = Clutter.drawn(*training_set.photo(index), backgrounds, rng)
        alignments, cells = windows(clutter.pyramid, clutter.widths)
        return cells[clutter.are_false(alignments)]

    faces = training_set.each(on_face, training_set.sure, SIEVE_COPIES)
    clutter = training_set.each(on_clutter, training_set.sure, int(SIEVE_CLUTTER * len(faces)))
    templates, readout, _ = _fit(faces, clutter, training_set.rng)
    return Judge(templates, readout)


def train_judge(
    training_set: TrainingSet, voter: Voter, steps: Steps, backgrounds: Sequence[Bytes]
) -> Judge:
    """Return a judge, learned from the most face-like places that are surely no upright face."""

    def on_clutter(index: int, rng: np.random.Generator) -> Floats:
        clutter = Clutter.drawn(*training_set.photo(index), backgrounds, rng)
        pyramid = clutter.pyramid
        peaks, scores = voter.peaks(pyramid, clutter.widths)
        hardest = peaks[np.argsort(-scores)[:HARDEST_PEAKS]]
        alignments = refine(pyramid, hardest, steps[: rng.choice([1, 3, 3])])
        alignments = alignments[clutter.are_false(alignments)]
        # Clutter is degraded and cut off as faces are, or the judge would take that for a face.
        grey = pyramid.octaves[0]
        copies = [
            CLUTTER_AUGMENTATION.examples(grey, alignment, rng)[0] for alignment in alignments[:3]
        ]
        return np.vstack([glance(pyramid, alignments), *copies])

    faces = [
        features
        for features, _ in training_set.examples(training_set.sure, FACE_AUGMENTATION, JUDGE_COPIES)
    ]
    clutter = training_set.each(on_clutter, training_set.sure, int(JUDGE_CLUTTER * len(faces)))
    templates, readout, mean = _fit(faces, clutter, training_set.rng)
    lenient = replace(readout, offsets=readout.offsets + LENIENCY)
    return Judge(CompactLinear.rounded(templates, mean), lenient)


def _fit(
    faces: list[Floats], clutter: list[Floats], rng: np.random.Generator
) -> tuple[Linear, Linear, Floats]:
    """The templates, the readout and the mean example."""
    features = np.vstack(faces + clutter)
    mean = features.mean(axis=0)
    features -= mean
    network = MLPClassifier(
        (TEMPLATES,),
        alpha=0.05,
        batch_size=int(np.clip(len(features) // 100, 1, 512)),
        max_iter=5,
        random_state=int(rng.integers(2**31)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(features, np.arange(len(features)) < sum(map(len, faces)))
    (weights, readout), (offsets, bias) = network.coefs_, network.intercepts_
    return Linear(weights, offsets - mean @ weights), Linear(readout, bias), mean
