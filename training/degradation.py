"""What light, lenses, age and compression do to a photo."""

import math

import torch
from torch import Tensor

from training.transforms import Dice, pixel_grid

MOST_BLUR = 0.07
"""A Gaussian's deviation, in face widths."""
DARKEST = 0.045


def degrade(pictures: Tensor, face_pixels: float) -> Tensor:
    """Pictures from 0 to 1, square with a side that 8 divides, whose faces are about so wide."""
    # Compiled code draws random numbers ten times more slowly on a processor.
    noise = torch.randn(len(pictures), 4, *pictures.shape[2:])
    return _degraded(pictures, noise, torch.rand(len(pictures), Dice.COUNT), face_pixels)


def retouch(pictures: Tensor) -> Tensor:
    """Other contrast, colour and sharpness, none of which hides anything of a face."""
    return _retouched(pictures, torch.rand(len(pictures), Dice.COUNT))


@torch.compile(dynamic=False)
def _retouched(pictures: Tensor, numbers: Tensor) -> Tensor:
    dice = Dice(numbers)
    detail = pictures - _blurred(pictures, dice.uniform(-0.3, 1.8).exp(), dice)
    pictures = pictures + dice.chance(0.5) * dice.uniform(0, 1.1) * detail
    grey = pictures.mean(1, keepdim=True)
    pictures = pictures + dice.chance(0.5) * dice.uniform(-0.4, 0.3) * (pictures - grey)
    gamma = (dice.chance(0.5) * dice.uniform(-0.3, 0.3)).exp()
    return (gamma * pictures.clamp(1e-4, 1).log()).exp()


@torch.compile(dynamic=False)
def _degraded(pictures: Tensor, noise: Tensor, numbers: Tensor, face_pixels: float) -> Tensor:
    dice = Dice(numbers)
    pictures = _faded(_relit(pictures, dice), dice)
    # Dark pictures get less grain, which would leave nothing of them.
    light = (2.5 * _brightness(pictures)).clamp(1e-3, 1).sqrt()
    sigma = dice.chance(0.4) * dice.uniform(0, 1) ** 1.5 * MOST_BLUR * face_pixels
    coarse_grain = dice.chance(0.3) * dice.uniform(0, 0.04) * sigma * light
    pictures = _blurred(pictures + coarse_grain * noise[:, 1:2], sigma, dice)
    grain = noise[:, :1] + dice.uniform(0, 1) * noise[:, 1:]
    pictures = pictures + dice.chance(0.3) * dice.uniform(0, 0.22) ** 2 * grain * light
    pictures = _compressed(pictures, 1e-3 + dice.chance(0.25) * dice.uniform(0.01, 0.1) * light)
    return (pictures.clamp(0, 1) * 255).round() / 255


def _brightness(pictures: Tensor) -> Tensor:
    return pictures.mean((1, 2, 3), keepdim=True)


def _relit(pictures: Tensor, dice: Dice) -> Tensor:
    side = pictures.shape[-1]
    x, y = (2 * along / side - 1 for along in pixel_grid(side, pictures.device))
    gamma = (dice.chance(0.6) * dice.uniform(-0.5, 0.5)).exp()
    cast = dice.chance(0.5) * dice.uniform(-0.3, 0.3, 3) * dice.uniform(0, 1)
    slope = dice.chance(0.25) * (dice.uniform(-0.7, 0.7) * x + dice.uniform(-0.5, 0.5) * y)
    exposure = dice.uniform(-0.25, 0.25) + dice.chance(0.14) * dice.uniform(-2.2, 0.6)
    pictures = (gamma * pictures.clamp(min=1e-4).log()).exp()
    exposure = exposure.maximum((DARKEST / _brightness(pictures)).log().clamp(max=0))
    return (pictures * (cast + slope + exposure).exp()).clamp(max=1)


def _faded(pictures: Tensor, dice: Dice) -> Tensor:
    """Old prints: grey or sepia, and with weak blacks."""
    red, green, blue = pictures.split(1, dim=1)
    luma = 0.3 * red + 0.59 * green + 0.11 * blue
    # Early film saw little red, which darkens skin and lips.
    grey = luma + dice.uniform(-0.5, 0.5).clamp(min=0) * (blue - luma)
    redness = 1 - torch.arange(3, device=pictures.device).view(1, 3, 1, 1)
    warmth = dice.uniform(-0.25, 0.25).clamp(min=0) * redness
    coloured = luma + dice.uniform(0.7, 1.25) * (pictures - luma)
    pictures = coloured + dice.chance(0.2) * (grey * (1 + warmth) - coloured)
    haze = (dice.uniform(0.6, 2) * _brightness(pictures)).clamp(max=1)
    return pictures + dice.chance(0.2) * dice.uniform(0, 0.6) * (haze - pictures)


def _blurred(pictures: Tensor, sigma: Tensor, dice: Dice) -> Tensor:
    steps = torch.arange(pictures.shape[-1], device=pictures.device)
    squares = (steps[:, None] - steps).square()
    shake = dice.uniform(-0.8, 0.8) ** 3
    across, down = (
        # The bound keeps the weights from becoming denormal, which is slow.
        (-squares / (2 * (sigma * (sign * shake).exp()) ** 2 + 1e-3)).clamp(min=-20).softmax(-1)
        for sign in (1, -1)
    )
    return down @ pictures @ across.mT


def _compressed(pictures: Tensor, quantum: Tensor) -> Tensor:
    """JPEG's rounding of 8 x 8 cosine transforms, more coarsely for finer detail."""
    steps = torch.arange(pictures.shape[-1], device=pictures.device)
    block, within = steps // 8, steps % 8
    basis = (math.pi / 8 * within[:, None] * (within + 0.5)).cos() * (block[:, None] == block)
    basis = basis / basis.norm(dim=1, keepdim=True)
    quanta = quantum * (1 + (within[:, None] + within) / 4)
    luma = pictures.mean(1, keepdim=True)
    return pictures - luma + basis.T @ ((basis @ luma @ basis.T / quanta).round() * quanta) @ basis
