import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fusiform.geometry import arcface

POINTS = st.complex_numbers(max_magnitude=1000)


@given(centre=POINTS, axis=st.complex_numbers(min_magnitude=5, max_magnitude=500))
def test_an_average_faces_landmarks_give_back_its_alignment(centre, axis):
    alignments = np.array([[centre, axis]])
    landmarks = arcface.placed(arcface.TEMPLATE, alignments)
    assert np.allclose(arcface.align(landmarks), alignments, atol=1e-6)


def test_no_other_crop_has_a_profiles_landmarks_closer_to_the_template():
    profile = 90 * (0.3 * arcface.TEMPLATE.real + 1j * arcface.TEMPLATE.imag) + [0, 0, 15, 0, 0]
    best = arcface.align(profile)

    def error(alignment):
        return np.linalg.norm((profile - alignment[0]) / alignment[1] - arcface.TEMPLATE)

    nudges = np.random.default_rng(0).normal(size=(100, 4)).view(complex)
    assert error(best) < min(error(best + nudge) for nudge in nudges)
