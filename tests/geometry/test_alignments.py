import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusiform.geometry import alignments
from fusiform.geometry.pyramid import OUTSIDE, Pyramid
from fusiform.geometry.suppression import separate
from fusiform.hierarchy.consensus import vote


@given(st.lists(st.floats(-1, 1), min_size=4, max_size=4))
def test_moves_between_undoes_moved(move):
    start = np.array([40 + 70j, 30 - 8j])
    found = alignments.moves_between(start, alignments.moved(start, np.array(move)))
    np.testing.assert_allclose(found, move, atol=1e-9)


@given(st.floats(8, 80), st.floats(-3, 3))
def test_crops_sample_the_right_place_at_every_scale_and_tilt(width, tilt):
    ramp = Pyramid(np.tile(np.arange(256, dtype=np.uint8), (200, 1)))
    alignment, grid = np.array([128 + 100j, width * np.exp(1j * tilt)]), alignments.grid(8, 8, 8)
    expected = (alignment[0] + alignment[1] * grid).real - 0.5
    np.testing.assert_allclose(ramp.crops(alignment, grid, 8)[0], expected, atol=0.6)


def test_beyond_the_edge_is_missing_not_repeated():
    pyramid = Pyramid(np.full((20, 20), 200, np.uint8))
    crop = pyramid.crops(np.array([10j, 10]), alignments.grid(10, 10, 10), 10)[0]
    assert (crop[:, :5] == OUTSIDE).all()
    assert (crop[:, 5:] == 200).all()


def test_separate_keeps_neighbours_and_drops_parts_of_a_stronger_face():
    found = np.array([[100 + 100j, 100], [110 + 110j, 30], [200 + 100j, 100]])
    assert separate(found, np.array([2.0, 1, 3]), 0.5).tolist() == [2, 0]


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 3)])
def test_slivers_have_no_windows(shape):
    assert vote.face_widths(Pyramid(np.zeros(shape, np.uint8)), 48) == []
