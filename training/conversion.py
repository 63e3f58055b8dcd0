"""Between the PyTorch networks and the engine's graphs."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fusiform import nn as engine
from training.networks import Convolution, Dense, Residual
from training.optimisation import Training

SAMPLES = 400
CLIPPED = 4e-6
"""The share of values that may fall outside their range, so that the rest get finer steps."""


def bundle(training: Training, path: Path) -> None:
    """Write the networks in 8 bits."""
    samples = _samples(training)
    engine.save(
        path, {name: quantised(getattr(training, name), own) for name, own in samples.items()}
    )


def resume(training: Training, path: Path) -> None:
    """Start from the networks that `bundle` wrote."""
    bundled = engine.load(path)
    for name, samples in _samples(training).items():
        restore(getattr(training, name), bundled[name], samples)


@torch.no_grad()
def _samples(training: Training) -> dict[str, Tensor]:
    """The pictures that each network meets in training."""
    seen: dict[str, list[Tensor]] = {name: [] for name in training.networks}
    with ExitStack() as hooks, torch.compiler.set_stance("force_eager"):
        for name, own in seen.items():
            hook = getattr(training, name).register_forward_pre_hook(
                lambda _, inputs, own=own: own.extend(*inputs)
            )
            hooks.enter_context(hook)
        while min(map(len, seen.values())) < SAMPLES:
            training.eval().losses(1)
    training.train()
    return {name: torch.stack(own) for name, own in seen.items()}


def quantised(network: nn.Module, samples: Tensor) -> engine.QuantisedGraph:
    """The network in 8 bits, with the ranges that it takes on pictures from 0 to 1."""
    graph = engine.Graph()
    for layer in _layers(network, graph):
        graph.add(layer)
    pictures = (255 * samples).round().byte().permute(0, 2, 3, 1).cpu().numpy()
    return engine.quantise(graph, engine.measure_ranges(graph, pictures, clipped=CLIPPED))


@torch.no_grad()
def restore(network: nn.Module, bundled: engine.QuantisedGraph, samples: Tensor) -> None:
    """Give a network the bundled weights, so that its training can go on.

    Batch normalisation was folded away. Each is set again to what it meets on the samples.
    """
    layers, hooks = iter(engine.dequantise(bundled).layers), []
    for module in network.modules():
        if isinstance(module, Convolution | Dense):
            layer = next(layers)
            weights, bias = torch.tensor(layer.weights), torch.tensor(layer.bias)
            rows = weights.permute(0, 2, 3, 1).flatten(1)
            lengths = rows.norm(dim=1).clamp(min=1e-8)
            module.weights.copy_(rows / lengths[:, None])

            def settle(norm: nn.Module, inputs: tuple[Tensor], lengths=lengths, bias=bias) -> None:
                variance, mean = torch.var_mean(inputs[0].transpose(0, 1).flatten(1), 1)
                norm.running_mean.copy_(mean)
                norm.running_var.copy_(variance)
                norm.weight.copy_(lengths * (variance + norm.eps).sqrt())
                norm.bias.copy_(lengths * mean + bias)

            hooks.append(module.norm.register_forward_pre_hook(settle))
        elif isinstance(module, nn.Linear):
            layer = next(layers)
            module.weight.copy_(torch.tensor(layer.weights).flatten(1))
            module.bias.copy_(torch.tensor(layer.bias))
    network.eval()(samples)
    network.train()
    for hook in hooks:
        hook.remove()


def _layers(
    module: nn.Module, graph: engine.Graph, shortcut: int | None = None
) -> Iterator[engine.Layer]:
    """In the order in which they were declared, which is the order in which they run."""
    if isinstance(module, Residual):
        start = len(graph.layers)
        yield from _layers(module.inner, graph)
        yield from _layers(module.last, graph, start)
    elif isinstance(module, Convolution | Dense):
        weights = _array(
            module.weights.unflatten(1, (module.size, module.size, -1)).permute(0, 3, 1, 2)
        )
        bias = np.zeros(len(weights), np.float32)
        if isinstance(module, Dense):
            layer = engine.Dense(weights, bias, activation="relu" if module.is_hidden else None)
        else:
            shape = {"stride": module.stride, "padding": module.padding}
            layer = engine.Convolution(weights, bias, activation="relu", residual=shortcut, **shape)
        norm = module.norm
        statistics = norm.weight, norm.bias, norm.running_mean, norm.running_var
        yield layer.with_batch_norm(*map(_array, statistics), norm.eps)
    elif isinstance(module, nn.Linear):
        kind = engine.Dense if graph.gives_vector else engine.Convolution
        yield kind(_array(module.weight)[:, :, None, None], _array(module.bias))
    else:
        for child in module.children():
            yield from _layers(child, graph)


def _array(tensor: Tensor) -> NDArray[np.float32]:
    return tensor.detach().float().cpu().numpy()
