"""Learning to find faces from photos that come with no boxes.

A drawn face casts the first votes. The windows that win are averaged into a better voter, which
votes again. Refiners then learn to undo known displacements of those windows, and applying them
pulls all the windows into register (congealing). Last, the judge learns to tell the registered
windows from the peaks of pictures that hold no upright face.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import cv2
import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fusiform.arrays import Bytes, Floats, Ints, Points
from fusiform.hierarchy import frames as geometry
from fusiform.hierarchy import hog, sketch, vote
from fusiform.hierarchy.finder import LEAST_VOTE, Finder, Judge, glance, prominence, refine
from fusiform.hierarchy.lessons import CLUTTER_LESSON, CONGEALING, FACE_LESSON, STEPS, Lesson
from fusiform.hierarchy.linear import CompactLinear, Linear
from fusiform.hierarchy.pyramid import Pyramid
from fusiform.hierarchy.subspace import ridge
from fusiform.hierarchy.vote import Voter
from fusiform.parallel import ordered_map

_Result = TypeVar("_Result")

SMALLEST_SHARE = 0.12
"""The first votes look for faces at least this share of the photo's shorter side."""
JUDGE_COPIES = 20_000
CLUTTER_PICTURES = 6000
MOST_REPEATS = 20
"""A small collection trains sooner: no stage takes more copies of one photo than this."""
JUDGE_TEMPLATES = 64


