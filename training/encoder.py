"""Training the encoder to give SFace's signatures.

Each face is used twice. First both networks see it alike, and the pupil also imitates the teacher's
feature maps. A step later the pupil sees it shaken, covered, degraded or mirrored, and must still
give the clean face's signature. That is how it can pass its teacher.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusiform.geometry import arcface
from training.atlas import Atlas
from training.composites import CompositeMaker
from training.degradation import degrade
from training.networks import Encoder
from training.occlusion import occlude
from training.optimisation import Training, mixed_precision
from training.teacher import TAP_WIDTHS, Teacher
from training.transforms import Dice, chance, inverse, jitter, pixel_grid, uniform, warp

SETS = ("fairface", "lfw", "renders")
IMITATION = 1.0
"""The weight of the feature maps at the start. It fades, as only the signature matters."""


class EncoderTraining(Training):
    """A step takes `batch` faces."""

    networks = ("encoder",)

    def __init__(self, corpus: Path, batch: int) -> None:
        super().__init__()
        atlas = Atlas(sorted(shard for name in SETS for shard in corpus.glob(f"training/{name}-*")))
        self.encoder, teacher = Encoder(), Teacher()
        self.adapters = nn.ModuleList(
            nn.Conv2d(own, wanted, 1)
            for own, wanted in zip(self.encoder.widths, TAP_WIDTHS, strict=True)
        )
        self._maker, self._batch = CompositeMaker(atlas), batch
        self._teach = torch.compile(teacher.__call__, dynamic=False, fullgraph=True)
        self._earlier = self._maker.make(batch // 2)
        self._earlier_targets, maps = self._teach(self._earlier.pictures)
        self._statistics = [torch.std_mean(own.float(), (0, 2, 3), keepdim=True) for own in maps]
        self._unseen = {}
        for shard in sorted(corpus.glob("development/*-000.safetensors")):
            blocks = CompositeMaker(Atlas([shard])).plain(every=10).split(64)
            self._unseen[shard.stem] = blocks, torch.cat([teacher(block)[0] for block in blocks])

    def validation(self) -> dict[str, Tensor]:
        """The mean cosine with the teacher, on faces that are not trained on."""
        return {
            name: functional.cosine_similarity(
                torch.cat([self.encoder(own)[0] for own in blocks]), targets
            ).mean()
            for name, (blocks, targets) in self._unseen.items()
        }

    def losses(self, progress: float) -> dict[str, Tensor]:
        half, (clean, landmarks), known = self._batch // 2, self._earlier, self._earlier_targets
        self._earlier = self._maker.make(half)
        targets, maps = self._teach(self._earlier.pictures)
        self._earlier_targets = targets
        spread = uniform(0, 0.025, half)
        to_face = jitter(spread, 1.3 * spread) @ self._maker.from_crop
        shaken = warp(clean, inverse(self._maker.from_crop) @ to_face, arcface.SIDE)
        covered = occlude(
            shaken,
            to_face,
            *pixel_grid(arcface.SIDE),
            torch.view_as_real(landmarks),
            torch.rand(half, Dice.COUNT),
        )
        harder = torch.where(
            chance(0.3, half, 1, 1, 1), shaken, degrade(covered, arcface.ALIGNMENT[1].real.item())
        )
        harder = torch.where(chance(0.6, half, 1, 1, 1), harder.flip(-1), harder)
        pictures = torch.cat([self._earlier.pictures, harder])
        same, harder, imitation = self._compare(pictures, torch.cat([targets, known]), maps)
        return {
            "same": same,
            "harder": harder,
            "maps": IMITATION * max(1 - progress / 0.9, 0.02) * imitation,
        }

    @torch.compile(dynamic=False, fullgraph=True)
    def _compare(self, pictures: Tensor, targets: Tensor, maps: list[Tensor]) -> tuple[Tensor, ...]:
        half = len(pictures) // 2
        with mixed_precision(pictures):
            outputs, own_maps = self.encoder(pictures)
            guesses = [
                adapter(own[:half]) for adapter, own in zip(self.adapters, own_maps, strict=True)
            ]
        errors = [
            (guess.float() - (wanted - mean) / (deviation + 0.1 * deviation.mean())).square().mean()
            for guess, wanted, (deviation, mean) in zip(
                guesses, maps, self._statistics, strict=True
            )
        ]
        # The squared error leaves a doubtful face's output short; the cosine sharpens the rest.
        misses = (
            1
            - functional.cosine_similarity(outputs, targets)
            + (outputs - targets).square().sum(1) / 2
        )
        return misses[:half].mean() / 2, misses[half:].mean() / 2, torch.stack(errors).mean()
