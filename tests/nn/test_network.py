import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from fusiform import nn
from fusiform.nn import instruction_sets, network, schedule
from fusiform.nn.packing import stays_float

FORMS = instruction_sets.available()


def reference(quantised, picture):
    """The network in float64, with each tensor rounded to its grid."""
    graph = nn.dequantise(quantised)
    tensors = [(picture.astype(float) - graph.mean) / graph.deviation]
    for tensor, layer in enumerate(graph.layers, 1):
        padded = np.pad(tensors[layer.source], [(layer.padding,) * 2] * 2 + [(0, 0)])
        if layer.source == 0:
            # The picture is padded with the whole level that is nearest to its mean.
            beyond = np.pad(np.zeros(picture.shape[:2]), layer.padding, constant_values=1) > 0
            padded[beyond] = (np.rint(graph.mean) - graph.mean) / graph.deviation
        windows = sliding_window_view(padded, layer.window, (0, 1))
        windows = windows[:: layer.stride, :: layer.stride]
        if isinstance(layer, nn.Convolution):
            values = np.tensordot(windows, layer.weights, [(2, 3, 4), (1, 2, 3)]) + layer.bias
        elif isinstance(layer, nn.Depthwise):
            values = (windows * layer.weights[:, 0]).sum((3, 4)) + layer.bias
        else:
            values = (np.max if isinstance(layer, nn.MaxPool) else np.mean)(windows, (3, 4))
        if layer.residual:
            values = values + tensors[layer.residual]
        values = np.where(values < 0, values * layer.slopes, values)
        if not stays_float(graph, tensor):
            step, zero = quantised.grids[tensor]
            values = (np.clip(np.rint(values / step) + zero, 0, 255) - zero) * step
        tensors.append(values)
    return tensors[-1].ravel() if graph.gives_vector else tensors[-1]


def assert_close(actual, expected, share):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=share * abs(expected).max() + 1e-5)


@settings(max_examples=150)
@given(
    st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 30), st.integers(1, 6), st.booleans()
)
def test_every_form_gives_what_numpy_does(examples, seed, height, width, depth, row_by_row):
    example, size = examples(seed), (height, width)
    quantised = example.quantised(example.graph(size, depth), size)
    picture = example.pictures(*size)
    with pytest.MonkeyPatch.context() as patch:
        if row_by_row:
            patch.setattr(schedule, "BAND_BYTES", 1)
            patch.setattr(schedule, "BAND_PIXELS", 1)
        first, *others = (nn.Network(quantised, form)(picture) for form in FORMS)
    # A value halfway between two levels may be rounded either way.
    assert_close(first, reference(quantised, picture), 0.01 if depth > 1 else 1e-5)
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_products_do_not_saturate(form, sign):
    graph = nn.Graph(0, 255)
    graph.add(nn.Convolution(np.full((8, 3, 3, 3), sign / 27), np.zeros(8), padding=1))
    graph.add(nn.Convolution(np.full((2, 8, 3, 3), 1 / 72), np.zeros(2)))
    white = np.full((9, 9, 3), 255, np.uint8)
    quantised = nn.quantise(graph, nn.measure_ranges(graph, [white]))
    assert_close(nn.Network(quantised, form)(white), reference(quantised, white), 0.002)


@pytest.mark.parametrize("size", [(24, 24), (10, 700), (700, 10), (333, 517)])
def test_any_size_is_close_to_the_float_network(examples, size):
    example = examples(0)
    graph, picture = example.residual_network(), example.pictures(*size)
    quantised, exact = example.quantised(graph, (200, 200)), nn.evaluate(graph, picture)[-1]
    output = nn.Network(quantised)(picture)
    assert np.std(output - exact) < 0.03 * np.std(exact)
    assert_close(output, reference(quantised, picture), 0.01)


def test_batches_views_and_threads_change_nothing(examples):
    example = examples(1)
    run = nn.Network(example.quantised(example.residual_network()))
    pictures = example.pictures(40, 90, 120)[:, ::-1, :, ::-1]
    singly = [run(picture.copy()) for picture in pictures]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(run, pictures)), singly)
    assert np.array_equal(run(pictures), singly)
    assert run(pictures[:0]).shape == (0, 11, 15, 6)


def test_memory_grows_neither_with_height_nor_with_the_sizes_seen(examples, monkeypatch):
    monkeypatch.setattr(network, "SIZES_KEPT", 2)
    example = examples(2)
    run = nn.Network(example.quantised(example.residual_network()))
    picture = np.zeros((3000, 1000, 3), np.uint8)
    tracemalloc.start()
    for height in range(2990, 3000):
        run(picture[:height])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < picture.nbytes


def test_pictures_that_do_not_fit_are_refused(examples):
    example, graph = examples(3), nn.Graph()
    graph.add(example.weighted(nn.Dense, 5, 3, 4, 4))
    run = nn.Network(example.quantised(graph, (4, 4)))
    assert run(example.pictures(2, 4, 4)).shape == (2, 5)
    for picture in np.zeros((4, 4, 3)), np.zeros((4, 4), np.uint8), np.zeros((4, 4, 4), np.uint8):
        with pytest.raises(ValueError, match="uint8 RGB"):
            run(picture)
    for size in (0, 4), (3, 4), (5, 5):
        with pytest.raises(ValueError, match="does not fit layer 1"):
            run(example.pictures(*size))
