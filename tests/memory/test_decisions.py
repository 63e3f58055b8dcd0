"""The gate, the groups' prior, regrouping and the classifier, on generated signatures."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score
from stand_ins import DIMENSIONS, Encoder, signature

from fusiform.arrays import unit
from fusiform.memory import classifier, crowding, regrouping
from fusiform.memory.centroids import Centroids
from fusiform.memory.gallery import Gallery
from fusiform.memory.gate import Gate, collection_shift
from fusiform.numerics.crp import local_map

LIKENESS = Encoder.calibration.likeness


def shots(people, count, first=0, **options):
    labels = np.repeat(people, count)
    rows = [
        signature(person, first + index % count, **options) for index, person in enumerate(labels)
    ]
    return np.array(rows), labels


def familiar(signatures, labels):
    totals = np.array([signatures[labels == person].sum(axis=0) for person in np.unique(labels)])
    people = Centroids(np.unique(labels).tolist(), np.bincount(labels).tolist(), totals)
    return Gallery(people, classifier.imprinted(totals))


@pytest.mark.parametrize(
    ("known", "camera"), [(1, 0), (100, 0), (3000, 0), (1, 0.05), (10, 0.3), (100, 0.3)]
)
def test_strangers_stay_strangers_at_every_size_and_on_one_camera(known, camera):
    gallery, labels = shots(range(known), 3, camera=camera)
    gate = Gate(LIKENESS, collection_shift(LIKENESS, gallery[:300], labels[:300]))
    memory = familiar(gallery, labels)
    strangers = memory.matches(shots(range(5000, 6000), 1, camera=camera)[0], gate)
    assert np.mean([bool(matches) for matches in strangers]) <= 0.01
    friends = memory.matches(shots(range(min(known, 50)), 1, first=9, camera=camera)[0], gate)
    assert [[match.person for match in matches] for matches in friends] == [
        [n] for n in range(len(friends))
    ]


def test_photos_from_one_sitting_raise_the_bar_for_a_lone_person():
    gate = Gate(replace(LIKENESS, same_median=0.35))
    memory = familiar(*shots([0], 5, likeness=0.7, camera=0.15))
    strangers = memory.matches(shots(range(1, 1001), 1, likeness=0.7, camera=0.15)[0], gate)
    assert np.mean([bool(matches) for matches in strangers]) <= 0.01
    assert all(memory.matches(shots([0], 9, first=5, likeness=0.7, camera=0.15)[0], gate))


def test_an_album_of_one_person_is_not_taken_for_a_camera():
    collection, _ = shots([1], 60)
    assert collection_shift(LIKENESS, collection, np.full(60, -1)) == 0
    crowd, _ = shots(range(60), 1, camera=0.09)
    assert collection_shift(LIKENESS, crowd, np.full(60, -1)) > 0.08


@pytest.mark.parametrize(
    ("likelihoods", "sizes", "alpha", "expected"),
    [([], [], 1, None), ([3, 2], [1, 1], 1, 0), ([3, 2], [1, 2], 1, 1), ([3, 2], [1, 2], 5, None)],
)
def test_local_map_weighs_likelihood_by_size(likelihoods, sizes, alpha, expected):
    assert local_map(np.log(likelihoods), np.array(sizes), 0.0, alpha) == expected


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


def test_rehearsal_learns_the_new_and_keeps_the_old():
    views, labels = shots(range(12), 5, likeness=0.2)
    start = classifier.imprinted(familiar(views, labels).people.totals)
    start[10:] = 0
    weights = classifier.consolidate(start, views, labels, np.random.default_rng(0))
    probes, truth = shots(range(12), 20, first=10, likeness=0.2)
    before, after = ((probes @ rows.T).argmax(axis=1) == truth for rows in (start, weights))
    assert after[truth < 10].mean() >= before[truth < 10].mean() - 0.01
    assert before[truth >= 10].mean() < 0.1
    assert after[truth >= 10].mean() > 0.8