class FinderTrainer:
    """Holds the photos and the best guess so far at where each one's face is."""

    def __init__(self, photos: Sequence[Bytes], seed: int, jobs: int | None) -> None:
        self.pyramids = [Pyramid(photo) for photo in photos]
        self.rng = np.random.default_rng(seed)
        self.jobs = jobs
        self.frames: Points = np.empty((len(photos), 2), np.complex128)
        self.sure = np.arange(len(photos))
        """The photos whose frames are trusted."""
        self.background, self.clutter = self._study_clutter()

    def train(self, backgrounds: Sequence[Bytes]) -> Finder:
        sketches = [Pyramid(sketch.draw(self.rng)) for _ in range(200)]
        voter = self._voter([(drawn, sketch.FRAME) for drawn in sketches])
        for trusted_share in (0.3, 0.6, 0.98):
            self._locate(voter, trusted_share)
            self._anchor(sketches)
            voter = self._voter(self._faces())
        for lesson in CONGEALING:
            self._congeal(lesson)
            self._anchor(sketches)
        voter = self._voter(self._faces())
        steps = tuple(self._step(self.sure, lesson, 4000, penalty=0.04) for lesson in STEPS)
        return Finder(voter, steps, self._judge(voter, steps, backgrounds))

    def _faces(self) -> list[tuple[Pyramid, Points]]:
        return [(self.pyramids[index], self.frames[index]) for index in self.sure]

    def _each(
        self, work: Callable[[int, np.random.Generator], _Result], indices: Ints, calls: int = 0
    ) -> list[_Result]:
        """Map over photos, cycling to make `calls`. Threads cannot change any call's draws."""
        indices = np.resize(indices, min(calls or len(indices), MOST_REPEATS * len(indices)))
        tasks = zip(indices.tolist(), self.rng.spawn(len(indices)), strict=True)
        return list(ordered_map(lambda task: work(*task), tasks, self.jobs))

    def _study_clutter(self) -> tuple[Floats, tuple[Floats, bool]]:
        """The mean cell and the factorised covariance of arbitrary windows."""

        def sample(index: int, rng: np.random.Generator) -> list[Floats]:
            pyramid = self.pyramids[index]
            x, y = rng.uniform(0.1, 0.9, (2, 12))
            widths = min(pyramid.width, pyramid.height) * rng.uniform(0.1, 0.4, 12)
            centres = x * pyramid.width + 1j * y * pyramid.height
            frames = np.stack([centres, widths * 1j ** rng.integers(4, size=12)], axis=1)
            return [vote.WINDOW.template(pyramid, frame) for frame in frames]

        windows = np.vstack(self._each(sample, self.sure, 1500))
        covariance = np.cov(windows, rowvar=False) + 0.01 * np.eye(windows.shape[1])
        return windows.reshape(-1, hog.CHANNELS).mean(axis=0), linalg.cho_factor(covariance)

    def _voter(self, faces: Sequence[tuple[Pyramid, Points]]) -> Voter:
        def tilted(index: int, rng: np.random.Generator) -> list[Floats]:
            pyramid, frame = faces[index]
            # Windows step by whole cells, so a face is never exactly in one.
            moves = rng.normal(0, [0.03, 0.03, 0.04, 0.05], (len(vote.TILTS), 4))
            mirror = bool(rng.integers(2))
            moves[:, 3] += vote.TILTS if mirror else -vote.TILTS
            frames = geometry.moved(frame, moves)
            return [vote.WINDOW.template(pyramid, frame, mirror=mirror) for frame in frames]

        shape = (len(vote.TILTS), vote.WINDOW.rows, vote.WINDOW.columns, hog.CHANNELS)
        means = np.mean(self._each(tilted, self.rng.permutation(len(faces)), 2000), axis=0)
        means = (means.reshape(shape) - self.background).reshape(len(means), -1)
        whitened = linalg.cho_solve(self.clutter, means.T).T
        whitened /= np.vecdot(whitened, means)[:, None] + 1e-9
        return Voter(np.ascontiguousarray(whitened.reshape(shape), np.float32), self.background)

    def _locate(self, voter: Voter, trusted_share: float) -> None:
        def best(index: int, _: object) -> tuple[Points, float]:
            pyramid = self.pyramids[index]
            smallest = max(SMALLEST_SHARE * min(pyramid.width, pyramid.height), 32)
            peaks, votes = voter.peaks(pyramid, vote.face_widths(pyramid, smallest), -np.inf)
            chosen = prominence(peaks, votes**3, pyramid.width, pyramid.height).argmax()
            return peaks[chosen], votes[chosen]

        self.frames[:], votes = zip(*self._each(best, np.arange(len(self.frames))), strict=True)
        self.sure = np.argsort(votes)[::-1][: max(round(trusted_share * len(votes)), 2)]

    def _anchor(self, sketches: Sequence[Pyramid]) -> None:
        """Undo the frames' common drift, so that every model has its eyes where the sketch does."""
        self.frames = geometry.moved(self.frames, sketch.drift(self._faces()[:500], sketches))

    def _congeal(self, lesson: Lesson) -> None:
        """Each half refines the other, as a refiner would only recall its own half's errors."""

        def register(step: Linear, index: int, _: object) -> Points:
            pyramid, frame = self.pyramids[index], self.frames[[index]]
            return refine(pyramid, frame, (step, step), lesson.window)[0]

        halves = np.array_split(self.rng.permutation(self.sure), 2)
        for teachers, pupils in (halves, halves[::-1]):
            if len(teachers) and len(pupils):
                # A stiff refiner follows what the faces share, not each one's present error.
                step = self._step(teachers, lesson, 1500, penalty=0.3)
                self.frames[pupils] = self._each(partial(register, step), pupils)

    def _examples(self, teachers: Ints, lesson: Lesson, copies: int) -> list[tuple[Floats, Floats]]:
        def copy(index: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
            return lesson.examples(self.pyramids[index].octaves[0], self.frames[index], rng)

        return self._each(copy, teachers, copies)

    def _step(self, teachers: Ints, lesson: Lesson, copies: int, penalty: float) -> Linear:
        features, moves = zip(*self._examples(teachers, lesson, copies), strict=True)
        return ridge(np.vstack(features), np.vstack(moves), penalty)

    def _false_peaks(
        self,
        finder: tuple[Voter, tuple[Linear, ...]],
        backgrounds: Sequence[Bytes],
        index: int,
        rng: np.random.Generator,
    ) -> Floats:
        """Glances at the most face-like places that are surely no upright face."""
        voter, steps = finder
        grey, quarter_turns, kind = self.pyramids[index].octaves[0], rng.integers(4), rng.random()
        is_upright_photo = False
        if kind < 0.08:
            grey = _mottle(rng)
        elif kind < 0.4 and backgrounds:
            grey = backgrounds[int(rng.integers(len(backgrounds)))]
        else:
            is_upright_photo = quarter_turns == 0
        grey = np.ascontiguousarray(np.rot90(grey, int(quarter_turns)))
        pyramid = Pyramid(grey)
        smallest = max(min(grey.shape) * rng.uniform(0.06, 0.13), 14)
        peaks, votes = voter.peaks(pyramid, vote.face_widths(pyramid, smallest), 0.8 * LEAST_VOTE)
        peaks = refine(pyramid, peaks[np.argsort(-votes)[:16]], steps[: rng.choice([1, 3, 3])])
        if is_upright_photo:
            # Bystanders are unlabelled, so only a part of the known face is surely no face.
            face = self.frames[index]
            moves = geometry.moves_between(face, peaks)
            off = (np.hypot(moves[:, 0], moves[:, 1]) > 0.3) | (abs(moves[:, 2]) > 0.45)
            peaks = peaks[off & (geometry.overlaps(peaks, face) > 0.6)]
        # Clutter is degraded and cut off as faces are, or the judge would take that for a face.
        copies = [CLUTTER_LESSON.examples(grey, peak, rng)[0] for peak in peaks[:3]]
        return np.vstack([glance(pyramid, peaks), *copies])

    def _judge(
        self, voter: Voter, steps: tuple[Linear, ...], backgrounds: Sequence[Bytes]
    ) -> Judge:
        faces = [features for features, _ in self._examples(self.sure, FACE_LESSON, JUDGE_COPIES)]
        false_peaks = partial(self._false_peaks, (voter, steps), backgrounds)
        features = np.vstack(faces + self._each(false_peaks, self.sure, CLUTTER_PICTURES))
        mean = features.mean(axis=0)
        features -= mean
        network = MLPClassifier(
            (JUDGE_TEMPLATES,),
            alpha=0.05,
            batch_size=int(np.clip(len(features) // 100, 1, 512)),
            max_iter=5,
            random_state=int(self.rng.integers(2**31)),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(features, np.arange(len(features)) < sum(map(len, faces)))
        (templates, readout), (offsets, bias) = network.coefs_, network.intercepts_
        return Judge(
            CompactLinear.rounded(Linear(templates, offsets - mean @ templates), mean),
            Linear(readout, bias),
        )


def _mottle(rng: np.random.Generator) -> Bytes:
    """Soft blotches, as in foliage, cloud and blur, which portraits hold too little of."""
    noise = cv2.GaussianBlur(rng.standard_normal((250, 250)), (0, 0), rng.uniform(1, 4))
    return np.clip(128 + noise * rng.uniform(3, 50) / noise.std(), 0, 255).astype(np.uint8)
