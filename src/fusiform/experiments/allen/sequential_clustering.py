"""Strangers met one view at a time, and clustered by their heads."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fusiform.arrays import Floats
from fusiform.experiments.allen import stimuli
from fusiform.experiments.reproduction.context import Context
from fusiform.face3d.inference.gaussian import Gaussian, person_posterior
from fusiform.face3d.inference.initialisation import (
    KnownHead,
    likeliest_by_evidence,
    likeliest_by_pixels,
)
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import WITHIN_PERSON_VARIANCE


class _Partition:
    """The clusters so far. Each is a known head."""

    def __init__(self) -> None:
        self.clusters: list[KnownHead] = []
        self.assignments: list[int] = []
        """The cluster of each view so far."""
        self._evidence: defaultdict[int, list[Gaussian]] = defaultdict(list)

    def assign(self, cluster: KnownHead | None, evidence: Gaussian) -> None:
        """Add a view's `evidence` to one of the clusters, or with None, to a new one."""
        index = len(self.clusters) if cluster is None else self.clusters.index(cluster)
        self.assignments.append(index)
        own = self._evidence[index]
        own.append(evidence)
        self.clusters[index : index + 1] = [KnownHead(str(index), person_posterior(own), len(own))]


def by_pixels(
    context: Context, views: Sequence[tuple[Observation, Floats]], rng: np.random.Generator
) -> tuple[list[int], Floats]:
    """Cluster as the paper does, given `views` with their bottom-up guesses.

    Returns each view's cluster, and its sampler's trace of log-likelihoods.
    """
    partition, traces = _Partition(), []
    for observation, guess in views:
        choice = likeliest_by_pixels(context.model, observation, partition.clusters, guess)
        start = guess if choice is None else choice.posterior.mean
        trace, latents = stimuli.sample(context, observation, start, context.size.crp_sweeps, rng)
        # As in the paper, a cluster's mean is that of its views' latents.
        partition.assign(choice, Gaussian.isotropic(latents, WITHIN_PERSON_VARIANCE))
        traces.append(trace)
    return partition.assignments, np.array(traces)


def by_evidence(context: Context, observations: Sequence[Observation]) -> list[int]:
    """Return each observation's cluster, chosen by the marginal likelihood of its fitted head."""
    partition = _Partition()
    for observation in observations:
        evidence = stimuli.optimised(context, observation)[1]
        partition.assign(likeliest_by_evidence(evidence, partition.clusters), evidence.widened())
    return partition.assignments
