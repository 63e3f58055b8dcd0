"""LFW-style cross-validation in which no fold's people are ever trained or calibrated on."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fusiform.api.train import make_trainer
from fusiform.api.verify import compare, verdict_for
from fusiform.arrays import Bools, Floats
from fusiform.encoders.interface import EncoderLike
from fusiform.errors import PhotoError
from fusiform.experiments.evaluation.folds import Folds
from fusiform.experiments.evaluation.pairs import Pair, photos_in, read_pairs
from fusiform.experiments.evaluation.variants import VARIANTS, generator_for
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.trainer import Trainer
from fusiform.io.folders import Sources, people_in
from fusiform.io.photos import PathLike
from fusiform.parallel import ordered_map
from fusiform.perception import Perception

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Score:
    """How one version of the photos fared. Rates run from 0 to 1."""

    variant: str
    pairs: int
    accuracy: float
    """At probability one half. A pair with a missed face is an error."""
    standard_error: float | None
    folds: tuple[float, ...]
    best_accuracy: float
    """At the best threshold in hindsight. It shows what a control leaks, and is no score."""
    missed: float
    """The share of pairs with a photo in which no face was found."""
    committed: float
    """The share of pairs on which `verify` says "same" or "different"."""
    right_when_committed: float | None
    stranger_cosine: float | None


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns: a score for the photos as they are, then one for each variant."""

    scores: tuple[Score, ...]
    errors: tuple[PhotoError, ...]
    """Photos that could not be read."""

    @property
    def accuracy(self) -> float:
        """On the photos as they are."""
        return self.scores[0].accuracy


def evaluate(
    folder: PathLike,
    pairs: PathLike,
    *,
    variants: Sequence[str] = (),
    encoder: EncoderLike | None = None,
    finder: str | None = None,
    settings: Settings | None = None,
    backgrounds: Sources | None = None,
    jobs: int | None = None,
) -> Evaluation:
    """For each fold of a pair list, train on everyone else and verify the fold's pairs.

    Parameters
    ----------
    folder
        One subfolder of photos per person.
    pairs
        A pair list in LFW's format.
    variants
        Altered test photos for the same models to judge too: "jittered", "tight" or "masked".
    encoder
        None means "builtin", or "hierarchy" if `settings` or `backgrounds` say how to train one.
        Only "hierarchy" is trained afresh for each fold. For a network, what is learned per fold is
        the calibration, and the consensus if that is the finder. The path of a trained hierarchy is
        tested as it is, which is fair only if it never saw these people.
    finder
        As for `find_faces`.
    settings, backgrounds
        As for `train`.
    jobs
        Threads; all cores by default.

    Returns
    -------
    Evaluation
        The scores, and the photos that could not be read.

    Raises
    ------
    DataError
        If the folder or the pair list is malformed, or a fold leaves too few people to learn from.
    ModelError
        If the encoder cannot be loaded.
    ValueError
        If a variant or the finder is unknown.
    """
    if unknown := set(variants) - set(VARIANTS):
        raise ValueError(f"variants must be among {list(VARIANTS)}, not {sorted(unknown)}")
    people = people_in(folder)
    folds = read_pairs(pairs, people)
    trainer = make_trainer(settings, backgrounds, jobs)
    is_told_how = backgrounds is not None or replace(trainer.settings, seed=0) != Settings()
    if encoder is None and is_told_how:
        encoder = "hierarchy"
    given = Perception.load(encoder, finder)
    perceptions: Iterable[Perception] = [given] * len(folds)
    if given.encoder.calibration_path:
        perceptions = Folds(trainer, people, folds).calibrated(given.encoder, given.finder.name)
    elif given.encoder.name == "hierarchy":
        perceptions = Folds(trainer, people, folds).trained(given.finder.name)
    outcomes: dict[str, list[Floats]] = {variant: [] for variant in ("original", *variants)}
    for number, (fold, perception) in enumerate(zip(folds, perceptions, strict=True), 1):
        log.info("Testing fold %d of %d", number, len(folds))
        for variant, scored in outcomes.items():
            scored.append(score_pairs(perception, fold, variant, trainer))
    scores = tuple(summarise(variant, folds, scored) for variant, scored in outcomes.items())
    return Evaluation(scores, tuple(trainer.skipped.broken()))


def score_pairs(perception: Perception, fold: list[Pair], variant: str, trainer: Trainer) -> Floats:
    """Return a row of (probability, cosine) for each pair of `fold`, in one `variant`.

    A row is NaN where a face was missed. `trainer` gives the seed and the threads, and collects the
    photos that could not be read.
    """

    def main_face(path: str) -> tuple[Floats, Floats] | None:
        try:
            photo = perception.read(path)
        except PhotoError as error:
            trainer.skipped.add(error)
            return None
        pixels = VARIANTS[variant](photo.pixels, generator_for(path, trainer.settings.seed))
        scene = Scene(replace(photo, pixels=np.ascontiguousarray(pixels), sharper=None))
        # With its face masked, a photo would only be a miss. The control asks what the
        # surroundings give away, so it is told where the face was.
        found = perception.finder.find(Scene(photo) if variant == "masked" else scene, True)[:1]
        if not found:
            return None
        return perception.signatures(scene, found.alignments), found.qualities

    photos = photos_in(fold)
    faces = dict(zip(photos, ordered_map(main_face, photos, trainer.jobs), strict=True))
    scored = np.full((len(fold), 2), np.nan)
    for row, pair in zip(scored, fold, strict=True):
        first, second = faces[pair.first], faces[pair.second]
        if first and second:
            signatures, qualities = map(np.concatenate, zip(first, second, strict=True))
            row[:] = compare(perception.encoder.calibration, signatures, qualities)
    return scored


def summarise(variant: str, folds: list[list[Pair]], scored: list[Floats]) -> Score:
    """Return the score of a `variant`, from what `score_pairs` gave for each of its `folds`."""
    same = np.array([pair.same for fold in folds for pair in fold])
    probabilities, cosines = np.vstack(scored).T
    found = ~np.isnan(probabilities)
    right = found & ((probabilities > 0.5) == same)
    committed = np.array([verdict_for(probability) != "unsure" for probability in probabilities])
    by_fold = right.reshape(len(folds), -1).mean(axis=1)
    return Score(
        variant=variant,
        pairs=len(same),
        accuracy=float(right.mean()),
        standard_error=float(by_fold.std(ddof=1) / np.sqrt(len(folds))) if len(folds) > 1 else None,
        folds=tuple(by_fold.tolist()),
        best_accuracy=_best_accuracy(probabilities[found], same[found]) * float(found.mean()),
        missed=float(np.mean(~found)),
        committed=float(committed.mean()),
        right_when_committed=_mean(right[committed]),
        stranger_cosine=_mean(cosines[found & ~same]),
    )


def _best_accuracy(scores: Floats, same: Bools) -> float:
    cuts = np.append(scores, np.inf)
    rejected = np.sort(scores[~same]).searchsorted(cuts)
    accepted = same.sum() - np.sort(scores[same]).searchsorted(cuts)
    return float((rejected + accepted).max() / max(len(scores), 1))


def _mean(values: Floats | Bools) -> float | None:
    return float(values.mean()) if len(values) else None
