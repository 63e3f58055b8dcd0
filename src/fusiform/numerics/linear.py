"""Affine maps: the form that nearly everything learned takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fusiform.arrays import Floats, Ints
from fusiform.jit import kernel


@dataclass(frozen=True)
class Linear:
    """Called on rows of features, it gives `features @ weights + offsets`."""

    weights: Floats
    """Shape (inputs, outputs)."""
    offsets: Floats

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weights + self.offsets


@dataclass(frozen=True)
class CompactLinear:
    """A large map in a byte per weight: a quarter of the file and of the memory traffic."""

    steps: Ints
    """Shape (outputs, inputs), int8."""
    step_sizes: Floats
    offsets: Floats

    @classmethod
    def rounded(cls, exact: Linear, centre: Floats) -> Self:
        """Return the `exact` map rounded, so that the input `centre` keeps its image."""
        step_sizes = (abs(exact.weights).max(axis=0) / 127 + 1e-20).astype(np.float32)
        steps = np.ascontiguousarray(np.rint(exact.weights / step_sizes).T, np.int8)
        offsets = exact(centre) - (steps @ centre) * step_sizes
        return cls(steps, step_sizes, offsets.astype(np.float32))

    def __call__(self, features: Floats) -> Floats:
        # Widening the weights for BLAS pays off only over many rows.
        if len(features) > 256:
            products = features @ self.steps.T.astype(np.float32)
        else:
            products = _products(np.ascontiguousarray(features, np.float32), self.steps)
        return products * self.step_sizes + self.offsets


@kernel
def _products(features: Floats, steps: Ints) -> Floats:
    """`features @ steps.T` in 16-bit integers, which a processor multiplies twice as fast."""
    rounded, scales = np.empty(features.shape, np.int16), np.empty(len(features), np.float32)
    for row in range(len(features)):
        inputs, total, energy = features[row], np.float32(1e-20), np.float32(1e-30)
        for at in range(len(inputs)):
            total += abs(inputs[at])
            energy += inputs[at] * inputs[at]
        # As fine as it can be with no input past 2**15 and no sum past 2**31.
        scale = scales[row] = np.float32(min(32_000 / np.sqrt(energy), 2**30 / (127 * total)))
        for at in range(len(inputs)):
            rounded[row, at] = np.int32(np.rint(inputs[at] * scale))
    products = np.empty((len(features), len(steps)), np.float32)
    # Four outputs at a time share each input's load, and keep more reads from memory in flight.
    last = len(steps) - 1
    for output in range(0, len(steps), 4):
        outputs = output, min(output + 1, last), min(output + 2, last), min(output + 3, last)
        s, t, u, v = steps[outputs[0]], steps[outputs[1]], steps[outputs[2]], steps[outputs[3]]
        for row in range(len(features)):
            levels = rounded[row]
            a = b = c = d = np.int32(0)
            for at in range(len(levels)):
                level = np.int32(levels[at])
                a, b = np.int32(a + level * np.int32(s[at])), np.int32(b + level * np.int32(t[at]))
                c, d = np.int32(c + level * np.int32(u[at])), np.int32(d + level * np.int32(v[at]))
            for index, product in enumerate((a, b, c, d)):
                products[row, outputs[index]] = product / scales[row]
    return products
