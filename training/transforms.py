"""Batches of 3 x 3 affine matrices, and the random draws that make them."""

import math

import torch
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def chance(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def similarity(centre: Tensor, axis: Tensor) -> Tensor:
    """The matrices of `z -> centre + axis * z`, from complex tensors."""
    centre, axis = torch.broadcast_tensors(centre + 0j, axis + 0j)
    zero = torch.zeros_like(axis.real)
    rows = [axis.real, -axis.imag, centre.real, axis.imag, axis.real, centre.imag]
    return torch.stack([*rows, zero, zero, zero + 1], -1).unflatten(-1, (3, 3))


def stretch(across: Tensor, down: Tensor) -> Tensor:
    return torch.stack([across, down, torch.ones_like(down)], -1).diag_embed()


def inverse(matrices: Tensor) -> Tensor:
    return torch.linalg.inv_ex(matrices).inverse  # `inv` would wait for the device.


def apply(matrices: Tensor, points: Tensor) -> Tensor:
    """Move complex `points` (..., n) by `matrices` (..., 3, 3)."""
    columns = torch.complex(matrices[..., 0, :], matrices[..., 1, :])[..., None]
    return columns[..., 0, :] * points.real + columns[..., 1, :] * points.imag + columns[..., 2, :]


def jitter(shift: Tensor, spin: Tensor) -> Tensor:
    """Random similarities, with these deviations of the shift and of log scale and turn."""
    noise = math.sqrt(2) * torch.randn(2, len(shift), dtype=torch.complex64)
    return similarity(shift * noise[0], (spin * noise[1]).exp())


def pixel_grid(side: int, device: torch.device | None = None) -> tuple[Tensor, Tensor]:
    """The x and y of pixel centres, shaped to broadcast with (batch, channels, rows, columns).

    Compiled code must name the device, as it ignores the default one.
    """
    centres = torch.arange(side, device=device) + 0.5
    return centres.view(1, 1, 1, -1), centres.view(1, 1, -1, 1)


def apply_to_grid(matrices: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    m = matrices[..., None, None, None]
    return m[:, 0, 0] * x + m[:, 0, 1] * y + m[:, 0, 2], m[:, 1, 0] * x + m[:, 1, 1] * y + m[
        :, 1, 2
    ]


def warp(pictures: Tensor, to_source: Tensor, side: int) -> Tensor:
    x, y = apply_to_grid(to_source, *pixel_grid(side))
    grid = torch.stack([x[:, 0], y[:, 0]], -1) * (2 / pictures.shape[-1]) - 1
    return torch.nn.functional.grid_sample(
        pictures, grid, padding_mode="border", align_corners=False
    )


class Dice:
    """Hands out a picture's stored random numbers in turn, so that it can be drawn again."""

    COUNT = 48

    def __init__(self, numbers: Tensor) -> None:
        self._numbers, self._used = numbers[..., None, None], 0

    def uniform(self, low: float, high: float, count: int = 1) -> Tensor:
        self._used += count
        return low + (high - low) * self._numbers[:, self._used - count : self._used]

    def chance(self, probability: float) -> Tensor:
        """Never, for a picture whose numbers are all one."""
        return (self.uniform(0, 1) < probability).float()
