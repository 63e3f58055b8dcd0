"""The bundled networks in PyTorch. All take RGB from 0 to 1."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Convolution(nn.Module):
    """With batch normalisation and ReLU. The weights are a matrix, as Muon wants them."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.size, self.stride, self.padding = size, stride, min(size // 2, 1)
        self.weights = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, size * size * inputs)))
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        filters = self.weights.view(len(self.weights), self.size, self.size, -1).permute(0, 3, 1, 2)
        x = self.norm(functional.conv2d(x, filters, None, self.stride, self.padding))
        return (x if shortcut is None else x + shortcut).relu()


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.inner = nn.Sequential(Convolution(channels, channels))
        self.last = Convolution(channels, channels)
        nn.init.constant_(self.last.norm.weight, 0.2)

    def forward(self, x: Tensor) -> Tensor:
        return self.last(self.inner(x), x)


class Dense(nn.Module):
    """Over a whole feature map of `size` pixels a side, with batch normalisation."""

    def __init__(self, inputs: int, outputs: int, size: int, *, is_hidden: bool) -> None:
        super().__init__()
        self.size, self.is_hidden = size, is_hidden
        columns = size * size * inputs
        self.weights = nn.Parameter(torch.randn(outputs, columns) / (3 * columns) ** 0.5)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(functional.linear(x.permute(0, 2, 3, 1).flatten(1), self.weights).float())
        return x.relu() if self.is_hidden else x


def centred(pictures: Tensor) -> Tensor:
    return ((255 * pictures - 127.5) / 128).contiguous(memory_format=torch.channels_last)


class Proposer(nn.Module):
    """For each cell of 8 pixels: a logit, the face's offset, its log width, and its direction."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            Convolution(3, 32, 6, 4), Convolution(32, 32), Convolution(32, 64, 3, 2), Residual(64)
        )
        self.head = nn.Linear(64, 6)
        nn.init.constant_(self.head.bias[:1], -4)  # Most cells hold no face.

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.body(centred(pictures)).float()
        with torch.autocast(pictures.device.type, enabled=False):
            return self.head(features.permute(0, 2, 3, 1))


class Regressor(nn.Module):
    """So many numbers for a crop of 64 pixels: the finder's verifier, and the heads' recogniser."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            Convolution(3, 32, 4, 2),
            Convolution(32, 64, 3, 2),
            Convolution(64, 64),
            Convolution(64, 96, 3, 2),
            Residual(96),
            Residual(96),
            Convolution(96, 160, 3, 2),
            Residual(160),
            Dense(160, 224, 4, is_hidden=True),
        )
        self.head = nn.Linear(224, outputs)

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.body(centred(pictures))
        with torch.autocast(pictures.device.type, enabled=False):
            return self.head(features)


class Encoder(nn.Module):
    """For a crop of 112 pixels: the signature, and two feature maps on the way to it."""

    widths = (96, 384)
    """Of those maps."""

    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            Convolution(3, 48, 6, 4),
            Convolution(48, 48),
            Convolution(48, 96, 3, 2),
            Residual(96),
            Residual(96),
        )
        self.late = nn.Sequential(
            Convolution(96, 192, 3, 2), Residual(192), Residual(192), Convolution(192, 384, 1)
        )
        self.head = Dense(384, 128, 7, is_hidden=False)
        nn.init.constant_(self.head.norm.weight, 128**-0.5)

    def forward(self, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:
        early = self.early(centred(pictures))
        late = self.late(early)
        return self.head(late), [early, late]
