"""The gate and the groups' prior, on generated signatures."""

from dataclasses import replace

import numpy as np
import pytest
from stand_ins import LIKENESS, gallery_of, shots

from fusiform.memory.gate import Gate, collection_shift
from fusiform.numerics.crp import local_map


@pytest.mark.parametrize(
    ("known", "camera"), [(1, 0), (100, 0), (3000, 0), (1, 0.05), (10, 0.3), (100, 0.3)]
)
def test_strangers_stay_strangers_at_every_size_and_on_one_camera(known, camera):
    gallery, labels = shots(range(known), 3, camera=camera)
    gate = Gate(LIKENESS, collection_shift(LIKENESS, gallery[:300], labels[:300]))
    memory = gallery_of(gallery, labels)
    strangers = memory.matches(shots(range(5000, 6000), 1, camera=camera)[0], gate)
    assert np.mean([bool(matches) for matches in strangers]) <= 0.01
    friends = memory.matches(shots(range(min(known, 50)), 1, first=9, camera=camera)[0], gate)
    assert [[match.person for match in matches] for matches in friends] == [
        [n] for n in range(len(friends))
    ]


def test_photos_from_one_sitting_raise_the_bar_for_a_lone_person():
    gate = Gate(replace(LIKENESS, same_median=0.35))
    memory = gallery_of(*shots([0], 5, likeness=0.7, camera=0.15))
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
