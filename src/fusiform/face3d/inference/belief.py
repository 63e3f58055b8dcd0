"""Gaussian beliefs about latents, in the form in which evidence adds up."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fusiform.arrays import Floats
from fusiform.face3d.models.morphable import IDENTITY_VARIANCE, LATENT_SHAPE, LATENTS

_UPPER = np.triu_indices(LATENTS)


@dataclass(frozen=True, eq=False)
class Belief:
    """A density, or a likelihood, proportional to exp(pull·z - z·precision·z / 2)."""

    precision: Floats
    pull: Floats

    @classmethod
    def about(cls, latents: Floats, variance: float) -> Self:
        return cls(np.eye(LATENTS) / variance, latents.ravel() / variance)

    @classmethod
    def anyone(cls) -> Self:
        return cls.about(np.zeros(LATENTS), 1)

    def __add__(self, other: "Belief") -> "Belief":
        return Belief(self.precision + other.precision, self.pull + other.pull)

    @cached_property
    def covariance(self) -> Floats:
        return np.linalg.inv(self.precision)

    @cached_property
    def mean(self) -> Floats:
        return np.linalg.solve(self.precision, self.pull).reshape(LATENT_SHAPE)

    def log_expectation(self, likelihood: "Belief") -> float:
        """How well this belief predicts a photo, but for a constant that is the photo's alone."""
        return (self + likelihood)._log_mass - self._log_mass

    @cached_property
    def _log_mass(self) -> float:
        return float(self.pull @ self.mean.ravel() - np.linalg.slogdet(self.precision)[1]) / 2

    def loosened(self) -> "Belief":
        """From one photo's latents to the person's, or the reverse."""
        mixing = np.eye(LATENTS) + IDENTITY_VARIANCE * self.precision
        solved = np.linalg.solve(mixing, np.column_stack([self.precision, self.pull]))
        return Belief(solved[:, :-1], solved[:, -1])

    def to_bytes(self) -> bytes:
        return np.r_[self.pull, self.precision[_UPPER]].astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        pull, upper = np.split(np.frombuffer(stored, "<f4").astype(np.float64), [LATENTS])
        precision = np.empty((LATENTS, LATENTS))
        precision[_UPPER] = precision.T[_UPPER] = upper
        return cls(precision, pull)


def pooled_belief(evidence: Iterable[Belief]) -> Belief:
    """What is known of a person, from what each of their photos says about them."""
    return sum(evidence, Belief.anyone())
