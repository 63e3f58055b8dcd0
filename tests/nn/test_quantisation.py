import numpy as np
import pytest

from fusiform import nn
from fusiform.errors import ModelError


@pytest.mark.parametrize(
    ("layer", "fault"),
    [
        (nn.Sum(source=2), "no earlier layer"),
        (nn.MaxPool(2, source=0), "reads the picture"),
        (nn.MaxPool(0), "impossible"),
        (nn.Sum(activation="tanh"), "unknown activation"),
        (nn.Sum(activation=np.ones(3)), "needs 4 slopes"),
        (nn.Convolution(np.ones((2, 5, 1, 1)), np.ones(2)), "needs weights"),
        (nn.Convolution(np.ones((2, 4, 1, 1)), np.ones(3)), "needs a bias"),
        (nn.Convolution(np.ones((2, 4, 1, 1)), np.ones(2), residual=1), "its residual 4"),
    ],
)
def test_a_layer_must_fit_what_it_reads(layer, fault):
    graph = nn.Graph()
    graph.add(nn.Convolution(np.ones((4, 3, 1, 1)), np.ones(4)))
    with pytest.raises(nn.UnsupportedGraphError, match=fault):
        graph.add(layer)


def test_what_cannot_be_quantised_is_refused(examples):
    example = examples(0)
    graph = example.residual_network()
    ranges = nn.measure_ranges(graph, example.pictures(1, 32, 32))
    with pytest.raises(ValueError, match="at least one picture"):
        nn.measure_ranges(graph, [])
    with pytest.raises(ValueError, match="another network"):
        nn.quantise(graph, ranges[:, 1:])
    with pytest.raises(nn.UnsupportedGraphError, match="not finite"):
        nn.quantise(graph, ranges * np.nan)
    graph.mean = -50
    with pytest.raises(nn.UnsupportedGraphError, match="no pixel can have"):
        nn.quantise(graph, ranges)


def test_a_rare_value_can_be_left_out_of_a_range():
    graph = nn.Graph(0, 1)
    pictures = np.full((10, 10, 10, 3), 100, np.uint8)
    pictures[0, 0, 0], pictures[1, 0, 0] = 0, 255
    assert nn.measure_ranges(graph, pictures)[::2, 0].tolist() == [0, 255]
    assert nn.measure_ranges(graph, pictures, clipped=0.002)[::2, 0].tolist() == [100, 100]


def test_dequantised_weights_are_near_the_originals(examples):
    example = examples(1)
    graph = example.residual_network()
    for layer, back in zip(
        graph.layers, nn.dequantise(example.quantised(graph)).layers, strict=True
    ):
        if isinstance(layer, nn.Convolution):
            assert np.std(back.weights - layer.weights) < 0.02 * np.std(layer.weights)


def test_saved_networks_give_the_same_answers(examples, tmp_path):
    example, size = examples(2), (24, 24)
    graphs = [example.residual_network(), *(example.graph(size, 6) for _ in range(11))]
    networks = {str(name): example.quantised(graph, size) for name, graph in enumerate(graphs)}
    nn.save(tmp_path / "networks", networks)
    loaded, picture = nn.load(tmp_path / "networks"), example.pictures(*size)
    for name, network in networks.items():
        assert np.array_equal(nn.Network(loaded[name])(picture), nn.Network(network)(picture))


def test_a_file_that_holds_no_networks_is_refused(examples, tmp_path):
    example, path = examples(3), tmp_path / "networks"
    with pytest.raises(ModelError, match="cannot be read"):
        nn.load(path)
    nn.save(path, {"only": example.quantised(example.residual_network())})
    for content in b"", b"junk" * 99, path.read_bytes()[:-10]:
        path.write_bytes(content)
        with pytest.raises(ModelError, match="holds no quantised networks"):
            nn.load(path)
