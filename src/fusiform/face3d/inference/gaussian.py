"""Gaussians over the latents in information form, in which evidence adds up."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.models.morphable import LATENT_SHAPE, LATENTS, WITHIN_PERSON_VARIANCE

_UPPER = np.triu_indices(LATENTS)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A density or a likelihood, proportional to exp(information·z - z·precision·z / 2).

    Adding two multiplies them. A likelihood's precision may be singular, and it then has no mean.
    """

    precision: Floats
    information: Floats

    @classmethod
    def isotropic(cls, latents: Floats, variance: float) -> Self:
        """Return the density around `latents` with one `variance` in every direction."""
        return cls(np.eye(LATENTS) / variance, latents.ravel() / variance)

    @classmethod
    def standard(cls) -> Self:
        """Return the prior over everyone's latents."""
        return cls.isotropic(np.zeros(LATENTS), 1)

    def __add__(self, other: "Gaussian") -> "Gaussian":
        return Gaussian(self.precision + other.precision, self.information + other.information)

    @cached_property
    def covariance(self) -> Floats:
        """Of shape (400, 400)."""
        return np.linalg.inv(self.precision)

    @cached_property
    def mean(self) -> Floats:
        """In the latents' shape."""
        return np.linalg.solve(self.precision, self.information).reshape(LATENT_SHAPE)

    def log_marginal_likelihood(self, likelihood: "Gaussian") -> float:
        """Return how well this prior predicts a photo's `likelihood`, up to a constant."""
        return (self + likelihood)._log_normaliser - self._log_normaliser

    @cached_property
    def _log_normaliser(self) -> float:
        return (
            float(self.information @ self.mean.ravel() - np.linalg.slogdet(self.precision)[1]) / 2
        )

    def widened(self) -> "Gaussian":
        """Add the within-person variance: from one photo's latents to the person's, or back."""
        mixing = np.eye(LATENTS) + WITHIN_PERSON_VARIANCE * self.precision
        solved = np.linalg.solve(mixing, np.column_stack([self.precision, self.information]))
        return Gaussian(solved[:, :-1], solved[:, -1])

    def to_bytes(self) -> bytes:
        """Return the information vector and the precision's upper triangle, as float32."""
        return np.r_[self.information, self.precision[_UPPER]].astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        """Return what `to_bytes` stored. Raises ValueError if it has the wrong length."""
        information, upper = np.split(np.frombuffer(stored, "<f4").astype(np.float64), [LATENTS])
        precision = np.empty((LATENTS, LATENTS))
        precision[_UPPER] = precision.T[_UPPER] = upper
        return cls(precision, information)


def person_posterior(evidence: Iterable[Gaussian]) -> Gaussian:
    """Return what is known of a person's mean latents, from each photo's widened `evidence`."""
    return sum(evidence, Gaussian.standard())
