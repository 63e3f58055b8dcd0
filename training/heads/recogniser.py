"""Teaching the recogniser on renders, whose truth is known, and on good fits of photos."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fusiform.arrays import Bytes, Floats, Points
from fusiform.face3d.inference import network_recogniser
from fusiform.face3d.inference.found_face import ALIGNMENT, FoundFace
from fusiform.face3d.inference.recogniser import as_target
from fusiform.face3d.inference.recogniser_training import ALIGNMENT_ERROR, dream
from fusiform.face3d.inference.state import EXPRESSION, IDENTITY, PASSING, UNKNOWNS, VIEW, Estimate
from fusiform.face3d.models.morphable import FaceModel
from fusiform.geometry import alignments
from fusiform.parallel import ordered_map
from training.networks import Regressor
from training.optimisation import Training

RENDERS, CROPS_OF_A_PHOTO = 16_000, 8
BATCH = 64
LATENT_DEVIATION, EXPRESSION_DEVIATION = 1.0, 0.25


class RecogniserTraining(Training):
    networks = ("recogniser",)

    def __init__(self, model: FaceModel, fits: Sequence[tuple[FoundFace, Estimate]]) -> None:
        """The `fits` are in their faces' resampled pictures."""
        super().__init__()

        def example(index: int) -> tuple[Bytes, Floats]:
            if index < RENDERS:
                return _jittered(*dream(model, index), index)
            face, fit = fits[index % len(fits)]
            return _jittered(
                face.pixels, fit.carried(ALIGNMENT, face.alignment), face.alignment, index
            )

        count = RENDERS + CROPS_OF_A_PHOTO * len(fits)
        crops, states = map(np.stack, zip(*ordered_map(example, range(count)), strict=True))
        self._crops, self._states = torch.tensor(crops).permute(0, 3, 1, 2), torch.tensor(states)
        self._mean, self._scale = self._states.mean(0), torch.empty(UNKNOWNS)
        self._scale[VIEW] = self._states[:, VIEW].std(0) + 1e-3
        self._scale[EXPRESSION], self._scale[IDENTITY] = EXPRESSION_DEVIATION, LATENT_DEVIATION
        self.recogniser = Regressor(UNKNOWNS)

    def losses(self, progress: float) -> dict[str, Tensor]:
        rows = torch.randint(len(self._crops), (BATCH,))
        grain = 0.03 * torch.rand(BATCH, 1, 1, 1) * torch.randn(BATCH, 1, *self._crops.shape[2:])
        outputs = self.recogniser((self._crops[rows] / 255 + grain).clamp(0, 1))
        targets = (self._states[rows] - self._mean) / self._scale
        errors = functional.smooth_l1_loss(outputs, targets, reduction="none", beta=0.5)
        return {"passing": errors[:, :PASSING].mean(), "identity": errors[:, IDENTITY].mean()}

    @torch.no_grad()
    def give_states(self) -> None:
        """End training. The network then gives states, where it gave their standard scores."""
        head = self.recogniser.head
        head.weight *= self._scale[:, None]
        head.bias.mul_(self._scale).add_(self._mean)


def _jittered(pixels: Bytes, truth: Estimate, alignment: Points, seed: int) -> tuple[Bytes, Floats]:
    moved = alignments.moved(alignment, np.random.default_rng([2, seed]).normal(0, ALIGNMENT_ERROR))
    return network_recogniser.crop(pixels, moved), as_target(truth, moved)
