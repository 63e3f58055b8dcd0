from itertools import islice

import numpy as np
import pytest

from fusiform.face3d.inference import sampler
from fusiform.face3d.inference.gaussian import Gaussian, person_posterior
from fusiform.face3d.inference.initialisation import KnownHead, likeliest_by_pixels
from fusiform.face3d.inference.likelihoods import FullRenders, Incremental
from fusiform.face3d.inference.observation import Observation
from fusiform.face3d.models.morphable import LATENT_SHAPE, random_latents
from fusiform.face3d.render.renderer import plain, render
from fusiform.face3d.render.view import Camera, Light, Pose, View

VIEW = View(Camera(32, 34, 0.25), Pose(25, -8, 4), Light(-40, 25))


class Measurements:
    """Linear measurements with unit noise, under which the posterior is known."""

    def __init__(self, rows, values):
        self.rows, self.values, self.latents = rows, values, np.zeros(LATENT_SHAPE)
        self.log_likelihood = -values @ values / 2

    def along(self, block, radius, tangent):
        errors = self.rows @ self.latents.ravel() - self.values
        own = self.rows.reshape(-1, *LATENT_SHAPE)[:, *block]
        return lambda angle: (
            (
                errors @ errors
                - np.sum((errors + own @ sampler.step_at(angle, radius, tangent)) ** 2)
            )
            / 2
        )

    def move(self, block, step, gain):
        self.latents[block] += step
        self.log_likelihood += gain


def draws(chain, prior, count):
    run = sampler.sweeps(chain, prior, np.random.default_rng(1))
    return np.array([chain.latents.ravel().copy() for _ in islice(run, count)])[count // 10 :]


def assert_follows(samples, posterior, directions, slack):
    scores = (samples - posterior.mean.ravel()) @ directions.T
    scores /= np.sqrt(np.vecdot(directions @ posterior.covariance, directions))
    assert abs(scores.mean(axis=0)).max() < 2 * slack
    assert abs(scores.std(axis=0) - 1).max() < slack


def test_it_samples_a_known_posterior_under_a_correlated_prior():
    rng = np.random.default_rng(0)
    rows, values = rng.normal(0, 0.1, (4, 400)), np.array([4.0, -3, 2, 5])
    ties = rng.normal(0, 0.1, (3, 400))
    prior = Gaussian.isotropic(np.full(400, 0.5), 0.8) + Gaussian(ties.T @ ties, np.zeros(400))
    samples = draws(Measurements(rows, values), prior, 4000)
    posterior = prior + Gaussian(rows.T @ rows, rows.T @ values)
    assert_follows(samples, posterior, np.vstack([rows, ties, np.eye(400)[::100]]), 0.1)


def test_with_shape_held_it_samples_the_exact_posterior_of_colour(builtin):
    picture = render(builtin.mesh(np.eye(400)[200] * 1.5), VIEW, plain(64))
    observation = Observation.with_noise(picture, plain(64), VIEW, 0.9)
    mean = render(builtin.mean, VIEW, plain(64))
    rows = np.zeros((400, mean.size))
    rows[200:] = [
        (render(m, VIEW, plain(64)) - mean).ravel() / 0.9 for m in builtin.meshes(np.eye(400)[200:])
    ]
    prior = Gaussian(np.diag(np.repeat([1e8, 1.0], 200)), np.zeros(400))
    posterior = prior + Gaussian(rows @ rows.T, rows @ (picture - mean).ravel() / 0.9)
    assert posterior.covariance[200, 200] < 0.1
    samples = draws(Incremental(builtin, observation, np.zeros(LATENT_SHAPE)), prior, 700)
    assert_follows(samples, posterior, np.eye(400)[[200, 250, 350]], 0.2)


@pytest.fixture
def observed(builtin):
    rng = np.random.default_rng(0)
    latents, behind = random_latents(rng), rng.random((64, 64, 3), np.float32)
    weights = rng.uniform(0, 400, (64, 64)).astype(np.float32)
    return latents, Observation(render(builtin.mesh(latents), VIEW, behind), weights, behind, VIEW)


def test_the_shortcuts_give_the_likelihood_of_a_full_render(builtin, observed):
    rng = np.random.default_rng(1)
    start = random_latents(rng)
    quick, full = (kind(builtin, observed[1], start) for kind in (Incremental, FullRenders))
    for block in sampler.BLOCKS * 2:
        axes = quick.latents[block].copy(), rng.standard_normal(50)
        gains = [
            [chain.along(block, *axes)(at) for at in (0.02, -2.5, 1)] for chain in (quick, full)
        ]
        assert gains[0] == pytest.approx(gains[1], rel=1e-3, abs=0.02)
        for chain, gain in zip((quick, full), gains, strict=True):
            chain.move(block, sampler.step_at(1, *axes), gain[-1])
    fresh = observed[1].log_likelihood(builtin.mesh(quick.latents))
    assert quick.log_likelihood == pytest.approx(fresh, rel=1e-4)


def test_the_local_map_starts_from_a_stranger_only_if_they_beat_the_guess(builtin, observed):
    latents, observation = observed
    rng = np.random.default_rng(2)
    other, same = (
        KnownHead("", Gaussian.isotropic(z, 0.01), 1) for z in (random_latents(rng), latents)
    )
    assert likeliest_by_pixels(builtin, observation, [other, same], 0.5 * latents) is same
    assert likeliest_by_pixels(builtin, observation, [other], 0.5 * latents) is None
    assert likeliest_by_pixels(builtin, observation, [], 0.5 * latents) is None


def test_photos_add_up_to_the_posterior_of_the_persons_mean():
    photos = [Gaussian.isotropic(np.full(400, value), 0.24) for value in (1, 2)]
    stored = [Gaussian.from_bytes(photo.widened().to_bytes()) for photo in photos]
    known = person_posterior(stored)
    # Each photo has a variance of 0.24 + 0.01 about the person.
    assert known.mean == pytest.approx(np.full(LATENT_SHAPE, (4 + 8) / 9))
    assert known.widened().covariance[7, 7] == pytest.approx(1 / 9 + 0.01)
