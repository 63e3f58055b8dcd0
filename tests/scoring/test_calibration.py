"""The likelihood ratio and its fitting, on generated signatures."""

from dataclasses import replace

import numpy as np
import pytest
from stand_ins import CALIBRATION, shots

from fusiform.numerics.crp import local_map
from fusiform.scoring.fitting import HeldOut, fit_calibration, fit_cohort
from fusiform.scoring.prior import least_log_ratio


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


def test_likely_pairs_are_all_those_over_the_bar():
    calibration = replace(CALIBRATION, gain=20, bias=-3)
    qualities = np.random.default_rng(0).uniform(0.2, 1, 60)
    faces = calibration.faces(shots(range(20), 3, likeness=0.2)[0], qualities)
    table = np.array([calibration.log_ratios(faces[at : at + 1], faces) for at in range(60)])
    firsts, seconds, ratios = calibration.likely_pairs(faces, faces, 1)
    np.testing.assert_array_equal([firsts, seconds], np.nonzero(table > 1))
    np.testing.assert_allclose(ratios, table[table > 1], atol=1e-3)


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
