"""Random graphs, and what they should give in 8 bits."""

from dataclasses import replace

import numpy as np
import pytest

from fusiform import nn


class Examples:
    """Layers, graphs and pictures, all drawn from one seed."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pictures(self, *shape):
        return self.rng.integers(0, 256, (*shape, 3), np.uint8)

    def weighted(self, kind, *shape, **options):
        weights = self.rng.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(np.float32)
        return kind(weights, self.rng.normal(0, 0.2, shape[0]).astype(np.float32), **options)

    def graph(self, size, depth, mean=120):
        """Layers of any kind that fit that size, each reading any of the latest tensors."""
        graph = nn.Graph(mean, self.rng.uniform(50, 70, 3))
        for _ in range(depth):
            graph.add(self._layer(graph, graph.sizes(size)))
        return graph

    def residual_network(self):
        graph = nn.Graph()
        graph.add(self.weighted(nn.Convolution, 20, 3, 6, 6, stride=4, padding=1))
        graph.add(self.weighted(nn.Depthwise, 20, 1, 3, 3, padding=1, activation="relu"))
        start = graph.add(nn.MaxPool(2, stride=2))
        graph.add(self.weighted(nn.Convolution, 40, 20, 3, 3, padding=1, activation="relu"))
        slopes = np.linspace(-0.5, 1, 20)
        graph.add(self.weighted(nn.Convolution, 20, 40, 1, 1, residual=start, activation=slopes))
        graph.add(nn.AveragePool(3, padding=1))
        graph.add(self.weighted(nn.Convolution, 6, 20, 1, 1))
        return graph

    def quantised(self, graph, size=(64, 64)):
        return nn.quantise(graph, nn.measure_ranges(graph, self.pictures(8, *size)))

    def _layer(self, graph, sizes):
        draw, latest = self.rng.integers, len(graph.layers)
        source = int(latest - draw(2)) if latest > 1 else latest
        inputs, padding = graph.channels[source], int(draw(3))
        outputs = int(self.rng.choice([inputs, draw(1, 70)]))
        window = [int(draw(1, min(5, side + 2 * padding) + 1)) for side in sizes[source]]
        if draw(2):
            window = [2 * padding + 1] * 2
        options = {"source": source, "stride": int(draw(1, 4)) if draw(2) else 1}
        options["padding"] = padding
        match draw(8) if source else draw(4):
            case 0:
                layer = self.weighted(nn.Dense, outputs, inputs, *sizes[source], source=source)
            case 1 | 2 | 3:
                layer = self.weighted(nn.Convolution, outputs, inputs, *window, **options)
            case 4 | 5:
                layer = self.weighted(nn.Depthwise, inputs, 1, *window, **options)
            case 6:
                layer = (nn.MaxPool, nn.AveragePool)[draw(2)](min(window), **options)
            case _:
                layer = nn.Sum(source=source)
        grown = graph.with_layers([*graph.layers, layer])
        *shapes, shape = zip(grown.channels, grown.sizes(sizes[0]), strict=True)
        alike = [tensor for tensor, other in enumerate(shapes) if tensor and other == shape]
        activation = (None, "relu", self.rng.uniform(-0.5, 1, shape[0]))[draw(3)]
        return replace(layer, residual=alike[0] if alike else None, activation=activation)


@pytest.fixture(scope="session")
def examples():
    return Examples
