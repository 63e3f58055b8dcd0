"""Regrouping, on generated signatures."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from stand_ins import DIMENSIONS, LIKENESS, shots

from fusiform.arrays import unit
from fusiform.memory import crowding, regrouping
from fusiform.memory.gate import Gate


def regrouped(signatures, cannot_link=None):
    gate = Gate(replace(LIKENESS, same_median=0.4))
    return regrouping.regroup(signatures, gate, cannot_link or [set() for _ in signatures])


@given(st.integers(0, 100))
def test_regrouping_does_not_depend_on_order(seed):
    signatures, labels = shots(range(20), 6, likeness=0.4)
    order = np.random.default_rng(seed).permutation(len(labels))
    groups = regrouped(signatures)
    assert adjusted_rand_score(groups, labels) > 0.8
    assert adjusted_rand_score(groups[order], regrouped(signatures[order])) == 1


@pytest.mark.parametrize("cohort", [4000, 200])
def test_a_crowd_of_lookalikes_is_kept_apart(monkeypatch, cohort):
    monkeypatch.setattr(regrouping, "COHORT_FACES", cohort)
    others, labels = shots(range(120), 2, likeness=0.45)
    alike, more = shots(range(120, 160), 2, likeness=0.45, camera=0.11)
    signatures, labels = np.vstack([others, alike]), np.r_[labels, more]
    assert adjusted_rand_score(regrouped(signatures), labels) > 0.95
    monkeypatch.setattr(crowding, "WEIGHT", 0)
    assert adjusted_rand_score(regrouped(signatures), labels) < 0.85


def test_a_much_photographed_person_is_no_crowd():
    others, often = shots(range(60), 2, likeness=0.45)[0], shots([60], 200, likeness=0.45)[0]
    assert len(set(regrouped(np.vstack([often, others]))[:200])) == 1


def test_regrouping_joins_bursts_across_tiles(monkeypatch):
    monkeypatch.setattr(regrouping, "TILE", 16)
    rng = np.random.default_rng(0)
    stills, labels = shots(range(3), 3)
    bursts = unit(np.repeat(stills, 25, axis=0) + rng.normal(0, 0.005, (225, DIMENSIONS)))
    assert adjusted_rand_score(regrouped(bursts), np.repeat(labels, 25)) == 1


def test_faces_that_cannot_be_linked_stay_apart():
    groups = regrouped(shots([1], 30)[0], [{"photo"} if n % 10 == 0 else set() for n in range(30)])
    assert len(set(groups[::10])) == 3


def test_labels_follow_the_majority():
    assert regrouping.inherit_labels(np.array([0, 0, 5, 5, 5, 9]), [7, 3, 7, 7, None, None]) == {
        5: 7,
        0: 3,
    }
