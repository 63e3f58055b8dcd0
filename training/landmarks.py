"""Five landmarks, and the alignment that they imply."""

import torch
from torch import Tensor

from fusiform.arrays import Points
from fusiform.geometry import arcface
from training.labelling import MIRRORED
from training.transforms import apply, similarity

TEMPLATE = tuple(arcface.TEMPLATE.tolist())


def from_crop(alignment: Points) -> Tensor:
    """The matrix from the pixels of a crop, whose face lies at `alignment`, to the face's units."""
    centre, width = alignment.tolist()
    return similarity(torch.tensor(-centre / width), torch.tensor(1 / width))


def alignments_of(landmarks: Tensor) -> tuple[Tensor, Tensor]:
    """Each face's centre and axis, as `arcface.align` gives them, but on the device."""
    middle = sum(TEMPLATE) / len(TEMPLATE)
    centred = landmarks - landmarks.mean(-1, keepdim=True)
    covariance = sum(centred[..., i].conj() * (p - middle) for i, p in enumerate(TEMPLATE))
    axis = (centred.abs().square().sum(-1) + 1e-9) / (covariance + 1e-9)
    return landmarks.mean(-1) - axis * middle, axis


def moved(matrices: Tensor, landmarks: Tensor) -> Tensor:
    """Landmarks (..., 5) under `matrices`. After a reflection they are again left to right."""
    points = apply(matrices, landmarks)
    reflects = matrices[..., 0, 0] * matrices[..., 1, 1] < matrices[..., 0, 1] * matrices[..., 1, 0]
    swapped = torch.stack([points[..., index] for index in MIRRORED], -1)
    return torch.where(reflects[..., None], swapped, points)
