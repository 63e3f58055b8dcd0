"""Regrouping, on generated signatures."""

from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from stand_ins import CALIBRATION, DIMENSIONS, shots

from fusiform.arrays import unit
from fusiform.memory import neighbours, regrouping


def regrouped(signatures, **constraints):
    return regrouping.regroup(CALIBRATION.faces(signatures), CALIBRATION, **constraints)


faint_shots = cache(partial(shots, range(20), 6, likeness=0.4))


@given(st.integers(0, 100))
def test_regrouping_does_not_depend_on_order(seed):
    signatures, labels = faint_shots()
    order = np.random.default_rng(seed).permutation(len(labels))
    groups = regrouped(signatures)
    assert adjusted_rand_score(groups, labels) > 0.8
    assert adjusted_rand_score(groups[order], regrouped(signatures[order])) == 1


def test_an_inverted_file_finds_the_same_groups(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_PAIRS", 200_000)
    monkeypatch.setattr(neighbours, "FACES_PER_CELL", 50)
    signatures, labels = shots(range(100), 10)
    assert adjusted_rand_score(regrouped(signatures), labels) > 0.99


def test_a_much_photographed_person_is_no_crowd():
    others, often = shots(range(60), 2, likeness=0.45)[0], shots([60], 200, likeness=0.45)[0]
    assert len(set(regrouped(np.vstack([often, others]))[:200])) == 1


def test_regrouping_joins_bursts_across_tiles(monkeypatch):
    monkeypatch.setattr(neighbours, "TILE", 16)
    rng = np.random.default_rng(0)
    stills, labels = shots(range(3), 3)
    bursts = unit(np.repeat(stills, 25, axis=0) + rng.normal(0, 0.005, (225, DIMENSIONS)))
    assert adjusted_rand_score(regrouped(bursts), np.repeat(labels, 25)) == 1


def test_faces_that_cannot_be_linked_stay_apart():
    groups = regrouped(shots([1], 30)[0], apart=[(0, 10), (0, 20), (10, 20)])
    assert len(set(groups[::10])) == 3


@pytest.mark.parametrize(("likeness", "groups"), [(0.26, 2), (0.75, 1)])
def test_two_faces_of_a_photo_need_a_very_strong_match(likeness, groups):
    signatures = np.array([[1, 0], [likeness, np.sqrt(1 - likeness**2)]])
    assert len(set(regrouped(signatures))) == 1
    assert len(set(regrouped(signatures, photos=[7, 7]))) == groups


def test_labels_follow_the_majority():
    assert regrouping.inherit_labels(np.array([0, 0, 5, 5, 5, 9]), [7, 3, 7, 7, None, None]) == {
        5: 7,
        0: 3,
    }


def test_a_loose_group_does_not_snowball():
    """One camera makes the mean of a few strangers resemble all the rest."""
    faces = CALIBRATION.faces(shots(range(300), 1, camera=0.17)[0])
    as_in_sleep, unadapted = (
        np.bincount(regrouping.regroup(faces, calibration)).max()
        for calibration in (CALIBRATION.adapted_to_unnamed(faces), CALIBRATION)
    )
    assert as_in_sleep <= 10 and unadapted < len(faces) / 10


@pytest.mark.parametrize("people", [1, 2, 3])
def test_an_album_of_a_few_people_does_not_pass_for_one_camera(people):
    faces = CALIBRATION.faces(shots(range(people), 60, likeness=0.3)[0])
    assert CALIBRATION.adapted_to_unnamed(faces).threshold < CALIBRATION.threshold + 0.015
