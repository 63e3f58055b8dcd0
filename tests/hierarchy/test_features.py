"""The compiled layer 1 against plain versions written from the definitions."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fusiform.hierarchy.features.harmonics import CONTRAST_FLOOR, harmonics
from fusiform.hierarchy.features.hog import hog
from fusiform.hierarchy.features.lbp import lbp

RING = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]


@st.composite
def images(draw):
    shape = draw(st.tuples(st.integers(8, 34), st.integers(8, 34)))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    image = rng.integers(draw(st.sampled_from([3, 256])), size=shape).astype(np.float32)
    image[: draw(st.sampled_from([0, 0, 5]))] = -1
    return image


def plain_hog(image, cell):
    rows, columns = np.array(image.shape) // cell
    histograms = np.zeros((rows, columns, 18))
    for y, x in product(range(1, image.shape[0] - 1), range(1, image.shape[1] - 1)):
        left, right, up, down = image[y, x - 1], image[y, x + 1], image[y - 1, x], image[y + 1, x]
        if min(left, right, up, down) < 0:
            continue
        angle = np.arctan2(down - up, right - left) / (2 * np.pi) * 18
        by_row = np.maximum(1 - abs((y + 0.5) / cell - 0.5 - np.arange(rows)), 0)
        by_column = np.maximum(1 - abs((x + 0.5) / cell - 0.5 - np.arange(columns)), 0)
        by_angle = np.maximum(1 - abs((angle - np.arange(18) + 9) % 18 - 9), 0)
        shares = np.einsum("i,j,k->ijk", by_row, by_column, by_angle)
        histograms += np.hypot(right - left, down - up) * shares
    unsigned = histograms[..., :9] + histograms[..., 9:]
    energy = np.pad((unsigned**2).sum(axis=2), 1, "edge")
    cells = np.zeros((rows, columns, 31))
    for row, column in np.ndindex(rows, columns):
        for block, (y, x) in enumerate(product((row, row + 1), (column, column + 1))):
            norm = np.sqrt(energy[y : y + 2, x : x + 2].sum() + 1)
            signed = np.minimum(histograms[row, column] / norm, 0.2)
            cells[row, column, :18] += signed / 2
            cells[row, column, 18:27] += np.minimum(unsigned[row, column] / norm, 0.2) / 2
            cells[row, column, 27 + block] = 0.2357 * signed.sum()
    return cells


def plain_harmonics(image):
    rows, columns = np.array(image.shape) // 4
    cells = np.zeros((rows, columns, 5))
    for y, x in product(range(1, image.shape[0] - 1), range(1, image.shape[1] - 1)):
        left, right, up, down = image[y, x - 1], image[y, x + 1], image[y - 1, x], image[y + 1, x]
        if min(left, right, up, down) < 0:
            continue
        angle = np.arctan2(down - up, right - left)
        terms = [1, np.cos(angle), np.sin(angle), np.cos(2 * angle), np.sin(2 * angle)]
        by_row = np.maximum(1 - abs((y + 0.5) / 4 - 0.5 - np.arange(rows)), 0)
        by_column = np.maximum(1 - abs((x + 0.5) / 4 - 0.5 - np.arange(columns)), 0)
        shares = np.einsum("i,j,k->ijk", by_row, by_column, terms) / 16
        cells += np.hypot(right - left, down - up) * shares
    return cells / np.hypot(cells[..., :1], CONTRAST_FLOOR)


def plain_lbp(image, cell):
    def transitions(code):
        return sum((code >> bit & 1) != (code >> (bit + 1) % 8 & 1) for bit in range(8))

    edges = [code for code in range(256) if transitions(code) == 2]
    rows, columns = np.array(image.shape) // cell
    counts = np.zeros((rows + 1, columns + 1, 58))
    for y, x in product(range(1, image.shape[0] - 1), range(1, image.shape[1] - 1)):
        code = sum(int(image[y + v, x + u] > image[y, x]) << bit for bit, (v, u) in enumerate(RING))
        bin = edges.index(code) if code in edges else 56 + (transitions(code) > 0)
        counts[y // cell, x // cell, bin] += image[y, x] >= 0
    counts = counts[:rows, :columns]
    return np.sqrt(counts / np.maximum(counts.sum(axis=2, keepdims=True), 1))


@given(images(), st.sampled_from([4, 5, 8]))
def test_hog_matches_its_definition(image, cell):
    np.testing.assert_allclose(hog(image, cell), plain_hog(image, cell), atol=2e-3)


@given(images(), st.sampled_from([4, 5, 8]))
def test_lbp_matches_its_definition(image, cell):
    np.testing.assert_allclose(lbp(image, cell), plain_lbp(image, cell), atol=1e-5)


@given(images())
def test_harmonics_match_their_definition(image):
    np.testing.assert_allclose(harmonics(image), plain_harmonics(image), atol=1e-4)
    whole = image.clip(0)
    np.testing.assert_allclose(harmonics(whole.astype(np.uint8)), harmonics(whole), atol=1e-6)


def test_hog_tells_a_ramp_from_its_negative_only_in_the_signed_channels():
    ramp = np.tile(np.arange(32, dtype=np.float32) * 8, (32, 1))
    rising, falling = hog(ramp, 8)[1, 1], hog(255 - ramp, 8)[1, 1]
    assert (rising[:18].argmax(), falling[:18].argmax()) == (0, 9)
    np.testing.assert_allclose(rising[18:], falling[18:], atol=1e-6)
