"""Strangers met one view at a time, and clustered by their heads."""

from collections.abc import Sequence

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.papers import stage
from fusiform.experiments.papers.initialisation import climb
from fusiform.experiments.papers.lab import Lab
from fusiform.face3d.belief import Belief, cluster_of
from fusiform.face3d.model import IDENTITY_VARIANCE
from fusiform.face3d.observation import Observation
from fusiform.face3d.recall import Cluster, likeliest_by_evidence, likeliest_by_pixels


class Tables:
    def __init__(self) -> None:
        self.clusters: list[Cluster] = []
        self.seats: list[int] = []
        """The cluster of each view so far."""
        self._evidence: list[Belief] = []

    def seat(self, choice: int | None, evidence: Belief) -> None:
        index = len(self.clusters) if choice is None else choice
        self.seats.append(index)
        self._evidence.append(evidence)
        own = [
            belief for seat, belief in zip(self.seats, self._evidence, strict=True) if seat == index
        ]
        self.clusters[index : index + 1] = [Cluster(str(index), cluster_of(own), len(own))]

    def seat_latents(self, choice: int | None, latents: Floats) -> None:
        """As the paper does: a cluster's mean is that of its views' latents."""
        self.seat(choice, Belief.about(latents, IDENTITY_VARIANCE))


def by_pixels(
    lab: Lab, views: Sequence[tuple[Observation, Floats]], rng: np.random.Generator
) -> tuple[list[int], Floats]:
    """The paper's pipeline, on views with their bottom-up guesses: the seats, and the traces."""
    tables, traces = Tables(), []
    for observation, guess in views:
        choice = likeliest_by_pixels(lab.model, observation, tables.clusters, guess)
        start = guess if choice is None else tables.clusters[choice].belief.mean
        trace, latents = climb(lab, observation, start, lab.size.crp_sweeps, rng)
        tables.seat_latents(choice, latents)
        traces.append(trace)
    return tables.seats, np.array(traces)


def by_evidence(lab: Lab, observations: Sequence[Observation]) -> list[int]:
    tables = Tables()
    for observation in observations:
        evidence = stage.optimised(lab, observation)[1]
        tables.seat(likeliest_by_evidence(evidence, tables.clusters), evidence.loosened())
    return tables.seats
