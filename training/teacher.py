"""SFace in PyTorch. It supplies targets only."""

import torch
from torch import Tensor
from torch.nn import functional

from fusiform import nn as engine
from fusiform.io import downloads
from training.conversion import as_bytes, in_eight_bits
from training.networks import centred

TAPS = (22, 26)
"""The convolutions whose outputs a pupil imitates: the last at 14 pixels, and the last at 7."""
CLEAR_LENGTH = 13.0
"""Of the raw output for a clear face. It is about 9 for a profile, and 4 for clutter."""


class Teacher:
    """Given `samples` and no GPU, it runs as far as the first tap on the engine, which is quicker.

    The samples set the 8-bit ranges.
    """

    def __init__(self, samples: Tensor | None = None) -> None:
        has_gpu = torch.get_default_device().type == "cuda"
        self._type = torch.half if has_gpu else torch.bfloat16
        graph = engine.from_onnx(downloads.SFACE.read())
        *convolutions, dense = graph.layers
        self._trunk = None
        if samples is not None and not has_gpu:
            trunk = graph.with_layers(convolutions[: TAPS[0] + 1])
            self._trunk = engine.Network(in_eight_bits(trunk, samples))
        self._convolutions = [
            (
                self._tensor(layer.weights).contiguous(memory_format=torch.channels_last),
                self._tensor(layer.bias),
                self._tensor(layer.slopes),
                layer.stride,
                layer.padding,
                len(layer.weights) if isinstance(layer, engine.Depthwise) else 1,
            )
            for layer in convolutions
        ]
        self._dense = (
            self._tensor(dense.weights).permute(0, 2, 3, 1).flatten(1),
            self._tensor(dense.bias),
        )

    @torch.no_grad()
    def __call__(self, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The outputs, about one long for a clear face, and the feature maps at `TAPS`."""
        if self._trunk is None:
            x, maps, start = centred(pictures).to(self._type), [], 0
        else:
            x = torch.as_tensor(self._trunk(as_bytes(pictures))).to(self._type).permute(0, 3, 1, 2)
            maps, start = [x], TAPS[0] + 1
        for index in range(start, len(self._convolutions)):
            weights, bias, slopes, stride, padding, groups = self._convolutions[index]
            x = functional.conv2d(x, weights, bias, stride, padding, groups=groups)
            x = functional.prelu(x, slopes)
            if index in TAPS:
                maps.append(x)
        outputs = functional.linear(x.permute(0, 2, 3, 1).flatten(1), *self._dense)
        return outputs.float() / CLEAR_LENGTH, maps

    def _tensor(self, array: object) -> Tensor:
        return torch.tensor(array, dtype=self._type)
