"""One perception per fold, none of which has learned anything from that fold's people."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fusiform.api.calibrate import held_out
from fusiform.api.train import labelled_photos
from fusiform.arrays import Ints
from fusiform.encoders.hierarchy import HierarchyEncoder
from fusiform.encoders.interface import Encoder
from fusiform.errors import DataError
from fusiform.experiments.evaluation.pairs import Pair, photos_in
from fusiform.finders.consensus import ConsensusFinder
from fusiform.hierarchy.training.trainer import Trainer
from fusiform.perception import Perception
from fusiform.scoring.fitting import fit_calibration, require_repeats

SHARED_PHOTOS = 1000
"""With this many photos of people in no pair, the lower layers are trained once, on those."""


class Folds:
    """Trains for each fold on everyone who is not in it.

    Parameters
    ----------
    trainer
        Holds the settings, and collects the photos that could not be used.
    people
        Everyone's photos, by name.
    folds
        The pairs to test.
    """

    def __init__(
        self, trainer: Trainer, people: dict[str, list[str]], folds: list[list[Pair]]
    ) -> None:
        self.trainer = trainer
        self.photos, self.people = labelled_photos(people)
        person = dict(zip(self.photos, self.people.tolist(), strict=True))
        self.tested = [[person[photo] for photo in photos_in(fold)] for fold in folds]

    def trained(self, finder: str) -> Iterator[Perception]:
        """Yield a new hierarchy for each fold, behind the `finder` with this name.

        Raises DataError if too few people are left to learn from.
        """
        for spare, folds in self._runs():
            with _blamed_on_pairs():
                require_repeats(self._without(folds[0])[1])
                lower = self.trainer.lower_layers(*spare)
                learners = (self.photos, self.people) if len(folds) > 1 else spare
                examples = self.trainer.examples(lower, *learners)
                for fold in folds:
                    model = self.trainer.upper_layers(
                        lower, examples.only(~np.isin(examples.people, fold))
                    )
                    yield Perception.load(HierarchyEncoder(model), finder)

    def calibrated(self, network: Encoder, finder: str) -> Iterator[Perception]:
        """As `trained`, for a `network`. Only its calibration and the consensus are learned."""
        trainer, rng = self.trainer, np.random.default_rng(self.trainer.settings.seed)
        for spare, folds in self._runs():
            with _blamed_on_pairs():
                perception = Perception.load(network, finder)
                if finder == "consensus":
                    perception = Perception(
                        ConsensusFinder(trainer.finder(*spare), network), network
                    )
                everyone = held_out(
                    perception, self.photos, self.people, trainer.skipped, trainer.jobs
                )
                for fold in folds:
                    others = ~np.isin(everyone.people, fold)
                    require_repeats(everyone.people[others])
                    calibrated = copy.copy(network)
                    calibrated.calibration = fit_calibration([everyone.only(others)], rng)
                    yield Perception(perception.finder, calibrated)

    def _runs(self) -> list[tuple[tuple[list[str], Ints], list[list[int]]]]:
        """The folds that share lower layers, with the photos that those may learn from."""
        spare = self._without([person for fold in self.tested for person in fold])
        if len(spare[0]) >= SHARED_PHOTOS:
            return [(spare, self.tested)]
        return [(self._without(fold), [fold]) for fold in self.tested]

    def _without(self, excluded: list[int]) -> tuple[list[str], Ints]:
        kept = np.flatnonzero(~np.isin(self.people, excluded))
        return [self.photos[index] for index in kept], self.people[kept]


@contextmanager
def _blamed_on_pairs() -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"with a fold's people left out, {error}") from None
