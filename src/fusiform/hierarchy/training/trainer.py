"""Training, from labelled photos with no boxes to a calibrated model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.errors import DataError, NoFaceError, PhotoError, Skipped
from fusiform.geometry import alignments
from fusiform.geometry.crops import around
from fusiform.geometry.pyramid import Pyramid
from fusiform.geometry.scene import Scene
from fusiform.hierarchy.consensus.finder import Finder
from fusiform.hierarchy.model import LowerLayers, Model
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.degrade import degraded
from fusiform.hierarchy.training.finder import FinderTrainer
from fusiform.hierarchy.training.identities import Examples, fit_identities
from fusiform.hierarchy.training.templates import fit_templates
from fusiform.io.photos import Source, name_of, read
from fusiform.parallel import ordered_map
from fusiform.scoring import fitting as calibrating
from fusiform.scoring.fitting import HeldOut

log = logging.getLogger(__name__)

UNLABELLED_PHOTOS = 3000
"""The finder and the templates learn from this many photos at most."""
LABELLED_PHOTOS = 12_000
"""Layer 3 learns from this many at most, which bounds time and memory."""
FINDER_SIDE = 500
CALIBRATION_FOLDS = 4
COPIES_PER_CAMERA = 40
ALIGNMENT_NOISE = (0.015, 0.015, 0.03, 0.03)


def spread_over(people: Ints, most: int) -> Ints:
    """Up to `most` photos: everyone's first, then everyone's second, and so on.

    People with few photos come first, as they have the least to give to layer 3 and calibration.
    """
    order = np.argsort(people, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(people)) - np.searchsorted(people[order], people[order])
    return np.lexsort((np.bincount(people)[people], turns))[:most]


def _unlabelled(photos: Sequence[Source], people: Ints) -> list[Source]:
    return [photos[index] for index in spread_over(people, UNLABELLED_PHOTOS)]


@dataclass
class Trainer:
    """The stages of training. They are apart so that cross-validation can share the early ones.

    Each stage takes `photos` and their `people` as numbers, and raises DataError if too few are
    usable.
    """

    settings: Settings = field(default_factory=Settings)
    backgrounds: Sequence[Source] = ()
    jobs: int | None = None
    skipped: Skipped = field(default_factory=Skipped, init=False)
    """The photos that were broken or showed no face."""

    def train(self, photos: Sequence[Source], people: Ints) -> Model:
        """Return a model, from every stage in turn."""
        calibrating.require_repeats(people)
        lower = self.lower_layers(photos, people)
        return self.upper_layers(lower, self.examples(lower, photos, people))

    def finder(self, photos: Sequence[Source], people: Ints) -> Finder:
        """Return a consensus, learned with no boxes."""
        log.info("Learning to find faces")
        greys = self._small_greys(_unlabelled(photos, people))
        if not greys:
            reason = next(iter(self.skipped), "all are under 32 pixels")
            raise DataError(f"no training photo is usable: {reason}")
        backgrounds = self._small_greys(self.backgrounds[:UNLABELLED_PHOTOS])
        return FinderTrainer(greys, self.settings.seed, self.jobs).train(backgrounds)

    def lower_layers(self, photos: Sequence[Source], people: Ints) -> LowerLayers:
        """Return a consensus and layer 2. The names only spread the sample over people."""
        finder, chosen = self.finder(photos, people), _unlabelled(photos, people)
        log.info("Learning templates")
        found = ordered_map(lambda photo: self._main_face(finder, photo), chosen, self.jobs)
        faces = [(Pyramid(face[0]), face[1]) for face in found if face]
        if not faces:
            raise DataError("no face was found in any training photo")
        return LowerLayers(finder, fit_templates(faces, self.settings))

    def examples(self, lower: LowerLayers, photos: Sequence[Source], people: Ints) -> Examples:
        """Layer 2 of each photo's main face and, for a learned layer 3, of a degraded copy."""
        chosen = spread_over(people, LABELLED_PHOTOS)
        with_copies = self.settings.identities == "learned"
        log.info("Reading %d faces", len(chosen))

        cameras = np.arange(len(photos)) % max(len(chosen) // COPIES_PER_CAMERA, 8)

        def respond(index: int) -> list[Floats]:
            face = self._main_face(lower.finder, photos[index])
            if face is None:
                return []
            grey, alignment = face
            responses = [lower.respond(Pyramid(grey), alignment)]
            if with_copies:
                camera = np.random.default_rng([self.settings.seed, 0, cameras[index]])
                pyramid, alignment = degraded(grey, alignment, camera, cut=0.4)
                slip = np.random.default_rng([self.settings.seed, 1, index]).normal(
                    0, ALIGNMENT_NOISE
                )
                responses.append(lower.respond(pyramid, alignments.moved(alignment, slip)))
            return responses

        rows = list(ordered_map(respond, chosen, self.jobs))
        chosen = chosen[[bool(row) for row in rows]]
        calibrating.require_repeats(people[chosen])
        responses, *copies = map(np.stack, zip(*filter(None, rows), strict=True))
        if not with_copies:
            return Examples(responses, people[chosen])
        return Examples(responses, people[chosen], copies[0], cameras[chosen])

    def upper_layers(self, lower: LowerLayers, examples: Examples) -> Model:
        """Return the model that adds layer 3 and a calibration, from `examples`, to `lower`."""
        log.info("Learning identities and calibrating")
        rng = np.random.default_rng(self.settings.seed)
        if self.settings.decision == "svm":
            # An SVM is tied to one model's axes, so those who calibrate it stay out of layer 3.
            calibrating.require_repeats(examples.people, 3 * calibrating.FEWEST_PEOPLE)
            held = calibrating.deal(examples.people, 4) == 0
            identities = fit_identities(examples.only(~held), self.settings)
            teachers, group = (
                HeldOut(identities(examples.responses[own]), examples.people[own])
                for own in (~held, held)
            )
            return Model(lower, identities, calibrating.fit_svm(teachers, group, rng))
        calibrating.require_repeats(examples.people)
        folds = calibrating.deal(examples.people, CALIBRATION_FOLDS)
        groups = []
        for fold in np.unique(folds):
            held = folds == fold
            identities = fit_identities(examples.only(~held), self.settings)
            groups.append(HeldOut(identities(examples.responses[held]), examples.people[held]))
        calibration = calibrating.fit_calibration(groups, rng)
        return Model(lower, fit_identities(examples, self.settings), calibration)

    def _small_greys(self, photos: Sequence[Source]) -> list[Bytes]:
        def small(source: Source) -> Bytes | None:
            try:
                grey = read(source).grey
            except PhotoError as error:
                self.skipped.add(error)
                return None
            scale = min(FINDER_SIDE / max(grey.shape), 1)
            return Pyramid(grey).scaled(scale) if min(grey.shape) * scale >= 32 else None

        return [grey for grey in ordered_map(small, photos, self.jobs) if grey is not None]

    def _main_face(self, finder: Finder, source: Source) -> tuple[Bytes, Points] | None:
        """The surroundings of the main face, at no more than twice the size that layer 2 needs."""
        try:
            scene = Scene(read(source))
            found = finder.find(scene.pyramid, scene.min_face, main_face=True).alignments
            if not len(found):
                raise NoFaceError(name_of(source))
        except PhotoError as error:
            self.skipped.add(error)
            return None
        level = max(int(np.log2(abs(found[0, 1]) / 80)), 0)
        grey, alignment = around(
            scene.pyramid.octaves[level], found[0] / 2**level, -1 - 1.1j, 1 + 1.1j
        )
        return grey.copy(), alignment
