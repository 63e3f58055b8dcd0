import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter

from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus import vote
from fusiform.hierarchy.features.harmonics import harmonics


@given(st.integers(16, 220), st.integers(12, 220), st.integers(0, 99))
def test_peaks_are_the_local_maxima_of_plain_dot_products(height, width, seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(256, size=(height, width), dtype=np.uint8)
    templates, background = rng.standard_normal((3, 8, 7, 5), np.float32), rng.random(5, np.float32)
    voter = vote.Voter(templates, background, "harmonics", least=0.0, sieve=None)
    ((alignments, votes, cells),) = voter.windows(Pyramid(image), vote.WINDOW.pixels_per_face)

    padded = np.pad(harmonics(image) - background, [(2, 2), (2, 2), (0, 0)])
    windows = sliding_window_view(padded, (8, 7), axis=(0, 1))
    plain = np.einsum("yxcij,tijc->yxt", windows, templates)
    best = plain.max(axis=2)
    rows, columns = np.nonzero((best > 0) & (best == maximum_filter(best, 3, mode="nearest")))
    np.testing.assert_allclose(votes, best[rows, columns], atol=1e-3)
    np.testing.assert_allclose(alignments[:, 0], 4 * (columns + 1.5 + 1j * (rows + 2)))
    np.testing.assert_allclose(
        np.angle(alignments[:, 1]), vote.TILTS[plain[rows, columns].argmax(1)]
    )
    np.testing.assert_allclose(cells, windows[rows, columns].reshape(cells.shape), atol=1e-6)
