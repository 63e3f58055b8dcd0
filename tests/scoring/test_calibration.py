"""The likelihood ratio and its fitting, on generated signatures."""

from dataclasses import replace

import numpy as np
import pytest
from stand_ins import CALIBRATION, shots

from fusiform.numerics.crp import local_map
from fusiform.scoring import calibration as ratio
from fusiform.scoring.calibration import Calibration
from fusiform.scoring.fitting import HeldOut, fit_calibration, fit_cohort
from fusiform.scoring.prior import least_log_ratio
from fusiform.scoring.tails import CAMERA_MARGIN, ENROLLED, NAMED, fit_tails


def population(first, count, views, camera):
    return HeldOut(*shots(range(first, first + count), views, likeness=0.3, camera=camera))


def test_a_cohort_keeps_look_alikes_apart_at_no_cost_to_the_rest():
    def errors(cohort):
        groups = [population(0, 150, 4, 0), population(200, 150, 4, 0.25)]
        calibration, found = fit_calibration(groups, np.random.default_rng(0), cohort), []
        for group in population(400, 100, 2, 0), population(500, 100, 2, 0.25):
            faces = calibration.faces(group.signatures)
            firsts, seconds, _ = calibration.likely_pairs(faces[::2], faces[1::2], np.log(99))
            found.append((np.sum(firsts == seconds), np.sum(firsts != seconds)))
        return found

    others = [population(1000, 700, 1, 0), population(2000, 700, 1, 0.25)]
    cohort = fit_cohort(np.vstack([group.signatures for group in others]))
    (plain, _), (_, confused) = errors(cohort)
    assert plain > errors(None)[0][0] + 30 and confused <= 20


def table_of(calibration, faces):
    return np.array([calibration.log_ratios(faces[[at]], faces) for at in range(len(faces))])


def stranger_ratios(calibration, signatures):
    return table_of(calibration, calibration.faces(signatures))[np.triu_indices(len(signatures), 1)]


@pytest.fixture(scope="module")
def with_cohort():
    """Fitted on one camera's people, as is its cohort."""
    cohort = fit_cohort(population(1000, 1300, 1, 0.2).signatures)
    return fit_calibration([population(0, 100, 4, 0.2)], np.random.default_rng(0), cohort)


def test_a_camera_that_the_cohort_lacks_gets_no_lower_bar(with_cohort):
    elsewhere = population(400, 200, 1, 0.2).signatures[:, ::-1]
    guarded, unguarded = (
        np.mean(stranger_ratios(calibration, elsewhere) > least_log_ratio(1))
        for calibration in (with_cohort, replace(with_cohort, usual_baseline=0))
    )
    assert guarded < 0.01 and unguarded > 0.5


@pytest.mark.parametrize("boldness", [0.5, 3])
def test_the_tail_sets_the_scale_whatever_the_regression_said(boldness):
    rng = np.random.default_rng(0)
    wide, narrow, unseen = (rng.normal(size=(900, 256)) for _ in range(3))
    wide[:, 100:] = unseen[:, 100:] = 0
    groups = [HeldOut(own[:400], np.arange(400)) for own in (narrow, wide)]
    fitted = fit_tails(Calibration(45 * boldness, 0.15, 0.94), groups)
    named = np.mean(stranger_ratios(fitted.among(ENROLLED), unseen) > least_log_ratio(ENROLLED))
    assert NAMED / 10 < ENROLLED * named < 2 * NAMED
    alone = np.mean(stranger_ratios(fitted, unseen) > least_log_ratio(1))
    assert alone < 2 * NAMED / CAMERA_MARGIN


def test_evidence_fades_as_a_face_gets_poorer():
    calibration, signatures = replace(CALIBRATION, gain=15, bias=-6), shots([1], 2)[0]
    pairs = (calibration.faces(signatures, [quality, 1]) for quality in (0.8, 0.6, 0.45, 0.36, 0.3))
    ratios = [calibration.log_ratios(faces[:1], faces[1:]).item() for faces in pairs]
    assert ratios == sorted(ratios, reverse=True)
    assert ratios[1] > least_log_ratio(100) and 0 == ratios[4] < ratios[3] < least_log_ratio(1)


@pytest.mark.parametrize("least", [-2, 1, 5])
def test_likely_pairs_are_all_those_over_the_bar(with_cohort, monkeypatch, least):
    monkeypatch.setattr(ratio, "TILE_ROWS", 16)
    monkeypatch.setattr(ratio, "TILE_VALUES", 400)
    calibration = replace(with_cohort, gain=20, bias=-3)
    qualities = np.random.default_rng(0).uniform(0.2, 1, 60)
    faces = calibration.faces(population(0, 20, 3, 0.2).signatures, qualities)
    table = table_of(calibration, faces)
    is_over = (table > least) & (np.outer(faces.supports, faces.supports) > 0)
    firsts, seconds, ratios = calibration.likely_pairs(faces, faces, least)
    np.testing.assert_array_equal([firsts, seconds], np.nonzero(is_over))
    np.testing.assert_allclose(ratios, table[is_over], atol=1e-3)
    cosines = np.vecdot(faces.directions[firsts], faces.directions[seconds])
    assert (cosines > calibration.least_cosines_with_any(faces, least)[firsts]).all()


@pytest.mark.parametrize(
    ("likelihoods", "sizes", "alpha", "expected"),
    [([], [], 1, None), ([3, 2], [1, 1], 1, 0), ([3, 2], [1, 2], 1, 1), ([3, 2], [1, 2], 5, None)],
)
def test_local_map_weighs_likelihood_by_size(likelihoods, sizes, alpha, expected):
    assert local_map(np.log(likelihoods), np.array(sizes), 0.0, alpha) == expected


def test_the_caution_is_a_floor_under_the_bar():
    cautious = replace(CALIBRATION, caution=3)
    bars = [least_log_ratio(count) + cautious.among(count).caution for count in (1, 10, 100, 5000)]
    assert bars == pytest.approx([least_log_ratio(1) + 3] * 3 + [least_log_ratio(5000)])
