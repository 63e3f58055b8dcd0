"""Layer 3 and calibration, on responses whose structure is known."""

import numpy as np
import pytest

from fusiform import Settings
from fusiform.arrays import cosines, unit
from fusiform.hierarchy.identities import PersonPooling
from fusiform.hierarchy.training import trainer
from fusiform.hierarchy.training.identities import Examples, fit_identities
from fusiform.numerics.linear import CompactLinear, Linear
from fusiform.scoring.fitting import HeldOut
from fusiform.scoring.svm import DifferenceSvm


def examples(seed, count=300):
    """Identity lives in 20 of 60 dimensions; the others vary more, and only from photo to photo."""
    rng, people = np.random.default_rng(seed), np.repeat(np.arange(count), 4)
    responses = rng.normal(0, [0.9] * 20 + [2] * 40, (len(people), 60))
    responses[:, :20] += rng.normal(size=(count, 20))[people]
    return Examples(responses.astype(np.float32), people, None)


def probability(calibration, *signatures):
    return calibration.probability(*map(calibration.faces, signatures))


def judged(model):
    unseen = examples(1)
    group = HeldOut(model.identities(unseen.responses), unseen.people)
    first, second, same = group.pairs(np.random.default_rng(0))
    return probability(model.calibration, first, second), same


@pytest.mark.parametrize(("use_max", "expected"), [(False, [0.5, -1]), (True, [1, -1])])
def test_pooling_is_over_each_persons_templates(use_max, expected):
    layer = PersonPooling(None, np.array([[1.0, 0], [0, 1], [-1, 0]]), np.array([0, 2]), use_max)
    np.testing.assert_allclose(layer(np.array([[3.0, 0]]))[0], unit(np.array(expected, float)))


@pytest.mark.parametrize(("decision", "least"), [("cosine", 0.85), ("svm", 0.7)])
def test_probabilities_hold_on_unseen_people(decision, least):
    model = trainer.Trainer(Settings(decision=decision)).upper_layers(None, examples(0))
    probabilities, same = judged(model)
    assert np.mean((probabilities > 0.5) == same) > least
    for low in (0, 0.25, 0.5, 0.75):
        band = (probabilities >= low) & (probabilities < low + 0.25)
        assert same[band].mean() == pytest.approx(probabilities[band].mean(), abs=0.08)


def test_calibration_is_not_fooled_by_memorised_people():
    rng = np.random.default_rng(0)
    noise = Examples(rng.normal(size=(240, 300)).astype(np.float32), np.arange(240) // 3, None)
    model = trainer.Trainer().upper_layers(None, noise)
    first, second = model.identities(rng.normal(size=(1000, 300)).astype(np.float32)).reshape(
        2, 500, -1
    )
    assert abs(probability(model.calibration, first, second) - 0.5).max() < 0.3


def test_signatures_are_unit_float32_in_batches_of_any_size():
    learned = examples(0)
    layer = fit_identities(learned, Settings())
    together, alone = layer(learned.responses), layer(learned.responses[:1])
    assert together.dtype == alone.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(together[0], alone[0], atol=1e-4)


def test_evening_stops_one_trait_from_drowning_the_rest():
    def accuracy(**changes):
        taught, unseen = examples(0), examples(1)
        for seed, own in enumerate((taught, unseen)):
            own.responses[:, 0] += np.random.default_rng([9, seed]).normal(0, 12, 300)[own.people]
        layer = fit_identities(taught, Settings(**changes))
        first, second, same = HeldOut(layer(unseen.responses), unseen.people).pairs(
            np.random.default_rng(0)
        )
        scores = cosines(first, second)
        return np.mean(scores[same] > np.quantile(scores[~same], 0.99))

    evened = accuracy(directions=20, evening=0.5)
    assert evened > accuracy(directions=20) + 0.05
    assert evened > accuracy(directions=3, evening=0.5) + 0.05


def test_rounding_weights_to_bytes_changes_little():
    rng = np.random.default_rng(0)
    exact, inputs = (
        Linear(rng.normal(size=(500, 8)), rng.normal(size=8)),
        9 + rng.normal(size=(5, 500)),
    )
    compact = CompactLinear.rounded(exact, np.full(500, 9.0))
    np.testing.assert_allclose(compact(inputs), exact(inputs), atol=0.6)


def test_a_cap_on_photos_is_shared_fairly():
    people = np.array([0, 0, 0, 0, 1, 1, 2])
    assert trainer.spread_over(people, 5).tolist() == [6, 4, 0, 5, 1]


def test_people_like_those_calibrated_on_show_no_camera_shift():
    model = trainer.Trainer().upper_layers(None, examples(0))
    calibration, unseen = model.calibration, examples(1, count=100)
    faces = calibration.faces(model.identities(unseen.responses))
    shift = calibration.adapted(faces, unseen.people).threshold - calibration.threshold
    assert shift < 0.1 * np.std(faces.directions[::4] @ faces.directions[4::4].T)


def test_signatures_that_nearly_coincide_are_still_ranked():
    """Without whitening, the paper's signatures differ by less than a float32 cosine can hold."""
    base, step = np.full(256, 1 / 16, np.float32), np.tile(np.float32([1e-6, -1e-6]), 128)
    assert cosines(base, base + step) > cosines(base, base + 2 * step)


def test_an_svm_stored_without_a_sign_still_reads_absolute_differences():
    stored = DifferenceSvm(
        supports=np.array([[1.0, 1.0]]), weights=np.ones(1), gamma=1, signed=False
    )
    assert stored(np.array([1.0, 0]), np.array([0, 1.0])) == 1
