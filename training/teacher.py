"""SFace in PyTorch. It supplies targets only."""

import torch
from torch import Tensor
from torch.nn import functional

from fusiform import nn as engine
from fusiform.io import downloads
from training.networks import centred

TAPS = (22, 26)
"""The convolutions whose outputs a pupil imitates: the last at 14 pixels, and the last at 7."""
CLEAR_LENGTH = 13.0
"""Of the raw output for a clear face. It is about 9 for a profile, and 4 for clutter."""


class Teacher:
    def __init__(self) -> None:
        self._type = torch.half if torch.get_default_device().type == "cuda" else torch.bfloat16
        *convolutions, dense = engine.from_onnx(downloads.SFACE.read()).layers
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
        x, maps = centred(pictures).to(self._type), []
        for index, (weights, bias, slopes, *shape, groups) in enumerate(self._convolutions):
            x = functional.conv2d(x, weights, bias, *shape, groups=groups)
            x = functional.prelu(x, slopes)
            if index in TAPS:
                maps.append(x)
        outputs = functional.linear(x.permute(0, 2, 3, 1).flatten(1), *self._dense)
        return outputs.float() / CLEAR_LENGTH, maps

    def _tensor(self, array: object) -> Tensor:
        return torch.tensor(array, dtype=self._type)
