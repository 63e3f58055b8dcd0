from dataclasses import replace

import numpy as np
import pytest

from fusiform.geometry.detections import Detections
from fusiform.geometry.listing import listed

ALIGNMENTS = np.array([[50 + 50j, 40], [200 + 100j, 60j], [205 + 100j, 60]])
FACES = Detections.estimated(ALIGNMENTS, np.array([0.99, 0.8, 0.7]))


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        (-1, [0.7]),
        (slice(2), [0.99, 0.8]),
        (np.array([2, 0]), [0.7, 0.99]),
        (FACES.scores > 1, []),
    ],
)
def test_any_index_gives_detections(rows, scores):
    assert FACES[rows].scores.tolist() == scores
    assert FACES[rows].alignments.shape == (len(scores), 2)


def test_detections_come_apart_join_and_scale():
    joined = Detections.concatenate(list(FACES)).scaled(2)
    assert joined.widths.tolist() == [80, 120, 120]
    assert joined.scores.tolist() == FACES.scores.tolist()
    assert np.allclose(joined.landmarks, 2 * FACES.landmarks)


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("alignments", ALIGNMENTS[0], "shape"),
        ("alignments", ALIGNMENTS.real, "complex"),
        ("alignments", ALIGNMENTS * np.nan, "finite"),
        ("landmarks", FACES.landmarks[:, :4], "shape"),
        ("scores", np.ones(2), "shape"),
        ("scores", np.full(3, 1.5), "from 0 to 1"),
        ("scores", np.full(3, np.nan), "from 0 to 1"),
        ("qualities", np.full(3, -0.1), "from 0 to 1"),
    ],
)
def test_malformed_detections_are_refused(field, value, reason):
    with pytest.raises(ValueError, match=f"{field} .*{reason}"):
        replace(FACES, **{field: value})


def test_a_small_face_in_front_of_a_large_one_is_another_face():
    nested = np.array([[200 + 100j, 150], [240 + 140j, 50], [205 + 95j, 110]])
    candidates = Detections.estimated(nested, np.array([0.9, 0.99, 0.8]))
    faces = candidates[listed(candidates, 400, 200, 20)]
    assert faces.widths.tolist() == [150, 50]


@pytest.mark.parametrize(("min_face", "scores"), [(45, [0.8, 0.99]), (50, [0.8]), (99, [])])
def test_each_face_is_listed_once_and_the_large_central_one_first(min_face, scores):
    assert FACES[listed(FACES, 400, 200, min_face)].scores.tolist() == scores
