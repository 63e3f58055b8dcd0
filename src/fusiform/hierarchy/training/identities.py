"""Learning layer 3 from labelled layer-2 responses."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from fusiform.arrays import Bools, Floats, Ints, unit
from fusiform.errors import DataError
from fusiform.hierarchy.identities import Discriminant, PersonPooling
from fusiform.hierarchy.settings import Settings
from fusiform.numerics.linear import CompactLinear, Linear
from fusiform.numerics.subspace import whitening

SHRINKAGE = 0.2
"""Added to the within-person scatter, as a multiple of its mean variance."""
COPY_WEIGHT = 0.5
"""How much the change to a degraded copy counts, beside the change to another photo."""
CAMERA_WEIGHT = 5.0
"""The same for the change that one camera makes to everyone, which makes strangers look alike."""
UNUSUAL_SHARE = 0.05
POOLED_DIMENSIONS = 200
POOLED_PHOTOS = 4


@dataclass(frozen=True)
class Examples:
    """Layer-2 responses of labelled faces, a row each."""

    responses: Floats
    people: Ints
    copies: Floats | None = None
    """The responses to a degraded copy of each face."""
    cameras: Ints | None = None
    """Copies with the same number were degraded in the same way."""

    def only(self, chosen: Bools) -> "Examples":
        """Return the `chosen` rows."""
        if self.copies is None or self.cameras is None:
            return Examples(self.responses[chosen], self.people[chosen])
        columns = self.copies[chosen], self.cameras[chosen]
        return Examples(self.responses[chosen], self.people[chosen], *columns)


def fit_identities(examples: Examples, settings: Settings) -> Discriminant | PersonPooling:
    """Return the layer 3 that `settings` ask for. Raises DataError if `examples` are all alike."""
    rng = np.random.default_rng(settings.seed)
    if np.ptp(examples.responses[:50], axis=0).max() == 0:
        raise DataError("the training photos are all the same picture")
    if settings.identities == "learned":
        return _fit_discriminant(examples, settings, rng)
    return _fit_pooling(examples, settings, rng)


def _fit_pooling(examples: Examples, settings: Settings, rng: np.random.Generator) -> PersonPooling:
    white = None
    if settings.whiten:
        # Whitening as many axes as there are photos would make all photos equally unlike.
        count = min(POOLED_DIMENSIONS, max(len(examples.people) // 3, 2))
        features = len(settings.features) if settings.templates == "whole" else 1
        # Each feature type on its own, or the one that varies more would take most of the axes.
        parts = [whitening(own, count, 1, rng) for own in np.hsplit(examples.responses, features)]
        white = Linear(
            linalg.block_diag(*(part.weights for part in parts)),
            np.hstack([part.offsets for part in parts]),
        )
    counts = np.bincount(examples.people)
    enough = min(POOLED_PHOTOS, np.sort(counts)[-2])
    examples = examples.only(counts[examples.people] >= enough)
    order = np.argsort(examples.people, kind="stable")
    templates = white(examples.responses[order]) if white else examples.responses[order]
    starts = np.unique(examples.people[order], return_index=True)[1]
    return PersonPooling(white, unit(templates), starts, use_max=settings.identities == "max")


def _fit_discriminant(
    examples: Examples, settings: Settings, rng: np.random.Generator
) -> Discriminant:
    """Regularised LDA on half-whitened principal components."""
    reduce = whitening(examples.responses, settings.dimensions, 0.5, rng)
    points = unit(reduce(examples.responses)).astype(np.float64)
    firsts = np.unique(examples.people, return_index=True)[1]
    deviations = points - _group_means(points, examples.people)
    within = deviations.T @ deviations / max(len(points) - len(firsts), 1)
    total = points.T @ points / len(points)
    nuisance = (SHRINKAGE * np.trace(within) / len(within) + 1e-6) * np.eye(len(within))
    if examples.copies is not None and examples.cameras is not None:
        changes = unit(reduce(examples.copies)) - points
        shared = _group_means(changes, examples.cameras)
        nuisance += (COPY_WEIGHT * changes.T @ changes + CAMERA_WEIGHT * shared.T @ shared) / len(
            points
        )
    ratios, axes = linalg.eigh(total + nuisance, within + nuisance)
    ratios, axes = ratios[::-1], axes[:, ::-1].astype(np.float32)

    # 1 - 1 / ratio is the share of a direction's variance that is due to the person.
    ratios = ratios[: (len(ratios) + 1) // 2][: settings.directions]
    gains = np.sqrt(np.maximum(1 - 1 / ratios, 0.01) / ratios**settings.evening).astype(np.float32)
    strong = unit(points[firsts] @ axes[:, : len(gains)] * gains)
    crowd = strong.T @ strong / len(strong)
    crowd /= np.quantile(np.vecdot(strong @ crowd, strong), UNUSUAL_SHARE)
    exact = Linear(reduce.weights @ axes, reduce.offsets @ axes)
    projection = CompactLinear.rounded(exact, examples.responses.mean(axis=0))
    return Discriminant(projection, gains, crowd.astype(np.float32))


def _group_means(rows: Floats, groups: Ints) -> Floats:
    """For each row, the mean of its group."""
    averaging = sparse.csr_array((1 / np.bincount(groups)[groups], (groups, np.arange(len(rows)))))
    return (averaging @ rows)[groups]
