from dataclasses import replace

import numpy as np
import pytest
from people import photo_of

from fusiform.encoders.hierarchy import bundled_hierarchy
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus import finder as finding

FINDER = bundled_hierarchy().model.lower.finder
PYRAMID = Pyramid.of_rgb(photo_of(1))


def judging(logit):
    """The bundled finder, with a judge who thinks the same of every peak that reaches it."""
    readout = replace(
        FINDER.judge.readout, weights=0 * FINDER.judge.readout.weights, offsets=np.array([logit])
    )
    return replace(FINDER, judge=replace(FINDER.judge, readout=readout))


@pytest.mark.parametrize("main_face", [False, True])
@pytest.mark.parametrize(
    ("logit", "opinion", "is_found"),
    [(-1, None, False), (-1, 3, True), (-4, 9, False), (1, None, True), (1, -3, False)],
)
def test_a_second_opinion_settles_close_calls(logit, opinion, is_found, main_face):
    ask = opinion and (lambda alignments: np.full(len(alignments), opinion))
    faces = judging(logit).find(PYRAMID, 48, main_face=main_face, second_opinion=ask)
    assert bool(faces) == is_found
    assert (faces.scores > 0.5).all()


def test_a_sure_face_needs_no_second_opinion():
    asked = FINDER.find(PYRAMID, 48, main_face=True, second_opinion=pytest.fail)
    np.testing.assert_array_equal(asked.alignments, FINDER.find(PYRAMID, 48).alignments)


def test_a_face_counts_however_much_wider_it_is_than_the_scale_that_found_it(monkeypatch):
    (face,) = FINDER.find(PYRAMID, 48).alignments
    monkeypatch.setattr(finding, "MOST_GROWTH", 0.1)
    np.testing.assert_allclose(FINDER.find(PYRAMID, 48).alignments, [face], atol=2)
