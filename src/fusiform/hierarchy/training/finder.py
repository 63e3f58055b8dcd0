"""Learning to find faces from photos that come with no boxes.

A drawn face casts the first votes. The windows that win are averaged into a better voter, which
votes again. Refiners then learn to undo known displacements of those windows, and applying them
pulls all the windows into register (congealing). Last, `judge_training` learns to tell
the registered windows from clutter.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import linalg

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.geometry import alignments as geometry
from fusiform.geometry.listing import prominence
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus import vote
from fusiform.hierarchy.consensus.finder import Finder
from fusiform.hierarchy.consensus.refinement import refine
from fusiform.hierarchy.consensus.vote import Voter
from fusiform.hierarchy.training import sketch
from fusiform.hierarchy.training.augmentation import CONGEALING, STEPS, Augmentation
from fusiform.hierarchy.training.judge import train_judge, train_sieve
from fusiform.hierarchy.training.training_set import TrainingSet
from fusiform.numerics.linear import Linear
from fusiform.numerics.subspace import ridge

Faces = Sequence[tuple[Pyramid, Points]]

SMALLEST_SHARE = 0.12
"""The first votes look for faces at least this share of the photo's shorter side."""
LEAST_VOTE = 0.3


class FinderTrainer(TrainingSet):
    """Learns where the faces of the training photos are, and from that how to find others."""

    def train(self, backgrounds: Sequence[Bytes]) -> Finder:
        """Return a finder, which has also learned to ignore the faceless `backgrounds`."""
        sketches = [Pyramid(sketch.draw(self.rng)) for _ in range(200)]
        # Until there is a sieve, only HOG is selective enough.
        summed = self._summer("hog")
        voter = summed([(drawn, sketch.ALIGNMENT) for drawn in sketches])
        for trusted_share in (0.3, 0.6, 0.98):
            self._locate(voter, trusted_share)
            self._anchor(sketches)
            voter = summed(self.faces())
        for augmentation in CONGEALING:
            self._congeal(augmentation)
            self._anchor(sketches)
        voter = replace(self._summer("harmonics")(self.faces()), least=LEAST_VOTE)
        voter = replace(voter, sieve=train_sieve(self, voter, backgrounds))
        steps = tuple(
            self._step(self.sure, augmentation, 4000, penalty=0.04) for augmentation in STEPS
        )
        return Finder(voter, steps, train_judge(self, voter, steps, backgrounds))

    def _summer(self, feature: str) -> Callable[[Faces], Voter]:
        """Study arbitrary windows, and return the function that sums faces into a voter."""
        window = replace(vote.WINDOW, feature=feature)

        def arbitrary(index: int, rng: np.random.Generator) -> list[Floats]:
            pyramid = self.pyramids[index]
            x, y = rng.uniform(0.1, 0.9, (2, 12))
            widths = min(pyramid.width, pyramid.height) * rng.uniform(0.1, 0.4, 12)
            centres = x * pyramid.width + 1j * y * pyramid.height
            alignments = np.stack([centres, widths * 1j ** rng.integers(4, size=12)], axis=1)
            return [window.template(pyramid, alignment) for alignment in alignments]

        def tilted(faces: Faces, index: int, rng: np.random.Generator) -> list[Floats]:
            pyramid, alignment = faces[index]
            # Windows step by whole cells, so a face is never exactly in one.
            moves = rng.normal(0, [0.03, 0.03, 0.04, 0.05], (len(vote.TILTS), 4))
            mirror = bool(rng.integers(2))
            moves[:, 3] += vote.TILTS if mirror else -vote.TILTS
            alignments = geometry.moved(alignment, moves)
            return [window.template(pyramid, alignment, mirror=mirror) for alignment in alignments]

        clutter = np.vstack(self.each(arbitrary, np.arange(len(self.pyramids)), 1500))
        factor = linalg.cho_factor(np.cov(clutter, rowvar=False) + 0.01 * np.eye(clutter.shape[1]))
        shape = (len(vote.TILTS), window.rows, window.columns, -1)
        background = clutter.reshape(len(clutter), *shape[1:]).mean(axis=(0, 1, 2))

        def summed(faces: Faces) -> Voter:
            rows = self.each(partial(tilted, faces), self.rng.permutation(len(faces)), 2000)
            means = (np.mean(rows, axis=0).reshape(shape) - background).reshape(shape[0], -1)
            whitened = linalg.cho_solve(factor, means.T).T
            whitened /= np.vecdot(whitened, means)[:, None] + 1e-9
            templates = np.ascontiguousarray(whitened.reshape(shape), np.float32)
            return Voter(templates, background, feature, least=-np.inf, sieve=None)

        return summed

    def _locate(self, voter: Voter, trusted_share: float) -> None:
        def best(index: int, _: object) -> tuple[Points, float]:
            pyramid = self.pyramids[index]
            smallest = max(SMALLEST_SHARE * min(pyramid.width, pyramid.height), 32)
            peaks, votes = voter.peaks(pyramid, vote.face_widths(pyramid, smallest))
            chosen = prominence(peaks, votes**3, pyramid.width, pyramid.height).argmax()
            return peaks[chosen], votes[chosen]

        self.alignments[:], votes = zip(
            *self.each(best, np.arange(len(self.alignments))), strict=True
        )
        self.sure = np.argsort(votes)[::-1][: max(round(trusted_share * len(votes)), 2)]

    def _anchor(self, sketches: Sequence[Pyramid]) -> None:
        """Undo the alignments' common drift, so that a model's eyes are where the sketch's are."""
        self.alignments = geometry.moved(
            self.alignments, sketch.drift(self.faces()[:500], sketches)
        )

    def _congeal(self, augmentation: Augmentation) -> None:
        """Each half refines the other, as a refiner would only recall its own half's errors."""

        def register(step: Linear, index: int, _: object) -> Points:
            pyramid, alignment = self.pyramids[index], self.alignments[[index]]
            return refine(pyramid, alignment, (step, step), augmentation.window)[0]

        halves = np.array_split(self.rng.permutation(self.sure), 2)
        for teachers, pupils in (halves, halves[::-1]):
            if len(teachers) and len(pupils):
                # A stiff refiner follows what the faces share, not each one's present error.
                step = self._step(teachers, augmentation, 1500, penalty=0.3)
                self.alignments[pupils] = self.each(partial(register, step), pupils)

    def _step(
        self, teachers: Ints, augmentation: Augmentation, copies: int, penalty: float
    ) -> Linear:
        features, moves = zip(*self.examples(teachers, augmentation, copies), strict=True)
        return ridge(np.vstack(features), np.vstack(moves), penalty)
