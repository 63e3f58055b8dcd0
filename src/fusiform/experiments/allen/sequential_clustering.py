"""Strangers met one view at a time, and clustered by their heads."""

from collections.abc import Sequence

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import stimuli
from fusiform.experiments.allen.initialisation import climb
from fusiform.experiments.reproduction.lab import Lab
from fusiform.face3d.inference.belief import Belief, pooled_belief
from fusiform.face3d.inference.initialisation import (
    KnownHead,
    likeliest_by_evidence,
    likeliest_by_pixels,
)
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import IDENTITY_VARIANCE


class Partition:
    def __init__(self) -> None:
        self.clusters: list[KnownHead] = []
        self.assignments: list[int] = []
        """The cluster of each view so far."""
        self._evidence: list[Belief] = []

    def assign(self, choice: int | None, evidence: Belief) -> None:
        index = len(self.clusters) if choice is None else choice
        self.assignments.append(index)
        self._evidence.append(evidence)
        own = [
            belief
            for assigned, belief in zip(self.assignments, self._evidence, strict=True)
            if assigned == index
        ]
        self.clusters[index : index + 1] = [KnownHead(str(index), pooled_belief(own), len(own))]

    def assign_latents(self, choice: int | None, latents: Floats) -> None:
        """As the paper does: a cluster's mean is that of its views' latents."""
        self.assign(choice, Belief.about(latents, IDENTITY_VARIANCE))


def by_pixels(
    lab: Lab, views: Sequence[tuple[Observation, Floats]], rng: np.random.Generator
) -> tuple[list[int], Floats]:
    """The paper's pipeline, on views with their bottom-up guesses: the seats, and the traces."""
    partition, traces = Partition(), []
    for observation, guess in views:
        choice = likeliest_by_pixels(lab.model, observation, partition.clusters, guess)
        start = guess if choice is None else partition.clusters[choice].belief.mean
        trace, latents = climb(lab, observation, start, lab.size.crp_sweeps, rng)
        partition.assign_latents(choice, latents)
        traces.append(trace)
    return partition.assignments, np.array(traces)


def by_evidence(lab: Lab, observations: Sequence[Observation]) -> list[int]:
    partition = Partition()
    for observation in observations:
        evidence = stimuli.optimised(lab, observation)[1]
        partition.assign(likeliest_by_evidence(evidence, partition.clusters), evidence.loosened())
    return partition.assignments
