"""Masks, sunglasses and things held in front of a face, drawn in the face's own coordinates."""

import torch
from torch import Tensor

from training.transforms import Dice, apply_to_grid


def squircle(x: Tensor, y: Tensor, squareness: Tensor) -> Tensor:
    """One on an outline that goes from a circle to a square as `squareness` goes from 0 to 1."""
    round_ = (x * x + y * y).sqrt()
    return round_ + squareness * (torch.maximum(x.abs(), y.abs()) - round_)


@torch.compile(dynamic=False)
def occlude(
    pictures: Tensor, to_face: Tensor, x: Tensor, y: Tensor, landmarks: Tensor, numbers: Tensor
) -> Tensor:
    """`landmarks` are (batch, 5, 2). A picture whose random `numbers` are all one is left alone."""
    x, y = apply_to_grid(to_face, x, y)
    dice = Dice(numbers)
    points = landmarks[..., None, None, None]
    for colour, cover in (
        _mask(x - 0.4 * points[:, 2, 0], y, dice),
        _sunglasses(x, y, points[:, 0], points[:, 1], dice),
        _object(x, y, dice),
    ):
        pictures = pictures + cover * (colour - pictures)
    return pictures


def _inside(radius: Tensor) -> Tensor:
    return ((1 - radius) * 16 + 0.5).clamp(0, 1)


def _mask(x: Tensor, y: Tensor, dice: Dice) -> tuple[Tensor, Tensor]:
    is_worn, top, chin = dice.chance(0.13), dice.uniform(-0.08, 0.16), dice.uniform(0.58, 0.76)
    across, down = x / dice.uniform(0.4, 0.54), (y - top).clamp(min=0) / (chin - top)
    below_bridge = ((y - top - dice.uniform(0, 0.35) * x.abs()) * 60).clamp(0, 1)
    cover = _inside(squircle(across, down, dice.uniform(-0.2, 0.5))) * below_bridge
    colour = (
        dice.uniform(0.02, 1.2).clamp(max=0.95).lerp(dice.uniform(0, 1, 3), dice.uniform(0, 0.7))
    )
    pleats = (
        dice.uniform(-0.08, 0.12).clamp(min=0) * (dice.uniform(30, 70) * (y - 0.3 * x * x)).sin()
    )
    shade = dice.uniform(-0.2, 0.45).clamp(min=0) * (across - dice.uniform(-0.5, 0.5)).square()
    return colour * (1 + pleats - shade).clamp(min=0), is_worn * cover


def _sunglasses(
    x: Tensor, y: Tensor, left: Tensor, right: Tensor, dice: Dice
) -> tuple[Tensor, Tensor]:
    is_worn, squareness = dice.chance(0.1), dice.uniform(0, 0.6)
    width, height = dice.uniform(0.15, 0.23), dice.uniform(0.09, 0.17)
    down = y - (left[:, 1] + right[:, 1]) / 2 - dice.uniform(-0.01, 0.04)
    across = torch.minimum((x - left[:, 0] + 0.01).abs(), (x - right[:, 0] - 0.01).abs())
    lenses = _inside(squircle(across / width, down / height, squareness))
    frame = _inside((down + 0.4 * height).abs() / dice.uniform(0.005, 0.025)) * (x.abs() < 0.5)
    colour = dice.uniform(0, 0.12) + dice.uniform(0, 0.25, 3) * dice.uniform(0, 1) ** 2
    sheen = 1 + dice.uniform(-0.6, 0.6) * (down / height).clamp(-1, 1)
    opacity = dice.uniform(0.7, 1.2).clamp(max=1)
    return colour * sheen, is_worn * torch.maximum(lenses * opacity, frame)


def _object(x: Tensor, y: Tensor, dice: Dice) -> tuple[Tensor, Tensor]:
    """A hand, a hat or a cup, which comes in from a side."""
    is_there, angle, reach = dice.chance(0.12), dice.uniform(0, 6.283), dice.uniform(0.1, 0.4)
    outward, along = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    radius = squircle(
        (outward - reach - 0.4) / 0.4, along / dice.uniform(0.12, 0.7), dice.uniform(0, 0.6)
    )
    stripes = 1 + dice.uniform(0, 0.3) * (dice.uniform(5, 50) * along).sin()
    colour = dice.uniform(0, 0.9).lerp(dice.uniform(0, 1, 3), dice.uniform(0, 0.6))
    return colour * stripes, is_there * _inside(radius)
