"""Layer 2, and its approximations against the exact computation."""

import numpy as np
import pytest
from people import photo_of

import fusiform
from fusiform.arrays import unit
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy import local_templates
from fusiform.hierarchy.consensus.collisions import HashTables
from fusiform.hierarchy.features.windows import Window, Windows
from fusiform.hierarchy.training.templates import fit_templates
from fusiform.io.photos import read


@pytest.fixture(scope="module")
def faces():
    finder = fusiform.load_encoder("hierarchy").model.lower.finder
    pyramids = [Pyramid(read(photo_of(person)).grey) for person in range(21)]
    return [(pyramid, finder.strongest(pyramid, 48)) for pyramid in pyramids]


def bank(faces, **changes):
    exact = {"features": ("hog",), "whiten": False, "components": None, "consensus": None}
    return fit_templates(faces[1:], fusiform.Settings.literal(**exact | changes))[0]


@pytest.mark.parametrize(("feature", "size"), [("hog", 4030), ("lbp", 7540)])
def test_exact_layer_is_the_best_cosine_over_windows_and_rotations(faces, feature, size):
    exact = bank(faces, features=(feature,))
    assert exact.templates.shape == (20, 5, size)
    places = exact.windows(faces[0][0])
    windows = unit(places.rows(np.arange(len(places))))
    expected = [(windows @ rotations.T).max() for rotations in exact.templates]
    np.testing.assert_allclose(exact.respond(faces[0][0], None), expected, atol=1e-5)


def test_pca_converges_to_the_exact_layer(faces):
    exact = bank(faces).respond(faces[0][0], None)
    errors = [
        abs(bank(faces, components=k).respond(faces[0][0], None) - exact).max()
        for k in (2, 30, 100)
    ]
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < 1e-4


def test_consensus_converges_to_the_exact_layer_and_beats_chance(faces):
    exact = bank(faces).respond(faces[0][0], None)
    kept = [
        np.isclose(bank(faces, consensus=n, hash_bits=12).respond(faces[0][0], None), exact).mean()
        for n in (50, 10**6)
    ]
    assert kept[0] > 0.5  # By chance, 50 of some 3,600 windows would hold the best for 1.4%.
    assert kept[1] == 1


def test_votes_count_collisions():
    rng = np.random.default_rng(0)
    templates, planes = rng.random((30, 12), np.float32), list(rng.random((2, 4, 6, 2), np.float32))
    windows = Windows(Window(2, 3, 8, 80), planes, np.ones(2))
    tables = HashTables.of(templates, tables=3, bits=4, rng=rng)
    rows = windows.rows(np.arange(2 * 3 * 4))
    stored, asked = (own[:, tables.probes].argmax(axis=-1) for own in (templates, rows))
    expected = (asked[:, None] == stored[None]).all(axis=-1).sum(axis=(1, 2))
    assert tables.votes(windows).tolist() == expected.tolist()


def test_the_summed_vote_pools_round_the_face_wherever_it_is(faces):
    summed, (pyramid, alignment) = bank(faces, voting="summed", consensus=20, scales=5), faces[0]
    moved = (
        Pyramid(np.pad(pyramid.octaves[0], [(90, 0), (130, 0)])),
        alignment + np.array([130 + 90j, 0]),
    )
    np.testing.assert_allclose(
        summed.respond(*moved), summed.respond(pyramid, alignment), atol=0.02
    )
    assert [summed.respond(*faces[at]).argmax() + 1 for at in (3, 9)] == [3, 9]


def test_local_pooling_matches_its_definition(faces):
    (local,) = fusiform.load_encoder("hierarchy").model.lower.templates
    points = local_templates.describe(
        local.appearance, *local_templates.patches(local.window, *faces[0])
    )
    offsets = points[:, None].astype(float) - local.prototypes
    closeness = -(offsets**2).sum(axis=2) / local.softness
    closeness -= closeness.max(axis=1, keepdims=True)
    weights = np.exp(closeness) * (closeness > -local_templates.FAINTEST_WEIGHT)
    sums = np.einsum("pk,pkd->kd", weights / weights.sum(axis=1, keepdims=True), offsets)
    roots = np.sign(sums) * np.sqrt(abs(sums))
    expected = roots / (np.linalg.norm(roots, axis=1, keepdims=True) + 0.1)
    assert local.respond(*faces[0]) @ unit(expected.ravel()) > 0.9999


def test_a_face_and_its_mirror_image_respond_alike(faces):
    lower, (pyramid, (centre, axis)) = fusiform.load_encoder("hierarchy").model.lower, faces[0]
    whole = bank(faces, voting="summed", consensus=20, scales=5)
    mirror = Pyramid(pyramid.octaves[0][:, ::-1]), np.array([250 - centre.conj(), axis.conj()])
    assert lower.respond(*faces[0]) @ lower.respond(*mirror) > 0.999
    np.testing.assert_allclose(whole.respond(*faces[0]), whole.respond(*mirror), atol=1e-3)


def test_the_papers_preset_hashes_and_gives_plain_cosines(faces):
    settings = fusiform.Settings.paper(features=("hog",), components=100, consensus=10**6)
    (preset,) = fit_templates(faces[1:], settings)
    assert preset.tables is not None
    exact = bank(faces).respond(faces[0][0], None)
    np.testing.assert_allclose(preset.respond(faces[0][0], None), exact, atol=1e-3)
